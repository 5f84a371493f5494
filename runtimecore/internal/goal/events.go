package goal

import (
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
	Highest    int // the highest number in an id
	Imported   bool
	Recoveries []Recovery
}

// Recovery is one time that the ledger was restored from its seal.
type Recovery struct {
	At time.Time
	LedgerRecovered
}

// Recoveries returns them in their order.
func (s *State) Recoveries() []Recovery { return s.plan.Get().Recoveries }

// The ledger's events. Session is the Codex session that ran the command, or empty for a person.
type (
	// GoalAdded freezes a new goal's checks.
	GoalAdded struct {
		ID         string   `json:"id"`
		Title      string   `json:"title"`
		Objective  string   `json:"objective,omitzero"`
		Checks     []string `json:"checks"`
		ChecksHash string   `json:"checks_hash"`
		Protect    []string `json:"protect,omitempty"`
		Baseline   string   `json:"baseline,omitzero"`
		Sealed     bool     `json:"sealed,omitzero"`
		Session    string   `json:"session,omitzero"`
	}
	// GoalAmended replaces what a goal asks for.
	GoalAmended struct {
		GoalAdded
		Reason string `json:"reason"`
	}
	// AmendmentRefused is what an agent wanted a sealed goal to ask for.
	AmendmentRefused GoalAmended
	// GoalStarted begins an attempt, and closes any blockers.
	GoalStarted struct {
		ID      string `json:"id"`
		Reason  string `json:"reason,omitzero"`
		Session string `json:"session,omitzero"`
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
		Session string `json:"session,omitzero"`
	}
	// GoalReviewed records what a reviewer said. Blockers hold the goal back.
	GoalReviewed struct {
		ID       string   `json:"id"`
		Verdict  Verdict  `json:"verdict,omitzero"`
		Blockers []string `json:"blockers"`
		Session  string   `json:"session,omitzero"`
	}
	// GoalCompleted follows a run that passed, or states a proof gap.
	GoalCompleted struct {
		ID       string `json:"id"`
		Evidence string `json:"evidence,omitzero"`
		ProofGap string `json:"proof_gap,omitzero"`
		Session  string `json:"session,omitzero"`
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
	// LedgerRecovered follows the records that were restored from the seal.
	LedgerRecovered struct {
		Cause   string `json:"cause"`
		Session string `json:"session,omitzero"`
	}
)

func machine() store.Machine[*State] {
	return store.Machine[*State]{
		Version: "goals/2",
		Events: store.Events{
			"GoalAdded":        GoalAdded{},
			"GoalAmended":      GoalAmended{},
			"GoalStarted":      GoalStarted{},
			"GoalBlocked":      GoalBlocked{},
			"GoalFailed":       GoalFailed{},
			"GoalAbandoned":    GoalAbandoned{},
			"ChecksRan":        ChecksRan{},
			"GoalReviewed":     GoalReviewed{},
			"GoalCompleted":    GoalCompleted{},
			"GoalImported":     GoalImported{},
			"PlanImported":     PlanImported{},
			"AmendmentRefused": AmendmentRefused{},
			"LedgerRecovered":  LedgerRecovered{},
		},
		New: func(set *table.Set) *State {
			return &State{table.NewMap[Goal](set, "goals"), table.NewCell[plan](set, "plan")}
		},
		Apply: apply,
	}
}
