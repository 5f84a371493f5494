package command

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"omx/runtimecore/internal/goal"
	"omx/shared/codex"
	"omx/shared/eventlog"
	"omx/shared/fault"
	"omx/shared/jsondoc"
)

type claimLine struct {
	ID string `json:"id"`
	goal.Claim
	Warnings []string `json:"warnings,omitempty"`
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
		failed, hashed, err = rerun(c, ledger, tx.State)
		if err != nil {
			return err
		}
		if hashed != "" {
			tree = func() (string, error) { return hashed, nil }
		}
		tx, report, err = ledger.Verify()
	}
	result := goalVerification{verification: verificationOf(tx, report, err), Ledger: "whole", Failures: failed}
	if fault.CodeOf(err) == fault.Damaged && tx != nil {
		// Nothing after the damage can be read, so no goal's standing is known.
		result.Ledger = string(goal.Broken)
		for _, g := range knownGoals(tx.State, err) {
			result.Claims = append(result.Claims, claimLine{ID: g.ID, Claim: goal.Claim{Standing: goal.Broken}})
		}
		if !goal.IsSealError(err) {
			err = fmt.Errorf("the ledger is broken: %w", err)
		}
		return result.print(c, err)
	}
	if err != nil {
		return err
	}

	claimed, err := claimedGoals(c, tx.State)
	if err != nil {
		return err
	}
	var doubted []string
	canRerun := false
	for _, g := range claimed {
		claim, err := goal.ClaimOf(g, tree)
		if err != nil {
			return err
		}
		result.Claims = append(result.Claims, claimLine{g.ID, claim, g.Warnings()})
		if claim.Standing != goal.Holds {
			doubted = append(doubted, fmt.Sprintf("%s is %s", g.ID, claim.Standing))
		}
		canRerun = canRerun || (len(g.Checks) > 0 && (claim.Standing == goal.Stale || claim.Standing == goal.Unverified))
	}
	if !c.Args().Present() {
		doubted = append(doubted, result.noteUnclaimed(tx.State)...)
	}
	for _, recovery := range tx.State.Recoveries() {
		result.Notes = append(result.Notes, fmt.Sprintf("at %s the ledger was restored from its seal, because %s", eventlog.FormatTime(recovery.At), recovery.Cause))
	}
	switch {
	case len(failed) > 0:
		err = fmt.Errorf("%s failed", counted(int64(len(failed)), "check"))
	case c.Bool("rerun") && slices.ContainsFunc(claimed, goal.Goal.Regressed):
		err = errors.New("a protected file has changed")
	case c.Bool("strict") && len(doubted) > 0:
		err = fmt.Errorf("not proven on this tree: %s", inert(strings.Join(doubted, ", ")))
		if canRerun {
			err = fmt.Errorf("%w; `%s` runs the checks again", err, goal.Suggest("verify --rerun"))
		}
	}
	return result.print(c, err)
}

// knownGoals returns the goals of a damaged ledger, and those that only its seal has.
func knownGoals(state *goal.State, damage error) []goal.Goal {
	goals := state.Goals()
	if mismatch, ok := errors.AsType[*goal.SealError](damage); ok {
		for _, sealed := range mismatch.Goals {
			if _, err := state.Find(sealed.ID); err != nil {
				goals = append(goals, sealed)
			}
		}
	}
	return goals
}

// noteUnclaimed notes what is wrong with the goals that are not complete, and returns
// what of that fails --strict.
func (v *goalVerification) noteUnclaimed(state *goal.State) (doubted []string) {
	for _, g := range state.Goals() {
		if g.Status == goal.Complete {
			continue
		}
		warnings := g.Warnings()
		if weakening := g.Weakening(); weakening != "" {
			warnings = append(warnings, weakening)
		}
		for _, warning := range warnings {
			v.Notes = append(v.Notes, fmt.Sprintf("%s is %s: %s", g.ID, g.Status, warning))
		}
		switch {
		case g.AbandonedByAgent():
			doubted = append(doubted, g.ID+" is sealed, and an agent abandoned it")
		case g.Open() && g.Weakening() != "":
			doubted = append(doubted, g.ID+" is weakened")
		}
	}
	return doubted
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
		for _, warning := range claim.Warnings {
			fmt.Println("  warning:", inert(warning))
		}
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
	goals = slices.DeleteFunc(goals, func(g goal.Goal) bool { return !g.IsCheckable() })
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
