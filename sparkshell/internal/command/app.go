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
	"omx/sparkshell/internal/summary"
)

const (
	defaultBudget = 4000
	minBudget     = 200
	maxBudget     = 4_000_000

	linesVar         = "OMX_SPARKSHELL_LINES"
	defaultPassLines = 12
	passBytes        = 24_000

	summaryVar = "OMX_SPARKSHELL_SUMMARY"
)

const usage = `omx-sparkshell [options] [--] COMMAND [ARG...]
omx-sparkshell [options] --shell 'SCRIPT'
omx-sparkshell [options] --stdin
omx-sparkshell [options] --tmux-pane ID [--tail-lines N] [--since-last]
omx-sparkshell --show ID [--lines A:B] [--grep RE]
omx-sparkshell --stats [--json]`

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
			&cli.StringFlag{Name: "tmux-pane", Usage: "condense the text of the tmux pane `ID`"},
			&cli.IntFlag{Name: "tail-lines", Usage: "with --tmux-pane: its last `N` lines, 100 to 1000", Value: defaultTailLines, Base: 10},
			&cli.BoolFlag{Name: "since-last", Usage: "with --tmux-pane: only what is new since the last look", DisableDefaultText: true},
			&cli.BoolFlag{Name: "json", Usage: "print the result as JSON, with secrets masked", DisableDefaultText: true},
			&cli.IntFlag{Name: "budget", Usage: "the most `BYTES` that a digest may take", Value: defaultBudget, Base: 10},
			&cli.StringFlag{Name: "summary", Usage: "`WHEN` a model adds to the digest: auto, local (never) or model (always)", DefaultText: "$" + summaryVar + ", or auto"},
			&cli.StringFlag{Name: "show", Usage: "print the stored output `ID`, and run nothing"},
			&cli.StringFlag{Name: "lines", Usage: "with --show: only the lines `A:B`"},
			&cli.StringFlag{Name: "grep", Usage: "with --show: only the lines that match `RE`, with their numbers"},
			&cli.BoolFlag{Name: "stats", Usage: "print what digests have saved in this project", DisableDefaultText: true},
		},
	}
}

// mode is one of the things that a command line can ask for.
type mode struct {
	name   string
	chosen bool
	action cli.ActionFunc
	// options are the flags that go with it.
	options []string
}

func dispatch(c *cli.Context) error {
	given := c.LocalFlagNames()
	isSet := func(name string) bool { return slices.Contains(given, name) } // c.IsSet runs a regexp for each flag
	common := []string{"json", "budget", "summary"}
	modes := []mode{
		{"--shell", isSet("shell"), condensing(scriptSource), common},
		{"--stdin", c.Bool("stdin"), condensing(stdinSource), common},
		{"--tmux-pane", isSet("tmux-pane"), condensing(paneSource), append([]string{"tail-lines", "since-last"}, common...)},
		{"--show", isSet("show"), show, []string{"lines", "grep"}},
		{"--stats", c.Bool("stats"), stats, []string{"json"}},
		{"a command", c.Args().Present(), condensing(commandSource), common},
	}
	chosen := slices.DeleteFunc(slices.Clone(modes), func(m mode) bool { return !m.chosen })
	switch {
	case len(chosen) == 0:
		return cliapp.Usagef("name a command to run, or use --shell, --stdin, --tmux-pane, --show or --stats; see %s --help", proc.Invocation())
	case len(chosen) > 1:
		return cliapp.Usagef("give either %s or %s, not both", chosen[0].name, chosen[1].name)
	}
	for _, other := range modes {
		for _, option := range other.options {
			switch {
			case !isSet(option) || slices.Contains(chosen[0].options, option):
			case slices.Contains(common, option):
				return cliapp.Usagef("--%s does not work with %s", option, chosen[0].name)
			default:
				return cliapp.Usagef("--%s works only with %s", option, other.name)
			}
		}
	}
	return chosen[0].action(c)
}

// settings says how output is to be condensed.
type settings struct {
	budget    int
	passLines int
	json      bool
	summary   summary.Mode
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
	name, text := summaryVar, os.Getenv(summaryVar)
	if c.IsSet("summary") {
		name, text = "--summary", c.String("summary")
	}
	var ok bool
	if s.summary, ok = summary.ParseMode(text); !ok {
		return s, cliapp.Usagef("%s must be auto, local or model, not %q", name, text)
	}
	return s, nil
}

// unlessPipeClosed drops the error of a reader that has seen enough, such as head.
func unlessPipeClosed(err error) error {
	if errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return err
}
