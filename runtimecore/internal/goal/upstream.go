package goal

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"omx/runtimecore/internal/journal"
	"omx/shared/eventlog"
	"omx/shared/safefile"
)

const upstreamPlan = "ultragoal/goals.json"

// maxImportedNumber leaves room to count on from any goal.
const maxImportedNumber = math.MaxInt / 2

type upstreamGoal struct {
	ID                       string `json:"id"`
	Title                    string `json:"title"`
	Objective                string `json:"objective"`
	Status                   string `json:"status"`
	Attempt                  int    `json:"attempt"`
	CreatedAt                string `json:"createdAt"`
	Evidence                 string `json:"evidence"`
	FailureReason            string `json:"failureReason"`
	BlockedReason            string `json:"blockedReason"`
	RequiredExternalDecision string `json:"requiredExternalDecision"`
	SteeringStatus           string `json:"steeringStatus"`
	SteeringRationale        string `json:"steeringRationale"`
}

// importUpstream takes in the goals of upstream's plan, once. That file is the
// truth there, so its ledger is not read.
func importUpstream(base *safefile.Dir, tx *transaction) error {
	before := tx.State.plan.Get()
	if before.Imported {
		return nil
	}
	var file *struct {
		Version   int            `json:"version"`
		UpdatedAt string         `json:"updatedAt"`
		Goals     []upstreamGoal `json:"goals"`
	}
	if err := journal.ReadUpstream(base, upstreamPlan, &file); err != nil || file == nil {
		return err
	}
	if file.Version != 1 {
		return journal.Unimportable(base, upstreamPlan, errors.New(`its "version" is not 1`))
	}
	taken := make(map[int]bool)
	for i, goal := range file.Goals {
		imported, err := goal.event()
		if err != nil {
			return journal.Unimportable(base, upstreamPlan, fmt.Errorf("goal %d: %w", i+1, err))
		}
		// A plan that appears beside an older ledger has numbers that are in use.
		if number := numberOf(goal.ID); number <= before.Highest || taken[number] || number > maxImportedNumber {
			imported.ID = newID(tx.State.plan.Get().Highest+1, goal.Title)
		}
		taken[numberOf(imported.ID)] = true
		if err := tx.EmitAt(timeOr(goal.CreatedAt, tx.Now), imported); err != nil {
			return err
		}
	}
	return tx.EmitAt(timeOr(file.UpdatedAt, tx.Now), PlanImported{upstreamPlan})
}

func timeOr(text string, otherwise time.Time) time.Time {
	at, _ := eventlog.ParseTime(text, time.UTC)
	return cmp.Or(at, otherwise)
}

func (g upstreamGoal) event() (GoalImported, error) {
	event := GoalImported{ID: g.ID, Title: g.Title, Objective: g.Objective, Status: Status(g.Status), Attempt: g.Attempt, Evidence: g.Evidence}
	switch {
	case event.Status == Complete:
	case g.SteeringStatus == "superseded":
		event.Status, event.Reason = Abandoned, cmp.Or(g.SteeringRationale, "superseded")
	case g.SteeringStatus == "blocked" || g.Status == "needs_user_decision":
		event.Status = Blocked
		event.Reason = cmp.Or(g.RequiredExternalDecision, g.BlockedReason, g.SteeringRationale, g.FailureReason, "blocked upstream")
	case event.Status == ReviewBlocked || event.Status == Failed:
		event.Reason = cmp.Or(g.FailureReason, g.BlockedReason, g.Evidence, g.Status+" upstream")
	case event.Status != Pending && event.Status != InProgress:
		return event, fmt.Errorf("the status %.80q is unknown", g.Status)
	}
	return event, nil
}
