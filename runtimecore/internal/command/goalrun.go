package command

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"omx/runtimecore/internal/goal"
	"omx/runtimecore/internal/unattended"
	"omx/shared/cliapp"
	"omx/shared/codex"
	"omx/shared/fault"
	"omx/shared/jsondoc"
	"omx/shared/page"
)

const answerBytes = 300 // of a turn's last message

// endings gives each outcome of a run its exit code and its words.
var endings = map[unattended.Outcome]struct {
	code  int
	words string
}{
	unattended.Complete:   {0, ""},
	unattended.Stopped:    {3, "it was stopped"},
	unattended.TurnLimit:  {4, "--max-turns is reached"},
	unattended.TimeLimit:  {5, "--max-time is reached"},
	unattended.TokenLimit: {6, "--max-tokens is reached"},
	unattended.Weakened:   {7, "it was completed without some of its checks"},
}

func runFlags() []cli.Flag {
	return []cli.Flag{
		&cli.IntFlag{Name: "max-turns", Value: 10, Usage: "give up after `N` turns"},
		&cli.DurationFlag{Name: "max-time", Value: 2 * time.Hour, Usage: "give up after this long"},
		&cli.Int64Flag{Name: "max-tokens", Value: 20_000_000, Usage: "give up after `N` tokens, cached ones included"},
		&cli.StringFlag{Name: "model", Usage: "the model to use", DefaultText: "Codex's"},
		&cli.StringSliceFlag{Name: "config", Usage: "a `KEY=VALUE` setting for Codex, and for the sandbox of the checks"},
	}
}

func runGoal(c *cli.Context, ledger goal.Ledger) error {
	if c.Int("max-turns") <= 0 || c.Duration("max-time") <= 0 || c.Int64("max-tokens") <= 0 {
		return cliapp.Usagef("--max-turns, --max-time and --max-tokens must be more than 0")
	}
	for _, setting := range c.StringSlice("config") {
		if !strings.Contains(setting, "=") {
			return cliapp.Usagef("--config must be KEY=VALUE, not %.80q", setting)
		}
	}
	if codex.IsCaller() {
		return fault.New(fault.NotAllowed, "run starts Codex, so it is for a person's terminal; do the work here, and then run `%s`",
			goal.Suggest("complete ID"))
	}
	run := unattended.Run{
		Ledger: ledger, MaxTurns: c.Int("max-turns"), MaxTime: c.Duration("max-time"), MaxTokens: c.Int64("max-tokens"),
		Model: c.String("model"), Settings: c.StringSlice("config"),
		TurnEnded: func(progress unattended.Result, answer string) {
			if !c.Bool("json") {
				fmt.Printf("turn %d, %d tokens so far: %s\n", progress.Turns, progress.Tokens, page.Line(answer, answerBytes))
			}
		},
	}
	var result unattended.Result
	_, err := withRunner(c, func(ctx context.Context, runner goal.Runner) (err error) {
		run.Checks = runner
		result, err = run.Drive(ctx, c.Args().First())
		return err
	})
	if err != nil {
		return err
	}
	return printRun(c, ledger, result)
}

func printRun(c *cli.Context, ledger goal.Ledger, result unattended.Result) error {
	after, err := ledger.Find(c.Args().First())
	if err != nil {
		return err
	}
	view, err := viewOf(after, ledger.Tree(c.Context))
	if err != nil {
		return err
	}
	ending := endings[result.Outcome]
	if c.Bool("json") {
		err = jsondoc.Print(struct {
			OK bool `json:"ok"`
			unattended.Result
			Goal goalView `json:"goal"`
		}{ending.code == 0, result, view})
	} else {
		fmt.Print(view.text(false))
		if result.Session != "" {
			fmt.Printf("%s and %d tokens; `codex resume %s` opens the session\n", counted(int64(result.Turns), "turn"), result.Tokens, inert(result.Session))
		}
	}
	if err != nil || ending.code == 0 {
		return err
	}
	return reportedError{cli.Exit(fmt.Sprintf("%s is not met: %s", after.ID, ending.words), ending.code)}
}
