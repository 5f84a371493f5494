package mcpserver

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"omx/shared/cliapp"
	"omx/shared/codex"
	"omx/shared/safefile"
)

// Printer is a result that has a form for people, which a terminal gets in
// place of JSON.
type Printer interface {
	Print(w io.Writer) error
}

// Text is a result that the command line prints as it is, never as JSON.
type Text string

// Main serves stdio if there are no arguments, and otherwise runs one command.
// It returns the exit code.
func (s *Server) Main(args []string) int {
	if s.Close != nil {
		defer s.Close()
	}
	app := &cli.App{
		Name:        s.Binary,
		Usage:       s.Instructions,
		Description: "With no arguments, " + s.Binary + " serves MCP on stdio.",
		Action: func(c *cli.Context) error {
			if c.Args().Present() {
				return cliapp.HelpOrUnknown(c)
			}
			return s.ServeStdio(c.Context)
		},
	}
	if len(args) > 1 {
		app.Commands = slices.Clone(s.Commands)
		for i := range s.Tools {
			tool := &s.Tools[i]
			app.Commands = tool.addCommand(app.Commands, strings.Fields(tool.Command))
		}
	}
	return cliapp.Run(app, cliapp.FlagsFirst(app, args))
}

// addCommand puts the tool among commands under its words, making groups as needed.
func (t *Tool) addCommand(commands []*cli.Command, words []string) []*cli.Command {
	switch len(words) {
	case 0:
		return commands
	case 1:
		params := t.params()
		command := &cli.Command{
			Name: words[0], Usage: t.Description, ArgsUsage: argsUsage(params), Flags: flagsOf(params), Action: t.runCommand,
		}
		if t.Name == "" || t.Name == command.Name {
			return append(commands, command)
		}
		// Upstream's command lines also take a tool's full name.
		byName := *command
		byName.Name, byName.Hidden = t.Name, true
		return append(commands, command, &byName)
	}
	i := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.Name == words[0] })
	if i < 0 {
		i, commands = len(commands), append(commands, &cli.Command{Name: words[0]})
	}
	commands[i].Subcommands = t.addCommand(commands[i].Subcommands, words[1:])
	return commands
}

func (t *Tool) runCommand(c *cli.Context) error {
	call := &Call{Caller: codex.Caller{SessionID: codex.SessionID()}, CommandLine: true, effect: t.Effect}
	var endProgress func()
	call.Progress, endProgress = progressLine(os.Stderr)

	var result any
	var err error
	if call.Arguments, err = argumentsOf(c, t.params()); err == nil {
		result, err = t.invoke(c.Context, call)
	}
	endProgress()
	if t.Effect != Reads && t.Name != "" && safefile.IsUnwritable(err) && codex.IsCaller() {
		err = fmt.Errorf("%w; the sandbox does not allow this write, so call the MCP tool %s, "+
			"or start Codex with --add-dir for the project's root", err, t.Name)
	}

	if text, ok := result.(Text); ok && err == nil {
		_, err := fmt.Print(text)
		return err
	}
	forPerson := !c.Bool("json") && term.IsTerminal(int(os.Stdout.Fd()))
	if printer, ok := result.(Printer); ok && err == nil && forPerson {
		return printer.Print(os.Stdout)
	}
	text, failed := encodeReply(result, err)
	if forPerson {
		_ = (*jsontext.Value)(&text).Indent(jsontext.WithIndent("  ")) // text is valid JSON
	}
	if failed {
		fmt.Fprintf(os.Stderr, "%s\n", text)
		return cli.Exit("", 1)
	}
	_, err = fmt.Printf("%s\n", text)
	return err
}

// progressLine shows messages on one line of a terminal, and nowhere else.
func progressLine(terminal *os.File) (show func(string), end func()) {
	if !term.IsTerminal(int(terminal.Fd())) {
		return func(string) {}, func() {}
	}
	const clearLine = "\r\x1b[K"
	var shown atomic.Bool
	show = func(message string) {
		shown.Store(true)
		fmt.Fprint(terminal, clearLine, message)
	}
	return show, func() {
		if shown.Load() {
			fmt.Fprint(terminal, clearLine)
		}
	}
}
