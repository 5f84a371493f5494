package command

import (
	"errors"
	"time"

	"github.com/urfave/cli/v2"

	"omx/runtimecore/internal/goal"
	"omx/runtimecore/store"
	"omx/shared/cliapp"
	"omx/shared/fault"
	"omx/shared/jsondoc"
	"omx/shared/project"
)

func goalCommand() *cli.Command {
	title := &cli.StringFlag{Name: "title", Usage: "the goal in a few words"}
	objective := &cli.StringFlag{Name: "objective", Usage: "what is to be achieved"}
	checks := &cli.StringSliceFlag{Name: "check", KeepSpace: true, Usage: "a shell `COMMAND` that has to exit with 0, run in the project's root"}
	reason := &cli.StringFlag{Name: "reason", Usage: "why"}
	timeout := &cli.DurationFlag{Name: "timeout", Value: 30 * time.Minute, Usage: "fail a check that runs for longer"}
	moveTo := func(name, usage string, to goal.Status) *cli.Command {
		return goalSubcommand(name, usage, "ID", move(to), reason)
	}
	return &cli.Command{
		Name:  "goal",
		Usage: "keep goals whose completion is checked",
		Subcommands: []*cli.Command{
			goalSubcommand("add", "add a goal, and freeze its checks", "", addGoal, title, objective, checks),
			goalSubcommand("start", "begin an attempt and close any blockers; without ID, at the first pending goal", "[ID]", move(goal.InProgress), reason),
			goalSubcommand("complete", "run the checks, and close the goal if they pass", "ID", completeGoal,
				&cli.StringFlag{Name: "verdict", Usage: "the reviewer's: approve, comment or request-changes"},
				&cli.StringSliceFlag{Name: "blocker", Usage: "something that the reviewer holds against completion"},
				&cli.StringFlag{Name: "proof-gap", Usage: "what no check proves, and why; needed for a goal without checks"},
				&cli.StringFlag{Name: "evidence", Usage: "a note to keep with the completion"},
				timeout),
			moveTo("fail", "end an attempt, with a --reason", goal.Failed),
			moveTo("block", "open a blocker, with a --reason", goal.Blocked),
			moveTo("abandon", "give a goal up for good, with a --reason", goal.Abandoned),
			goalSubcommand("amend", "replace a goal's checks or wording, with a --reason", "ID", amendGoal,
				reason, checks, switchFlag("no-checks", "remove all checks"), title, objective),
			goalSubcommand("status", "show the goals, or one in full", "[ID]", printStatus, switchFlag("all", "show every closed goal, not only the latest")),
			goalSubcommand("log", "list the ledger's events, or one goal's", "[ID]", printGoalLog, logFlags()...),
			goalSubcommand("verify", "replay the ledger, and say of each completion: holds, stale, unverified or broken", "[ID]", verifyGoals,
				switchFlag("strict", "also fail if a claim is stale, or its last re-run failed"),
				switchFlag("rerun", "run the checks again, and record the result"),
				switchFlag("yes", "with --rerun: do not ask"),
				timeout),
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
		found, err := project.Find(".")
		if err != nil {
			return err
		}
		return action(c, goal.In(found))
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

func addGoal(c *cli.Context, ledger goal.Ledger) error {
	return do(c, ledger, goal.Add{Title: c.String("title"), Objective: c.String("objective"), Checks: c.StringSlice("check")})
}

func move(to goal.Status) goalAction {
	return func(c *cli.Context, ledger goal.Ledger) error {
		return do(c, ledger, goal.Move{ID: c.Args().First(), To: to, Reason: c.String("reason")})
	}
}

func amendGoal(c *cli.Context, ledger goal.Ledger) error {
	if c.IsSet("check") && c.Bool("no-checks") {
		return cliapp.Usagef("give --check or --no-checks, not both")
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
	return do(c, ledger, amend)
}

func do(c *cli.Context, ledger goal.Ledger, command goal.Command) error {
	changed, err := ledger.Do(c.Context, command)
	if err != nil {
		return err
	}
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
	state, _, err := ledger.Read()
	if err != nil {
		return err
	}
	only, err := state.Find(c.Args().First())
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
