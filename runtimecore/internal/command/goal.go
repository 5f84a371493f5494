package command

import (
	"errors"
	"fmt"
	"time"

	"github.com/urfave/cli/v2"

	"omx/runtimecore/internal/goal"
	"omx/runtimecore/store"
	"omx/shared/cliapp"
	"omx/shared/codex"
	"omx/shared/fault"
	"omx/shared/jsondoc"
)

func goalCommand() *cli.Command {
	title := &cli.StringFlag{Name: "title", Usage: "the goal in a few words"}
	objective := &cli.StringFlag{Name: "objective", Usage: "what is to be achieved"}
	checks := &cli.StringSliceFlag{Name: "check", KeepSpace: true, Usage: "a shell `COMMAND` that has to exit with 0, run in the project's root"}
	protect := &cli.StringSliceFlag{Name: "protect", Usage: "fail the goal if a file that matches `GLOB`, as in .gitignore, is changed, added or deleted"}
	reason := &cli.StringFlag{Name: "reason", Usage: "why"}
	timeout := &cli.DurationFlag{Name: "timeout", Value: 30 * time.Minute, Usage: "fail a check that runs for longer"}
	moveTo := func(name, usage string, to goal.Status) *cli.Command {
		return goalSubcommand(name, usage, "ID", move(to), reason)
	}
	return &cli.Command{
		Name:  "goal",
		Usage: "keep goals whose completion is checked",
		Subcommands: []*cli.Command{
			goalSubcommand("add", "add a goal with its checks; outside Codex, seal it so that no agent can change them", "", addGoal, title, objective, checks, protect),
			goalSubcommand("start", "begin an attempt and close any blockers; without ID, at the first pending goal", "[ID]", move(goal.InProgress), reason),
			goalSubcommand("complete", "run the checks, and close the goal if they pass", "ID", completeGoal,
				&cli.StringFlag{Name: "verdict", Usage: "the reviewer's: approve, comment or request-changes"},
				&cli.StringSliceFlag{Name: "blocker", Usage: "something that the reviewer holds against completion"},
				&cli.StringFlag{Name: "proof-gap", Usage: "what no check proves, and why; needed for a goal without checks"},
				&cli.StringFlag{Name: "evidence", Usage: "a note to keep with the completion"},
				timeout),
			goalSubcommand("run", "have Codex work on a goal, unattended, until it is complete or stopped", "ID", runGoal, append(runFlags(), timeout)...),
			moveTo("fail", "end an attempt, with a --reason", goal.Failed),
			moveTo("block", "open a blocker, with a --reason", goal.Blocked),
			moveTo("abandon", "give a goal up for good, with a --reason", goal.Abandoned),
			goalSubcommand("amend", "replace a goal's checks or wording, with a --reason", "ID", amendGoal,
				reason, checks, switchFlag("no-checks", "remove all checks"), protect, switchFlag("no-protect", "protect no files"), title, objective),
			goalSubcommand("status", "show the goals, or one in full", "[ID]", printStatus, switchFlag("all", "show every closed goal, not only the latest")),
			goalSubcommand("log", "list the ledger's events, or one goal's", "[ID]", printGoalLog, logFlags()...),
			goalSubcommand("verify", "replay the ledger, and say of each completion: holds, stale, weakened, unverified or broken", "[ID]", verifyGoals,
				switchFlag("strict", "fail unless every claim holds, and no goal was weakened"),
				switchFlag("rerun", "run the checks again, and record the result"),
				switchFlag("yes", "with --rerun: do not ask"),
				timeout),
			goalSubcommand("recover", "restore a deleted or rewritten ledger from its seal", "", recoverLedger,
				switchFlag("forget", "delete the seal instead, and accept the ledger as it is")),
		},
	}
}

type goalAction func(*cli.Context, goal.Ledger) error

// goalSubcommand takes its number of arguments from argsUsage, and with --json
// also prints an error as JSON.
func goalSubcommand(name, usage, argsUsage string, action goalAction, flags ...cli.Flag) *cli.Command {
	least, most := 0, min(len(argsUsage), 1)
	if argsUsage == "ID" {
		least = 1
	}
	run := arguments(least, most, func(c *cli.Context) error {
		ledger, err := goal.Here()
		if err != nil {
			return err
		}
		return action(c, ledger)
	})
	return &cli.Command{
		Name: name, Usage: usage, ArgsUsage: argsUsage, Flags: append(flags, jsonFlag()),
		Action: func(c *cli.Context) error {
			err := run(c)
			if _, reported := errors.AsType[reportedError](err); err != nil && !reported && c.Bool("json") {
				_ = jsondoc.Print(failure{Error: err.Error(), Code: fault.CodeOf(err)})
			}
			return err
		},
	}
}

type failure struct {
	OK    bool       `json:"ok"`
	Error string     `json:"error"`
	Code  fault.Code `json:"code"`
}

// reportedError is a failure for which the reply is printed already.
type reportedError struct{ error }

func (e reportedError) Unwrap() error { return e.error }

func addGoal(c *cli.Context, ledger goal.Ledger) error {
	added, unmatched, err := ledger.Add(c.Context, goal.Add{
		Title: c.String("title"), Objective: c.String("objective"), Checks: c.StringSlice("check"), Protect: c.StringSlice("protect"),
	})
	if err != nil {
		return err
	}
	for _, pattern := range unmatched {
		warn("--protect %s matches no file yet", inert(pattern))
	}
	if !added.Sealed && !codex.IsCaller() {
		warn("%s is not sealed, because your state folder cannot be written; an agent can amend it", added.ID)
	}
	return printChanged(c, ledger, added)
}

func move(to goal.Status) goalAction {
	return func(c *cli.Context, ledger goal.Ledger) error {
		moved, err := ledger.Do(c.Context, goal.Move{ID: c.Args().First(), To: to, Reason: c.String("reason")})
		if err != nil {
			return err
		}
		return printChanged(c, ledger, moved)
	}
}

func amendGoal(c *cli.Context, ledger goal.Ledger) error {
	if c.IsSet("check") && c.Bool("no-checks") {
		return cliapp.Usagef("give --check or --no-checks, not both")
	}
	if c.IsSet("protect") && c.Bool("no-protect") {
		return cliapp.Usagef("give --protect or --no-protect, not both")
	}
	amend := goal.Amend{ID: c.Args().First(), Reason: c.String("reason")}
	if c.IsSet("title") {
		amend.Title = new(c.String("title"))
	}
	if c.IsSet("objective") {
		amend.Objective = new(c.String("objective"))
	}
	if c.IsSet("check") || c.Bool("no-checks") {
		amend.Checks = new(c.StringSlice("check"))
	}
	if c.IsSet("protect") || c.Bool("no-protect") {
		amend.Protect = new(c.StringSlice("protect"))
	}
	amended, err := ledger.Amend(c.Context, amend)
	if err != nil {
		return err
	}
	return printChanged(c, ledger, amended)
}

func recoverLedger(c *cli.Context, ledger goal.Ledger) (err error) {
	var recovered goal.Recovered
	if c.Bool("forget") {
		err = ledger.ForgetSeal()
	} else {
		recovered, err = ledger.Recover(c.Context)
		_ = ledger.AdvanceSeal(c.Context) // which an agent cannot
	}
	switch {
	case err != nil:
		return err
	case c.Bool("json"):
		return jsondoc.Print(struct {
			OK bool `json:"ok"`
			goal.Recovered
		}{true, recovered})
	case c.Bool("forget"):
		fmt.Println("the seal is deleted")
		return nil
	case recovered.Cause == "":
		fmt.Println("there is nothing to recover")
		return nil
	}
	fmt.Println("the ledger is restored from its seal, because", inert(recovered.Cause))
	if recovered.SetAside != "" {
		fmt.Println("what it replaced is kept in", recovered.SetAside)
	}
	return printStatus(c, ledger)
}

func printChanged(c *cli.Context, ledger goal.Ledger, changed goal.Goal) error {
	view, err := viewOf(changed, ledger.Tree(c.Context))
	if err != nil {
		return err
	}
	return printGoal(c, view)
}

func printGoalLog(c *cli.Context, ledger goal.Ledger) error {
	if !c.Args().Present() {
		return printLog(c, ledger.Entries, nil)
	}
	only, err := ledger.Find(c.Args().First())
	if err != nil {
		return err
	}
	return printLog(c, func(after int64, visit func(store.Entry)) error {
		return ledger.Entries(after, func(entry store.Entry) {
			if goal.IDOf(entry.Event) == only.ID {
				visit(entry)
			}
		})
	}, nil)
}
