package goal

import (
	"slices"
	"time"

	"omx/runtimecore/store"
	"omx/runtimecore/table"
)

// State is all goals, by id.
type State struct {
	goals *table.Map[Goal]
	plan  table.Cell[plan]
}

type plan struct {
	Highest  int // the highest number in an id
	Imported bool
}

// The ledger's events.
type (
	// GoalAdded freezes a new goal's checks.
	GoalAdded struct {
		ID         string   `json:"id"`
		Title      string   `json:"title"`
		Objective  string   `json:"objective,omitzero"`
		Checks     []string `json:"checks"`
		ChecksHash string   `json:"checks_hash"`
	}
	// GoalAmended replaces what a goal asks for.
	GoalAmended struct {
		GoalAdded
		Reason string `json:"reason"`
	}
	// GoalStarted begins an attempt, and closes any blockers.
	GoalStarted struct {
		ID     string `json:"id"`
		Reason string `json:"reason,omitzero"`
	}
	// GoalBlocked opens a blocker.
	GoalBlocked GoalStarted
	// GoalFailed ends an attempt.
	GoalFailed GoalStarted
	// GoalAbandoned ends a goal for good.
	GoalAbandoned GoalStarted
	// ChecksRan records a run, whether it passed or not.
	ChecksRan struct {
		ID string `json:"id"`
		Run
	}
	// GoalReviewed records what a reviewer said. Blockers hold the goal back.
	GoalReviewed struct {
		ID       string   `json:"id"`
		Verdict  Verdict  `json:"verdict,omitzero"`
		Blockers []string `json:"blockers"`
	}
	// GoalCompleted follows a run that passed, or states a proof gap.
	GoalCompleted struct {
		ID       string `json:"id"`
		Evidence string `json:"evidence,omitzero"`
		ProofGap string `json:"proof_gap,omitzero"`
	}
	// GoalImported is a goal of upstream's plan, as it stood there.
	GoalImported struct {
		ID        string `json:"id"`
		Title     string `json:"title"`
		Objective string `json:"objective,omitzero"`
		Status    Status `json:"status"`
		Reason    string `json:"reason,omitzero"`
		Attempt   int    `json:"attempt"`
		Evidence  string `json:"evidence,omitzero"`
	}
	// PlanImported ends the import of upstream's plan.
	PlanImported struct {
		Source string `json:"source"`
	}
)

func machine() store.Machine[*State] {
	return store.Machine[*State]{
		Version: "goals/1",
		Events: store.Events{
			"GoalAdded":     GoalAdded{},
			"GoalAmended":   GoalAmended{},
			"GoalStarted":   GoalStarted{},
			"GoalBlocked":   GoalBlocked{},
			"GoalFailed":    GoalFailed{},
			"GoalAbandoned": GoalAbandoned{},
			"ChecksRan":     ChecksRan{},
			"GoalReviewed":  GoalReviewed{},
			"GoalCompleted": GoalCompleted{},
			"GoalImported":  GoalImported{},
			"PlanImported":  PlanImported{},
		},
		New: func(set *table.Set) *State {
			return &State{table.NewMap[Goal](set, "goals"), table.NewCell[plan](set, "plan")}
		},
		Apply: apply,
	}
}

// change is an event that changes one goal.
type change interface {
	goalID() string
	applyTo(g *Goal)
}

func apply(s *State, event store.Event, at time.Time) {
	plan := s.plan.Get()
	if change, ok := event.(change); ok {
		id := change.goalID()
		goal, found := s.goals.Get(id)
		if !found {
			goal = Goal{ID: id, Status: Pending, CreatedAt: at}
			plan.Highest = max(plan.Highest, numberOf(id))
		}
		goal.UpdatedAt = at
		change.applyTo(&goal)
		s.goals.Put(id, goal)
	} else if _, ok := event.(PlanImported); ok {
		plan.Imported = true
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

func (e GoalAdded) applyTo(g *Goal) {
	g.Title, g.Objective, g.Checks, g.ChecksHash = e.Title, e.Objective, e.Checks, e.ChecksHash
}

func (e GoalAmended) applyTo(g *Goal) {
	g.Amendments = append(slices.Clip(g.Amendments), Amendment{g.UpdatedAt, e.Reason, g.Checks, e.Checks})
	e.GoalAdded.applyTo(g)
}

func (GoalStarted) applyTo(g *Goal) {
	g.Status = InProgress
	g.Attempt++
	g.Reason, g.Blockers, g.Verdict, g.Evidence, g.ProofGap = "", nil, "", "", ""
}

func (e GoalBlocked) applyTo(g *Goal) {
	g.Status, g.Blockers = Blocked, append(slices.Clip(g.Blockers), e.Reason)
}

func (e GoalFailed) applyTo(g *Goal) { g.Status, g.Reason = Failed, e.Reason }

func (e GoalAbandoned) applyTo(g *Goal) { g.Status, g.Reason = Abandoned, e.Reason }

func (e ChecksRan) applyTo(g *Goal) { g.LastRun = &e.Run }

func (e GoalReviewed) applyTo(g *Goal) {
	g.Verdict, g.Blockers = e.Verdict, e.Blockers
	if len(e.Blockers) > 0 {
		g.Status = ReviewBlocked
	} else if g.Status == ReviewBlocked {
		g.Status = InProgress
	}
}

func (e GoalCompleted) applyTo(g *Goal) {
	g.Status, g.Evidence, g.ProofGap = Complete, e.Evidence, e.ProofGap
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
