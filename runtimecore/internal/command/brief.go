package command

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"omx/runtimecore/internal/goal"
	"omx/shared/page"
	"omx/shared/project"
)

func briefCommand() *cli.Command {
	return &cli.Command{
		Name:   "brief",
		Usage:  "print the open goal for a session's briefing, or nothing",
		Action: arguments(0, 0, printBrief),
	}
}

func printBrief(*cli.Context) error {
	found, err := project.Find(".")
	if err != nil {
		return err
	}
	state, _, err := goal.In(found).Read()
	if err != nil {
		fmt.Printf("The goal ledger cannot be read; `%s` says why.\n", goal.Suggest("verify"))
		return nil
	}
	open := slices.DeleteFunc(state.Goals(), func(g goal.Goal) bool { return !g.Open() })
	if len(open) == 0 {
		return nil
	}
	// An open goal that is complete has failed a re-run.
	urgency := []goal.Status{goal.InProgress, goal.ReviewBlocked, goal.Blocked, goal.Complete, goal.Pending, goal.Failed}
	first := slices.MinFunc(open, func(a, b goal.Goal) int {
		return cmp.Compare(slices.Index(urgency, a.Status), slices.Index(urgency, b.Status))
	})
	status := string(first.Status)
	if first.Regressed() {
		status = "its checks fail again"
	}
	fmt.Printf("Open goal %s (%s): %s\n", page.Line(first.ID, 60), status, page.Line(first.Title, 120))
	for _, part := range [][2]string{
		{"Objective", first.Objective},
		{"Blocked by", strings.Join(first.Blockers, "; ")},
		{"Checks", strings.Join(first.Checks, " ; ")},
	} {
		if part[1] != "" {
			fmt.Printf("%s: %s\n", part[0], page.Line(part[1], 160))
		}
	}
	if len(open) > 1 {
		fmt.Printf("%s: see `%s`.\n", counted(int64(len(open)-1), "more open goal"), goal.Suggest("status"))
	}
	return nil
}
