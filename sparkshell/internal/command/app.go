// Package command is sparkshell's command line: it reads the options, runs or
// reads the source of the output, and prints the answer.
package command

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"omx/shared/cliapp"
	"omx/shared/proc"
)

const (
	defaultBudget = 4000
	minBudget     = 200
	maxBudget     = 4_000_000

	linesVar         = "OMX_SPARKSHELL_LINES"
	defaultPassLines = 12
	passBytes        = 24_000
)

const usage = `omx-sparkshell [options] [--] COMMAND [ARG...]
omx-sparkshell [options] --shell 'SCRIPT'
omx-sparkshell [options] --stdin
omx-sparkshell --show ID [--lines A:B] [--grep RE]`

const description = `Runs a command once and exits with its exit code. Up to 12 lines (` + linesVar + `)
pass through unchanged. Longer output becomes a digest of failures and warnings,
and is kept for 7 days under the id that the digest names.`

// App returns the application.
func App() *cli.App {
	return &cli.App{
		Name:        "omx-sparkshell",
		Usage:       "run a command and condense its output",
		UsageText:   usage,
		Description: description,
		Action:      dispatch,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "shell", Usage: "run `SCRIPT` with bash"},
			&cli.BoolFlag{Name: "stdin", Usage: "condense piped text", DisableDefaultText: true},
			&cli.BoolFlag{Name: "json", Usage: "print the result as JSON, with secrets masked", DisableDefaultText: true},
			&cli.IntFlag{Name: "budget", Usage: "the most `BYTES` that a digest may take", Value: defaultBudget, Base: 10},
			&cli.StringFlag{Name: "show", Usage: "print the stored output `ID`, and run nothing"},
			&cli.StringFlag{Name: "lines", Usage: "with --show: only the lines `A:B`"},
			&cli.StringFlag{Name: "grep", Usage: "with --show: only the lines that match `RE`, with their numbers"},
		},
	}
}

// mode is one of the things that a command line can ask for.
type mode struct {
	name   string
	chosen bool
	action cli.ActionFunc
}

func dispatch(c *cli.Context) error {
	modes := []mode{
		{"--shell", c.IsSet("shell"), condensing(scriptSource)},
		{"--stdin", c.Bool("stdin"), condensing(stdinSource)},
		{"--show", c.IsSet("show"), show},
		{"a command", c.Args().Present(), condensing(commandSource)},
	}
	modes = slices.DeleteFunc(modes, func(m mode) bool { return !m.chosen })
	switch len(modes) {
	case 0:
		return cliapp.Usagef("name a command to run, or use --shell, --stdin or --show; see %s --help", proc.Invocation())
	case 1:
		return modes[0].action(c)
	}
	return cliapp.Usagef("give either %s or %s, not both", modes[0].name, modes[1].name)
}

// refuse reports the first of the flags that is set, with why it may not be.
func refuse(c *cli.Context, why string, flags ...string) error {
	for _, flag := range flags {
		if c.IsSet(flag) {
			return cliapp.Usagef("--%s %s", flag, why)
		}
	}
	return nil
}

// settings says how output is to be condensed.
type settings struct {
	budget    int
	passLines int
	json      bool
}

func readSettings(c *cli.Context) (settings, error) {
	s := settings{budget: c.Int("budget"), passLines: defaultPassLines, json: c.Bool("json")}
	if s.budget < minBudget || s.budget > maxBudget {
		return s, cliapp.Usagef("--budget must be from %d to %d bytes", minBudget, maxBudget)
	}
	if text := strings.TrimSpace(os.Getenv(linesVar)); text != "" {
		var err error
		if s.passLines, err = strconv.Atoi(text); err != nil || s.passLines < 0 {
			return s, cliapp.Usagef("%s must be a number of lines, not %q", linesVar, text)
		}
	}
	return s, refuse(c, "works only with --show ID", "lines", "grep")
}

// unlessPipeClosed drops the error of a reader that has seen enough, such as head.
func unlessPipeClosed(err error) error {
	if errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return err
}
