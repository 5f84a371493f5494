// Package cliapp runs a urfave/cli application with the conventions that all
// our binaries share: --version, one-line errors, and exit code 2 for misuse.
package cliapp

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"omx/shared/proc"
	"omx/shared/version"
)

// Run runs app and returns the process's exit code. An error is printed on
// stderr and gives 1, unless it is a cli.ExitCoder; one with an empty message
// prints nothing.
func Run(app *cli.App, args []string) int {
	app.Version = version.Version
	app.HideHelpCommand = true
	app.DisableSliceFlagSeparator = true
	app.ExitErrHandler = func(*cli.Context, error) {}
	app.OnUsageError = onUsageError
	if app.Action == nil {
		app.Action = HelpOrUnknown
	}
	prepare(app.Commands)

	err := app.Run(args)
	if err == nil {
		return 0
	}
	if err.Error() != "" {
		fmt.Fprintf(os.Stderr, "%s: %v\n", app.Name, err)
	}
	if coder, ok := errors.AsType[cli.ExitCoder](err); ok {
		return coder.ExitCode()
	}
	return 1
}

// Usagef returns an error for a mistake in the command line.
func Usagef(format string, args ...any) error {
	return cli.Exit(fmt.Sprintf(format, args...), 2)
}

// HelpOrUnknown is the action of a command that only groups others. "help NAME" is "NAME --help".
func HelpOrUnknown(c *cli.Context) error {
	if c.Args().Present() && c.Args().First() != "help" {
		return Usagef("unknown command %q; see %s", c.Args().First(), helpCommand(c))
	}
	if topic := c.Command.Command(c.Args().Get(1)); topic != nil {
		inner := cli.NewContext(c.App, nil, c)
		inner.Command = topic
		return topic.Run(inner, topic.Name, "--help")
	}
	if len(commandPath(c)) == 0 {
		return cli.ShowAppHelp(c)
	}
	return cli.ShowSubcommandHelp(c)
}

func prepare(commands []*cli.Command) {
	for _, command := range commands {
		command.OnUsageError = onUsageError
		command.HideHelpCommand = true
		if command.Action == nil {
			command.Action = HelpOrUnknown
		}
		prepare(command.Subcommands)
	}
}

func onUsageError(c *cli.Context, err error, _ bool) error {
	return Usagef("%v; see %s", err, helpCommand(c))
}

func helpCommand(c *cli.Context) string {
	return strings.Join(append([]string{proc.Invocation()}, commandPath(c)...), " ") + " --help"
}

// commandPath returns the subcommand names that lead to c.
func commandPath(c *cli.Context) []string {
	var names []string
	for _, outer := range c.Lineage() {
		if outer.Command != nil {
			names = append([]string{outer.Command.Name}, names...)
		}
	}
	return names[min(1, len(names)):]
}
