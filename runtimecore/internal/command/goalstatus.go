package command

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"omx/runtimecore/internal/goal"
	"omx/shared/jsondoc"
	"omx/shared/page"
)

const (
	closedShown = 20  // goals in a status without --all
	listedBytes = 200 // of each text in a list of goals
)

// goalView is a goal with the claim that is derived for it now.
type goalView struct {
	goal.Goal
	goal.Claim
	Warnings []string `json:"warnings,omitempty"`
}

func viewOf(g goal.Goal, tree func() (string, error)) (goalView, error) {
	claim, err := goal.ClaimOf(g, tree)
	return goalView{g, claim, g.Warnings()}, err
}

func printGoal(c *cli.Context, view goalView) error {
	if c.Bool("json") {
		return jsondoc.Print(struct {
			OK   bool     `json:"ok"`
			Goal goalView `json:"goal"`
		}{true, view})
	}
	_, err := fmt.Print(view.text(c.Command.Name == "status"))
	return err
}

// text shows a goal: in full, or with each of its texts cut to a line.
func (v goalView) text(full bool) string {
	var out strings.Builder
	shown := func(text string) string {
		if full {
			return inert(text)
		}
		return inert(page.Line(text, listedBytes))
	}
	line := func(label, text string) {
		if text != "" {
			fmt.Fprintf(&out, "  %s: %s\n", label, shown(text))
		}
	}
	standing := string(v.Status)
	if v.Standing != "" {
		standing += ", " + string(v.Standing)
	}
	fmt.Fprintf(&out, "%s [%s] %s\n", inert(v.ID), standing, shown(v.Title))
	if v.Why != "" {
		fmt.Fprintf(&out, "  %s: %s\n", v.Standing, inert(v.Why))
	}
	line("reason", v.Reason)
	for _, blocker := range v.Blockers {
		line("blocker", blocker)
	}
	if full || v.Open() || len(v.Amendments) > 0 {
		line("objective", v.Objective)
		for _, command := range v.Checks {
			line("check", command)
		}
		for _, pattern := range v.Protect {
			line("protected", pattern)
		}
		if v.Sealed {
			line("sealed", "no agent can amend it")
		}
		if len(v.Checks) == 0 {
			line("checks", "none, so it can be closed only with a proof gap")
		}
	}
	for _, amendment := range v.Amendments {
		line("amended", amendment.Reason)
		if !slices.Equal(amendment.OldChecks, amendment.NewChecks) {
			line("  checks were", cmp.Or(strings.Join(amendment.OldChecks, " ; "), "none"))
		}
	}
	if len(v.Checks) > 0 {
		line("proof gap", v.ProofGap)
	}
	if full {
		line("verdict", string(v.Verdict))
		line("evidence", v.Evidence)
	}
	for _, warning := range v.Warnings {
		fmt.Fprintf(&out, "  warning: %s\n", inert(warning))
	}
	if full && v.LastRun != nil {
		line("last run on tree", v.LastRun.Tree)
		for _, result := range v.LastRun.Results {
			line("  "+result.Ending(), result.Command)
		}
		for _, change := range v.LastRun.Changes {
			line("  changed", change.String())
		}
	} else if v.Open() && !v.Regressed() && v.RanItsChecks() {
		for _, result := range v.LastRun.Failures() {
			line("failed last time ("+result.Ending()+")", result.Command)
		}
		line("failed last time", v.ProtectedChanges())
	}
	return out.String()
}

func printStatus(c *cli.Context, ledger goal.Ledger) error {
	state, loss, err := ledger.Read()
	if err != nil {
		return err
	}
	warnOf(loss)
	tree := ledger.Tree(c.Context)
	if c.Args().Present() {
		found, err := state.Find(c.Args().First())
		if err != nil {
			return err
		}
		view, err := viewOf(found, tree)
		if err != nil {
			return err
		}
		return printGoal(c, view)
	}

	goals := state.Goals()
	views := []goalView{}
	closed := 0
	for _, g := range slices.Backward(goals) {
		if !g.Open() {
			closed++
			if closed > closedShown && !c.Bool("all") {
				continue
			}
		}
		view, err := viewOf(g, tree)
		if err != nil {
			return err
		}
		views = append(views, view)
	}
	slices.Reverse(views)
	if c.Bool("json") {
		return jsondoc.Print(struct {
			OK    bool       `json:"ok"`
			Total int        `json:"total"`
			Goals []goalView `json:"goals"`
		}{true, len(goals), views})
	}
	if len(goals) == 0 {
		fmt.Printf("no goals; add one with `%s`\n", goal.Suggest("add --title TITLE --check COMMAND"))
	}
	for _, view := range views {
		fmt.Print(view.text(false))
	}
	if hidden := len(goals) - len(views); hidden > 0 {
		fmt.Printf("%s not shown; --all shows them\n", counted(int64(hidden), "older closed goal"))
	}
	return nil
}
