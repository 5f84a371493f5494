// Package command is sparkshell's command line: it reads the options, runs or
// reads the source of the output, and prints the answer.
package command

import (
	"errors"
	"slices"
	"syscall"

	"github.com/urfave/cli/v2"

	"omx/shared/cliapp"
	"omx/shared/proc"
)

const usage = `omx-sparkshell [options] [--] COMMAND [ARG...]
omx-sparkshell [options] --shell 'SCRIPT'
omx-sparkshell [options] --stdin [--command 'SCRIPT'] [--exit-code N]
omx-sparkshell [options] --tmux-pane ID [--tail-lines N] [--since-last]
omx-sparkshell --show ID [--lines A:B] [--grep RE]
omx-sparkshell --stats [--json]`

const description = `Runs a command once and exits with its exit code. Output that fits the budget
passes through unchanged. Longer output becomes a digest of its failures, warnings
and results, and is kept for 7 days under the id that the digest names.`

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
			&cli.StringFlag{Name: "command", Usage: "with --stdin: the `SCRIPT` that printed the text; it is not run"},
			&cli.IntFlag{Name: "exit-code", Usage: "with --stdin: the exit code `N` of that script", Base: 10, DefaultText: "unknown"},
			&cli.BoolFlag{Name: "batch", Usage: "with --stdin: condense many recorded runs, given as JSON Lines", DisableDefaultText: true},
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
		{"--stdin", c.Bool("stdin") && !c.Bool("batch"), condensing(stdinSource), append([]string{"command", "exit-code"}, common...)},
		{"--stdin --batch", c.Bool("stdin") && c.Bool("batch"), batch, []string{"batch", "budget"}},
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
			case option == "batch":
				return cliapp.Usagef("--batch works only with --stdin")
			case slices.Contains(common, option), c.Bool("stdin") && c.Bool("batch"):
				return cliapp.Usagef("--%s does not work with %s", option, chosen[0].name)
			default:
				return cliapp.Usagef("--%s works only with %s", option, other.name)
			}
		}
	}
	return chosen[0].action(c)
}

// unlessPipeClosed drops the error of a reader that has seen enough, such as head.
func unlessPipeClosed(err error) error {
	if errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return err
}
