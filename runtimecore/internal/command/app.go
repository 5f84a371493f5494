// Package command is the command line of omx-runtime.
package command

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/urfave/cli/v2"

	"omx/runtimecore/store"
	"omx/shared/cliapp"
	"omx/shared/jsondoc"
)

// Main runs the program, and returns its exit code.
func Main(args []string) int {
	app := &cli.App{
		Name:     "omx-runtime",
		Usage:    "record commands as events when they are legal, and keep goals whose completion is checked",
		Commands: append(runtimeCommands(), goalCommand(), briefCommand(), glanceCommand(), turnCommand()),
	}
	return cliapp.Run(app, cliapp.FlagsFirst(app, args))
}

func switchFlag(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

func jsonFlag() cli.Flag { return switchFlag("json", "print JSON") }

// arguments makes a command refuse too few or too many plain arguments.
func arguments(least, most int, action cli.ActionFunc) cli.ActionFunc {
	return func(c *cli.Context) error {
		if c.NArg() < least {
			return cliapp.Usagef("%s needs %s", c.Command.Name, c.Command.ArgsUsage)
		}
		if c.NArg() > most {
			return cliapp.Usagef("%s does not take %.80q; quote a value that has spaces, and repeat an option for each value",
				c.Command.Name, c.Args().Get(most))
		}
		return action(c)
	}
}

// printIndented prints a value as upstream's runtime does.
func printIndented(value any) error {
	text, err := jsondoc.Marshal(value)
	if err == nil {
		err = (*jsontext.Value)(&text).Indent(jsontext.WithIndent("  "))
	}
	if err == nil {
		_, err = fmt.Printf("%s\n", text)
	}
	return err
}

// inert quotes text that could hide a part of itself, or forge a line, on a terminal.
func inert(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return strconv.Quote(text)
	}
	return text
}

func warnOf(loss *store.Loss) {
	if loss != nil {
		warn("%s", loss)
	}
}

func warn(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "omx-runtime: warning: "+format+"\n", args...)
}

// notesOf words what a verification found that is no error.
func notesOf(report store.Report) []string {
	var notes []string
	for _, loss := range report.Losses {
		notes = append(notes, loss.String())
	}
	if report.Torn {
		notes = append(notes, "the log ends in an unfinished write, which the next write sets aside")
	}
	return notes
}

func counted(count int64, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
