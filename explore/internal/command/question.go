package command

import (
	"io"
	"os"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"omx/explore/internal/ask"
	"omx/shared/cliapp"
	"omx/shared/proc"
	"omx/shared/textfile"
)

// question returns the question from the one place where it was given.
func question(c *cli.Context) (string, error) {
	words := c.Args().Slice()
	switch {
	case c.IsSet("prompt") && c.IsSet("prompt-file"), len(words) > 0 && (c.IsSet("prompt") || c.IsSet("prompt-file")):
		return "", cliapp.Usagef("give the question once: as an argument, with --prompt or with --prompt-file")
	case c.IsSet("prompt"):
		return c.String("prompt"), nil
	case c.IsSet("prompt-file") && c.String("prompt-file") != "-":
		file, err := os.Open(c.String("prompt-file"))
		if err != nil {
			return "", cliapp.Usagef("--prompt-file: %v", err)
		}
		defer file.Close()
		return readText(file)
	case len(words) > 1 && opensCommand(words[0]):
		for i, word := range words {
			words[i] = proc.Quote(word) // The user's shell has taken the quotes off.
		}
		return strings.Join(words, " "), nil
	case len(words) > 0:
		return strings.Join(words, " "), nil
	case term.IsTerminal(int(os.Stdin.Fd())):
		return "", cliapp.Usagef("ask a question, as in: %s 'where are sessions stored'", proc.Invocation())
	}
	return readText(os.Stdin)
}

// readText reads just past the longest question, so that a longer one is refused.
func readText(r io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(textfile.NewReader(r), 2*ask.MaxQuestion))
	if err != nil {
		return "", cliapp.Usagef("reading the question: %v", err)
	}
	return strings.ToValidUTF8(string(text), "\ufffd"), nil
}

func opensCommand(word string) bool { return word == "git" || word == "run" }

// optionsFirst lets options follow the question, unless that is a command with flags of its own.
func optionsFirst(app *cli.App, args []string) []string {
	for i := 1; i < len(args); i++ {
		if !opensCommand(args[i]) {
			continue
		}
		if before := cliapp.FlagsFirst(app, args[:i+1]); before[len(before)-2] == "--" { // it is the first plain word
			return append(before, args[i+1:]...)
		}
	}
	return cliapp.FlagsFirst(app, args)
}
