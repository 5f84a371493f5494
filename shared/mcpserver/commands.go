package mcpserver

import (
	"fmt"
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
			app.Commands = s.addCommand(app.Commands, tool, strings.Fields(tool.Command))
		}
	}
	return cliapp.Run(app, cliapp.FlagsFirst(app, args))
}

// addCommand puts the tool among commands under its words, making groups as needed.
func (s *Server) addCommand(commands []*cli.Command, t *Tool, words []string) []*cli.Command {
	switch len(words) {
	case 0:
		return commands
	case 1:
		params := t.params()
		command := &cli.Command{
			Name: words[0], Usage: t.Description, ArgsUsage: argsUsage(params), Flags: flagsOf(params), Hidden: t.Hidden,
			Action: func(c *cli.Context) error { return s.runCommand(c, t) },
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
	commands[i].Subcommands = s.addCommand(commands[i].Subcommands, t, words[1:])
	return commands
}

func (s *Server) runCommand(c *cli.Context, t *Tool) error {
	wantsJSON := c.Bool("json")
	atTerminal := !wantsJSON && term.IsTerminal(int(os.Stdout.Fd()))
	forCodex := !wantsJSON && t.PlainForCodex && codex.IsCaller()
	call := &Call{
		Caller: codex.Caller{SessionID: codex.SessionID()}, CommandLine: true, Plain: atTerminal || forCodex,
		server: s, effect: t.Effect,
	}
	var endProgress func()
	call.Progress, endProgress = progressLine(os.Stderr)

	var result any
	var err error
	call.Arguments, err = argumentsOf(c, t.params())
	if err == nil {
		result, err = t.invoke(c.Context, whileRead(os.Stdout), call)
	}
	endProgress()
	if t.Effect != Reads && t.Name != "" && safefile.IsUnwritable(err) && codex.IsCaller() {
		err = fmt.Errorf("%w; the sandbox does not allow this write, so call the MCP tool %s, "+
			"or start Codex with --add-dir for the project's root", err, t.Name)
	}
	if err == nil {
		err = printResult(result, call.Plain, atTerminal)
	}
	if err != nil {
		printError(c.Command.HelpName, err, atTerminal)
		return cli.Exit("", 1)
	}
	if verdict, ok := result.(Verdict); ok && verdict.Failed() {
		return cli.Exit("", 1)
	}
	return nil
}

func printResult(result any, plain, atTerminal bool) error {
	if text, ok := result.(Text); ok {
		_, err := fmt.Print(text)
		return err
	}
	if printer, ok := result.(Printer); ok && plain {
		return printer.Print(os.Stdout)
	}
	text, err := encodeResult(result)
	if err != nil {
		return err
	}
	if atTerminal {
		_ = (*jsontext.Value)(&text).Indent(jsontext.WithIndent("  ")) // text is valid JSON
	}
	_, err = fmt.Printf("%s\n", text)
	return err
}

func printError(command string, err error, atTerminal bool) {
	if !atTerminal {
		fmt.Fprintf(os.Stderr, "%s\n", encodeError(err))
		return
	}
	fmt.Fprintf(os.Stderr, "%s: %v\n", command, err)
	if hint := hintOf(err); hint != "" {
		fmt.Fprintln(os.Stderr, hint)
	}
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
