package goal

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"omx/runtimecore/store"
	"omx/shared/check"
)

func TestIDsAreUpstreams(t *testing.T) {
	for title, want := range map[string]string{
		"(Fix) the API's  rounding!":           "G007-fix-the-api-s-rounding",
		"반올림":                                  "G007",
		strings.Repeat("a", 35) + " cut here":  "G007-" + strings.Repeat("a", 35),
		strings.Repeat("a", 34) + " cut there": "G007-" + strings.Repeat("a", 34) + "-c",
	} {
		if got := newID(7, title); got != want {
			t.Errorf("%q: got %s, want %s", title, got, want)
		}
	}
}

func drawCommand(r *rapid.T, goal Goal) Command {
	checks := rapid.SampledFrom([][]string{nil, {"a"}, {"a", "b"}})
	run := Run{ChecksHash: goal.ChecksHash, Tree: "tree"}
	if rapid.IntRange(0, 9).Draw(r, "outdated") == 0 {
		run.ChecksHash = "other"
	}
	for _, command := range goal.Checks {
		run.Results = append(run.Results, check.Result{Command: command, ExitCode: rapid.IntRange(0, 1).Draw(r, "exit")})
	}
	return rapid.SampledFrom([]Command{
		Finish{
			ID: goal.ID, run: &run,
			Verdict:  rapid.SampledFrom([]Verdict{"", Approve, Comment, RequestChanges}).Draw(r, "verdict"),
			Blockers: rapid.SampledFrom([][]string{nil, nil, {"no"}}).Draw(r, "blockers"),
			ProofGap: rapid.SampledFrom([]string{"", "gap"}).Draw(r, "gap"),
		},
		Move{goal.ID, rapid.SampledFrom([]Status{InProgress, Blocked, Failed}).Draw(r, "to"), "why"},
		Amend{ID: goal.ID, Reason: "why", Checks: new(checks.Draw(r, "checks"))},
		rerun{goal.ID, run},
	}).Draw(r, "command")
}

func TestCompletionNeedsProofAndEveryOpenGoalCanBeStopped(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		tx := store.Scratch(machine(), time.Now())
		var by actor
		do := func(command Command) Goal {
			by = rapid.SampledFrom([]actor{{seals: true}, {session: "s1"}, {}}).Draw(r, "by")
			if events, err := command.decide(tx.State, by); err == nil {
				if err := tx.Emit(events...); err != nil {
					r.Fatal(err)
				}
			}
			return tx.State.Goals()[0]
		}
		goal := do(Add{Title: "T", Checks: []string{"a"}})
		var hadWhenFailed []string
		for range rapid.IntRange(0, 30).Draw(r, "steps") {
			before := goal
			goal = do(drawCommand(r, goal))
			proven := len(goal.Checks) > 0 && goal.LastRun != nil && slices.EqualFunc(goal.Checks, goal.LastRun.Results,
				func(command string, result check.Result) bool {
					return result.Command == command && result.ExitCode == 0
				})
			if before.Status != Complete && goal.Status == Complete {
				excused := len(goal.Checks) == 0 && goal.ProofGap != ""
				if (!proven && !excused) || len(goal.Blockers) > 0 || before.Status == Blocked {
					r.Fatalf("completed without proof, or past a blocker: %+v", goal)
				}
			}
			claim, _ := ClaimOf(goal, func() (string, error) { return "tree", nil })
			if claim.Standing == Holds && !proven {
				r.Fatalf("holds without proof: %+v", goal)
			}
			if before.Sealed && !by.seals && !asksTheSame(before, goal) {
				r.Fatalf("%+v changed a sealed goal: %+v", by, goal)
			}
			if goal.Status == Failed || goal.FailedLastRun() {
				hadWhenFailed = append(hadWhenFailed, goal.Checks...)
			}
			if claim.Standing == Holds && len(missing(hadWhenFailed, goal.Checks)) > 0 {
				r.Fatalf("holds without a check that it had when it failed: %+v", goal)
			}
			if goal.ChecksHash != before.ChecksHash && len(goal.Amendments) == len(before.Amendments) {
				r.Fatalf("the checks changed without an amendment: %+v", goal)
			}
		}
		if stopped := do(Move{goal.ID, Abandoned, "stop"}); stopped.Open() {
			r.Fatalf("there is no way out of %+v", stopped)
		}
	})
}
