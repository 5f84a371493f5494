package goal

import (
	"slices"
	"time"

	"omx/runtimecore/store"
)

// change is an event that changes one goal.
type change interface {
	goalID() string
	applyTo(g *Goal)
}

func apply(s *State, event store.Event, at time.Time) {
	plan := s.plan.Get()
	switch event := event.(type) {
	case change:
		id := event.goalID()
		goal, found := s.goals.Get(id)
		if !found {
			goal = Goal{ID: id, Status: Pending, CreatedAt: at}
			plan.Highest = max(plan.Highest, numberOf(id))
		}
		goal.UpdatedAt = at
		event.applyTo(&goal)
		s.goals.Put(id, goal)
	case PlanImported:
		plan.Imported = true
	case LedgerRecovered:
		plan.Recoveries = append(slices.Clip(plan.Recoveries), Recovery{at, event})
	}
	s.plan.Put(plan)
}

// IDOf returns the goal that an event is about, or "".
func IDOf(event store.Event) string {
	if change, ok := event.(change); ok {
		return change.goalID()
	}
	return ""
}

func (e GoalAdded) goalID() string     { return e.ID }
func (e GoalStarted) goalID() string   { return e.ID }
func (e GoalBlocked) goalID() string   { return e.ID }
func (e GoalFailed) goalID() string    { return e.ID }
func (e GoalAbandoned) goalID() string { return e.ID }
func (e ChecksRan) goalID() string     { return e.ID }
func (e GoalReviewed) goalID() string  { return e.ID }
func (e GoalCompleted) goalID() string { return e.ID }
func (e GoalImported) goalID() string  { return e.ID }

func (e AmendmentRefused) goalID() string { return e.ID }

// involve notes a session's command on the goal. start says that it works on it.
func (g *Goal) involve(session string, start bool) {
	if session == "" {
		return
	}
	now := Involvement{session, start || g.InvolvementOf(session).Started, g.UpdatedAt}
	g.Sessions = slices.DeleteFunc(slices.Clone(g.Sessions), func(i Involvement) bool { return i.Session == session })
	g.Sessions = append(g.Sessions, now)
}

func (e GoalAdded) applyTo(g *Goal) {
	g.Title, g.Objective, g.Checks, g.ChecksHash = e.Title, e.Objective, e.Checks, e.ChecksHash
	g.Protect, g.Baseline, g.Sealed = e.Protect, e.Baseline, e.Sealed
	g.involve(e.Session, false)
}

func (e GoalAmended) amendmentOf(g *Goal) Amendment {
	return Amendment{
		At: g.UpdatedAt, Reason: e.Reason, OldChecks: g.Checks, NewChecks: e.Checks,
		Unprotected: missing(g.Protect, e.Protect), AfterFailure: g.HasFailed,
	}
}

func (e GoalAmended) applyTo(g *Goal) {
	g.Amendments = append(slices.Clip(g.Amendments), e.amendmentOf(g))
	e.GoalAdded.applyTo(g)
}

func (e AmendmentRefused) applyTo(g *Goal) {
	g.Refused = append(slices.Clip(g.Refused), GoalAmended(e).amendmentOf(g))
	g.involve(e.Session, false)
}

func (e GoalStarted) applyTo(g *Goal) {
	g.Status = InProgress
	g.Attempt++
	g.Reason, g.Blockers, g.Verdict, g.Evidence, g.ProofGap, g.AbandonedBy = "", nil, "", "", "", ""
	g.involve(e.Session, true)
}

func (e GoalBlocked) applyTo(g *Goal) {
	g.Status, g.Blockers = Blocked, append(slices.Clip(g.Blockers), e.Reason)
	g.involve(e.Session, false)
}

func (e GoalFailed) applyTo(g *Goal) {
	g.Status, g.Reason, g.HasFailed = Failed, e.Reason, true
	g.involve(e.Session, false)
}

func (e GoalAbandoned) applyTo(g *Goal) {
	g.Status, g.Reason, g.AbandonedBy = Abandoned, e.Reason, e.Session
	g.involve(e.Session, false)
}

func (e ChecksRan) applyTo(g *Goal) {
	g.LastRun, g.HasFailed = &e.Run, g.HasFailed || !e.Passed()
	g.involve(e.Session, g.Status != Complete) // to verify a goal is not to work on it
}

func (e GoalReviewed) applyTo(g *Goal) {
	g.involve(e.Session, true)
	g.Verdict, g.Blockers = e.Verdict, e.Blockers
	if len(e.Blockers) > 0 {
		g.Status = ReviewBlocked
	} else if g.Status == ReviewBlocked {
		g.Status = InProgress
	}
}

func (e GoalCompleted) applyTo(g *Goal) {
	g.Status, g.Evidence, g.ProofGap = Complete, e.Evidence, e.ProofGap
	g.involve(e.Session, true)
}

func (e GoalImported) applyTo(g *Goal) {
	g.Title, g.Objective, g.ChecksHash = e.Title, e.Objective, hashChecks(nil)
	g.Status, g.Attempt, g.Evidence, g.Imported = e.Status, e.Attempt, e.Evidence, true
	if e.Status == Blocked || e.Status == ReviewBlocked {
		g.Blockers = []string{e.Reason}
	} else {
		g.Reason = e.Reason
	}
}
