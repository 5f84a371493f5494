package command

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"omx/runtimecore/internal/goal"
	"omx/shared/check"
	"omx/shared/cliapp"
	"omx/shared/codex"
	"omx/shared/fault"
	"omx/shared/jsondoc"
)

const (
	codeCheckFailed fault.Code = "check_failed"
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
			say("  %s\n", strings.ReplaceAll(result.Digest, "\n", "\n  "))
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
		return printGoal(c, view)
	}

	if len(failed) > 0 {
		err = fault.New(codeCheckFailed, "%s is not complete: %d of %s failed", after.ID, len(failed), counted(int64(len(after.Checks)), "check"))
	} else {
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

type claimLine struct {
	ID string `json:"id"`
	goal.Claim
}

type goalVerification struct {
	verification
	Ledger   string        `json:"ledger"` // "whole" or "broken"
	Claims   []claimLine   `json:"claims"`
	Failures []failedCheck `json:"failures,omitempty"`
}

func verifyGoals(c *cli.Context, ledger goal.Ledger) error {
	tx, report, err := ledger.Verify()
	tree := ledger.Tree(c.Context)
	var failed []failedCheck
	if err == nil && c.Bool("rerun") {
		var hashed string
		if failed, hashed, err = rerun(c, ledger, tx.State); err != nil {
			return err
		} else if hashed != "" {
			tree = func() (string, error) { return hashed, nil }
		}
		tx, report, err = ledger.Verify()
	}
	result := goalVerification{verification: verificationOf(tx, report, err), Ledger: "whole", Failures: failed}
	if fault.CodeOf(err) == fault.Damaged && tx != nil {
		// Nothing after the damage can be read, so no goal's standing is known.
		result.Ledger = string(goal.Broken)
		for _, g := range tx.State.Goals() {
			result.Claims = append(result.Claims, claimLine{g.ID, goal.Claim{Standing: goal.Broken}})
		}
		return result.print(c, fmt.Errorf("the ledger is broken: %w", err))
	} else if err != nil {
		return err
	}

	claimed, err := claimedGoals(c, tx.State)
	if err != nil {
		return err
	}
	var doubted []string
	for _, g := range claimed {
		claim, err := goal.ClaimOf(g, tree)
		if err != nil {
			return err
		}
		result.Claims = append(result.Claims, claimLine{g.ID, claim})
		if claim.Standing == goal.Stale || g.Regressed() {
			doubted = append(doubted, g.ID)
		}
	}
	switch {
	case len(failed) > 0:
		err = fmt.Errorf("%s failed", counted(int64(len(failed)), "check"))
	case c.Bool("strict") && len(doubted) > 0:
		err = fmt.Errorf("not proven on this tree: %s; `%s` runs the checks again", strings.Join(doubted, ", "), goal.Suggest("verify --rerun"))
	}
	return result.print(c, err)
}

// print shows the verification, and returns failure as the command's error.
func (v goalVerification) print(c *cli.Context, failure error) error {
	if failure != nil {
		v.OK, v.Error = false, failure.Error()
		failure = reportedError{failure}
	}
	if c.Bool("json") {
		return cmp.Or(failure, jsondoc.Print(v))
	}
	for _, claim := range v.Claims {
		line := fmt.Sprintf("%-10s %s", claim.Standing, inert(claim.ID))
		if claim.Why != "" {
			line += ": " + inert(claim.Why)
		}
		fmt.Println(line)
	}
	if v.Ledger == string(goal.Broken) {
		fmt.Printf("ledger: broken after %s\n", counted(v.Records, "whole record"))
	} else {
		fmt.Printf("ledger: whole, %s, %s\n", counted(v.Records, "record"), counted(int64(len(v.Claims)), "claim"))
	}
	v.printNotes()
	return failure
}

// claimedGoals returns the complete goals, or the one that the command line names.
func claimedGoals(c *cli.Context, state *goal.State) ([]goal.Goal, error) {
	if !c.Args().Present() {
		return slices.DeleteFunc(state.Goals(), func(g goal.Goal) bool { return g.Status != goal.Complete }), nil
	}
	named, err := state.Find(c.Args().First())
	if err == nil && named.Status != goal.Complete {
		err = fault.New(fault.InvalidInput, "%s is %s, so there is no claim to verify", named.ID, named.Status)
	}
	return []goal.Goal{named}, err
}

// rerun also returns the tree's hash after the checks, if there were any.
func rerun(c *cli.Context, ledger goal.Ledger, state *goal.State) (failed []failedCheck, tree string, err error) {
	goals, err := claimedGoals(c, state)
	goals = slices.DeleteFunc(goals, func(g goal.Goal) bool { return len(g.Checks) == 0 })
	if err != nil || len(goals) == 0 {
		return nil, "", err
	}
	if !codex.IsCaller() && !c.Bool("yes") {
		if err := confirm(ledger.Root, goals); err != nil {
			return nil, "", err
		}
	}
	failed, err = withRunner(c, func(ctx context.Context, runner goal.Runner) (err error) {
		tree, err = ledger.Rerun(ctx, goals, runner)
		return err
	})
	return failed, tree, err
}

// confirm lists the commands in full, and asks the person at the terminal.
func confirm(root string, goals []goal.Goal) error {
	fmt.Fprintf(os.Stderr, "These commands would run in %s, outside any sandbox. An agent may have written them.\n", root)
	for _, g := range goals {
		for _, command := range g.Checks {
			fmt.Fprintf(os.Stderr, "  %s: %s\n", inert(g.ID), inert(command))
		}
	}
	if term.IsTerminal(int(os.Stdin.Fd())) {
		fmt.Fprint(os.Stderr, "Run them? [y/N] ")
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		if slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))) {
			return nil
		}
	}
	return fault.New(fault.NotAllowed, "nothing was run; confirm at a terminal, or add --yes")
}
