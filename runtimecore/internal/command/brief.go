package command

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"omx/runtimecore/internal/goal"
	"omx/shared/check"
	"omx/shared/page"
)

func briefCommand() *cli.Command {
	return &cli.Command{
		Name:   "brief",
		Usage:  "print the open goal for a session's briefing, or nothing",
		Action: arguments(0, 0, printBrief),
	}
}

// briefDigestBytes bounds the failure that a briefing quotes.
const briefDigestBytes = 700

// openGoals returns the project's open goals, the most urgent first. If the ledger
// cannot be read it prints one line that says so, and returns none.
func openGoals() (goal.Ledger, []goal.Goal, error) {
	ledger, err := goal.Here()
	if err != nil {
		return goal.Ledger{}, nil, err
	}
	state, _, err := ledger.Read()
	if mismatch, ok := errors.AsType[*goal.SealError](err); ok {
		fmt.Printf("The goal ledger cannot be read: %s. `%s` restores it from its seal.\n", page.Line(mismatch.Cause, 160), goal.Suggest("recover"))
		return ledger, nil, nil
	}
	if err != nil {
		fmt.Printf("The goal ledger cannot be read; `%s` says why.\n", goal.Suggest("verify"))
		return ledger, nil, nil
	}
	open := slices.DeleteFunc(state.Goals(), func(g goal.Goal) bool { return !g.Open() })
	// An open goal that is complete has failed a re-run.
	urgency := []goal.Status{goal.InProgress, goal.ReviewBlocked, goal.Blocked, goal.Complete, goal.Pending, goal.Failed}
	slices.SortStableFunc(open, func(a, b goal.Goal) int {
		return cmp.Or(cmp.Compare(slices.Index(urgency, a.Status), slices.Index(urgency, b.Status)), compareLastRuns(a, b))
	})
	return ledger, open, nil
}

// compareLastRuns puts a goal whose last run failed before one that has had none.
func compareLastRuns(a, b goal.Goal) int {
	switch {
	case a.FailedLastRun() == b.FailedLastRun():
		return 0
	case a.FailedLastRun():
		return -1
	}
	return 1
}

func printHeadline(first goal.Goal) {
	status := string(first.Status)
	if first.Regressed() {
		status = "its checks fail again"
	}
	fmt.Printf("Open goal %s (%s): %s\n", page.Line(first.ID, 60), status, page.Line(first.Title, 120))
}

func printBrief(*cli.Context) error {
	ledger, open, err := openGoals()
	if len(open) == 0 {
		return err
	}
	first := open[0]
	printHeadline(first)
	for _, part := range [][2]string{
		{"Objective", first.Objective},
		{"Blocked by", strings.Join(first.Blockers, "; ")},
		{"Checks", strings.Join(first.Checks, " ; ")},
		{"Must not change", strings.Join(first.Protect, " ")},
	} {
		if part[1] != "" {
			fmt.Printf("%s: %s\n", part[0], page.Line(part[1], 160))
		}
	}
	if first.FailedLastRun() {
		fmt.Println("Its last run failed", page.Line(first.LastRun.Why(), 160))
	}
	if digest := ledger.LastFailure(first); digest != "" {
		fmt.Println(goal.Indent(check.Gist(digest, briefDigestBytes)))
	}
	if first.Status == goal.Pending || first.Status == goal.InProgress {
		fmt.Printf("It is done only when `%s` passes.\n", goal.Suggest("complete "+page.Line(first.ID, 60)))
	}
	printOthers(open)
	return nil
}

func printOthers(open []goal.Goal) {
	if len(open) > 1 {
		fmt.Printf("%s: see `%s`.\n", counted(int64(len(open)-1), "more open goal"), goal.Suggest("status"))
	}
}

func glanceCommand() *cli.Command {
	return &cli.Command{
		Name:   "glance",
		Usage:  "print the open goal and its last check for a person, in at most three lines",
		Hidden: true,
		Action: arguments(0, 0, printGlance),
	}
}

func printGlance(*cli.Context) error {
	_, open, err := openGoals()
	if len(open) == 0 {
		return err
	}
	first := open[0]
	printHeadline(first)
	line := "Its checks have not been run"
	switch {
	case first.FailedLastRun():
		line = "Its last run failed " + page.Line(first.LastRun.Why(), 120)
	case first.RanItsChecks():
		line = "Its last run passed"
	case len(first.Checks) == 0:
		line = "It has no checks"
	}
	switch {
	case len(first.Refused) > 0:
		line += "; an agent tried to amend it"
	case first.Weakening() != "":
		line += "; it was weakened after a failure"
	}
	fmt.Println(line)
	printOthers(open)
	return nil
}
