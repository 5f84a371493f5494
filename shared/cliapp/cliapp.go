// Package cliapp runs a urfave/cli application with the conventions that all
// our binaries share: --version, one-line errors, and exit code 2 for misuse.
package cliapp

import (
	"cmp"
	"errors"
	"fmt"
	"os"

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
	useTypedNames(app)

	err := app.Run(args)
	if err == nil {
		return 0
	}
	if err.Error() != "" {
		name, _ := proc.TypedAs(subcommandOf(app, args)...)
		fmt.Fprintf(os.Stderr, "%s: %v\n", cmp.Or(name, app.Name), err)
	}
	if coder, ok := errors.AsType[cli.ExitCoder](err); ok {
		return coder.ExitCode()
	}
	return 1
}

// useTypedNames makes the help say "omx goal add" to one who did not type the binary's name.
func useTypedNames(app *cli.App) {
	app.HelpName, _ = proc.TypedAs()
	app.Setup() // which would put the application's name before each command's
	for _, command := range app.Commands {
		if typed, ok := proc.TypedAs(command.Name); ok {
			command.HelpName = typed
		}
	}
}

// subcommandOf returns the first argument, if that names a command.
func subcommandOf(app *cli.App, args []string) []string {
	if len(args) < 2 || app.Command(args[1]) == nil {
		return nil
	}
	return args[1:2]
}

// Usagef returns an error for a mistake in the command line.
func Usagef(format string, args ...any) error {
	return cli.Exit(fmt.Sprintf(format, args...), 2)
}

// HelpOrUnknown is the action of a command that only groups others. "help NAME" is "NAME --help".
func HelpOrUnknown(c *cli.Context) error {
	if c.Args().Present() && c.Args().First() != "help" {
		return unknownCommand(c)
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

func unknownCommand(c *cli.Context) error {
	typed := c.Args().First()
	if name := nearest(c.Command.VisibleCommands(), typed); name != "" {
		return Usagef("unknown command %q; did you mean %q? See %s", typed, name, helpCommand(c))
	}
	return Usagef("unknown command %q; see %s", typed, helpCommand(c))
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
	return proc.Invocation(commandPath(c)...) + " --help"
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
