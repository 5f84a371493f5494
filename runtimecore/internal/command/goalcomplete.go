package command

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"omx/runtimecore/internal/goal"
	"omx/shared/check"
	"omx/shared/cliapp"
	"omx/shared/codex"
	"omx/shared/fault"
	"omx/shared/jsondoc"
)

const (
	codeCheckFailed fault.Code = "check_failed"
	codeProtected   fault.Code = "protected_file_changed"
	codeBlocked     fault.Code = "open_blocker"
)

// failedCheck is a check that failed, with the digest that the ledger does not keep.
type failedCheck struct {
	check.Result
	Digest string `json:"digest"`
}

// withRunner gives work a runner that reports on each check, and a context that
// Ctrl-C ends. It returns the checks that failed.
func withRunner(c *cli.Context, work func(context.Context, goal.Runner) error) (failed []failedCheck, err error) {
	if c.Duration("timeout") <= 0 {
		return nil, cliapp.Usagef("--timeout must be more than 0, such as 90s or 1h")
	}
	ctx, stop := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	say := func(format string, args ...any) {
		if !c.Bool("json") {
			fmt.Printf(format, args...)
		}
	}
	err = work(ctx, goal.Runner{
		Timeout:  c.Duration("timeout"),
		Starting: func(command string) { say("check: %s ... ", inert(command)) },
		Finished: func(result check.Result) {
			took := time.Duration(result.DurationMS) * time.Millisecond
			if result.Passed() {
				say("passed (%s)\n", took)
				return
			}
			failed = append(failed, failedCheck{result, result.Digest})
			say("FAILED (%s, %s)\n", result.Ending(), took)
			say("%s\n", goal.Indent(result.Digest))
		},
	})
	return failed, err
}

func completeGoal(c *cli.Context, ledger goal.Ledger) error {
	verdict, err := goal.ParseVerdict(c.String("verdict"))
	if err != nil {
		return cliapp.Usagef("%v", err)
	}
	finish := goal.Finish{
		ID: c.Args().First(), Verdict: verdict, Blockers: c.StringSlice("blocker"),
		Evidence: c.String("evidence"), ProofGap: c.String("proof-gap"),
	}
	var after goal.Goal
	failed, err := withRunner(c, func(ctx context.Context, runner goal.Runner) (err error) {
		after, err = ledger.Complete(ctx, finish, runner)
		return err
	})
	if err != nil {
		return err
	}
	if after.Status == goal.Complete {
		tree := ledger.Tree(c.Context)
		if run := after.LastRun; run != nil && len(run.TreeChanged) == 0 {
			tree = func() (string, error) { return run.Tree, nil } // hashed again a moment ago
		}
		view, err := viewOf(after, tree)
		if err != nil {
			return err
		}
		if err := printGoal(c, view); err != nil || c.Bool("json") {
			return err
		}
		return printOutdated(ledger, tree)
	}

	protected := after.ProtectedChanges()
	switch {
	case len(protected) > 0:
		err = fault.New(codeProtected, "%s is not complete: protected files have changed since it was added; put them back as they were: %s",
			after.ID, inert(protected))
	case len(failed) > 0:
		err = fault.New(codeCheckFailed, "%s is not complete: %d of %s failed", after.ID, len(failed), counted(int64(len(after.Checks)), "check"))
	default:
		err = fault.New(codeBlocked, "%s is not complete: it has an open blocker: %s", after.ID, inert(strings.Join(after.Blockers, "; ")))
	}
	if c.Bool("json") {
		_ = jsondoc.Print(struct {
			failure
			Goal     goal.Goal     `json:"goal"`
			Failures []failedCheck `json:"failures"`
		}{failure{Error: err.Error(), Code: fault.CodeOf(err)}, after, failed})
	}
	return reportedError{err}
}

// printOutdated tells an agent which of its earlier completions are stale now, so that
// it need not be sent back for them at the end of its turn.
func printOutdated(ledger goal.Ledger, tree func() (string, error)) error {
	if !codex.IsCaller() {
		return nil
	}
	state, _, err := ledger.Read()
	if err != nil {
		return err
	}
	for _, g := range state.Goals() {
		if !g.InvolvementOf(codex.SessionID()).Started {
			continue
		}
		if claim, _ := goal.ClaimOf(g, tree); claim.Standing == goal.Stale {
			fmt.Printf("%s is stale; after your last edit, run `%s`\n", inert(g.ID), goal.Suggest("verify --rerun "+g.ID))
		}
	}
	return nil
}
