// Package team is the pure state machine of one team: tasks, claims, workers and
// mail, on top of the runtime engine. Each function checks a transaction's state
// and emits events. None reads a clock, a file or a pane.
package team

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omx/runtimecore/engine"
	"omx/runtimecore/store"
	"omx/runtimecore/table"
)

// Leader is the leader's name as a sender or recipient.
const Leader = "leader-fixed"

// The size of a team, and of one text in bytes.
const (
	MaxWorkers = 20
	MaxTasks   = 1000
	MaxText    = 64 << 10
)

// Tx is a team's state at one moment, and the events emitted on top of it.
type Tx = store.Tx[*State]

// State is all that a team's events add up to.
type State struct {
	*engine.State
	tasks   *table.Map[Task]
	members *table.Map[Member]
	records *table.Map[jsontext.Value]
	facts   table.Cell[Facts]
}

// Limits bound how long a team tries.
type Limits struct {
	Attempts     int `json:"attempts"`      // lost claims, or failed checks and merges, after which a task fails
	Restarts     int `json:"restarts"`      // of one worker, without a completed task in between
	ClaimSeconds int `json:"claim_seconds"` // how long a claim lasts without a sign of life
}

// Claim returns how long a claim lasts.
func (l Limits) Claim() time.Duration { return time.Duration(l.ClaimSeconds) * time.Second }

// Facts are what holds for the team as a whole.
type Facts struct {
	Limits     Limits            `json:"limits"`
	Head       string            `json:"head"`        // the commit with all merged work; the team branch follows it
	HeadChecks int               `json:"head_checks"` // how many checks passed on Head
	Supervisor SupervisorStarted `json:"supervisor"`
	Nudging    NudgingSet        `json:"nudging"`
	Tried      bool              `json:"tried"`              // the checks have been tried in a worktree
	Warnings   []string          `json:"warnings,omitempty"` // from that trial
	TaskCount  int               `json:"tasks"`
	Serial     int               `json:"serial"` // of the last dispatch
	Closing    bool              `json:"closing"`
	ClosedAt   time.Time         `json:"closed_at"`
}

// Machine returns the state machine, for store.Open.
func Machine() store.Machine[*State] {
	return store.Machine[*State]{
		Version: engine.Version + "+team/3",
		Events: engine.Events().With(store.Events{
			"TeamCreated":       TeamCreated{},
			"SupervisorStarted": SupervisorStarted{},
			"TeamClosing":       TeamClosing{},
			"TeamClosed":        TeamClosed{},
			"TeamIntegrated":    TeamIntegrated{},
			"RecordWritten":     RecordWritten{},
			"Reported":          Reported{},
			"TaskCreated":       TaskCreated{},
			"TaskUpdated":       TaskUpdated{},
			"TaskClaimed":       TaskClaimed{},
			"ClaimPrepared":     ClaimPrepared{},
			"ClaimRenewed":      ClaimRenewed{},
			"ClaimEnded":        ClaimEnded{},
			"CheckFailed":       CheckFailed{},
			"TaskCompleted":     TaskCompleted{},
			"TaskFailed":        TaskFailed{},
			"WorkerLost":        WorkerLost{},
			"StopRequested":     StopRequested{},
			"WorkerNudged":      WorkerNudged{},
			"WorkOffered":       WorkOffered{},
			"WorkerAnswered":    WorkerAnswered{},
			"DeliveryHeld":      DeliveryHeld{},
			"MergeConflicted":   MergeConflicted{},
			"FolderVacated":     FolderVacated{},
			"WorkKept":          WorkKept{},
			"TaskRetried":       TaskRetried{},
			"WorkerAdded":       WorkerAdded{},
			"WorkerTroubled":    WorkerTroubled{},
			"RolloutFound":      RolloutFound{},
			"NudgingSet":        NudgingSet{},
			"TrialEnded":        TrialEnded{},
		}),
		New: func(set *table.Set) *State {
			return &State{
				State:   engine.NewState(set),
				tasks:   table.NewMap[Task](set, "tasks"),
				members: table.NewMap[Member](set, "members"),
				records: table.NewMap[jsontext.Value](set, "records"),
				facts:   table.NewCell[Facts](set, "facts"),
			}
		},
		Apply: apply,
	}
}

func apply(s *State, happened store.Event, at time.Time) {
	engine.Apply(s.State, happened, at)
	switch event := happened.(type) {
	case interface{ apply(*State, time.Time) }:
		event.apply(s, at)
	case engine.DispatchQueued:
		s.editFacts(func(f *Facts) { f.Serial++ })
	}
}

// Do emits the events of the engine's commands, and stops at the first refusal.
func Do(tx *Tx, commands ...engine.Command) error {
	for _, command := range commands {
		events, err := engine.Decide(tx.State.State, command, tx.Now)
		if err != nil {
			return err
		}
		if err := tx.Emit(events...); err != nil {
			return err
		}
	}
	return nil
}

// Facts returns what holds for the team as a whole.
func (s *State) Facts() Facts { return s.facts.Get() }

func (s *State) editFacts(edit func(*Facts)) {
	facts := s.facts.Get()
	edit(&facts)
	s.facts.Put(facts)
}

// Record returns the value that RecordWritten last gave a key, or nil.
func (s *State) Record(key string) jsontext.Value {
	value, _ := s.records.Get(key)
	return value
}

// WorkerName returns the name of the worker with an index from 0.
func WorkerName(index int) string { return fmt.Sprintf("worker-%d", index+1) }

// The events of the team as a whole.
type (
	// TeamCreated is the first event. Agents has one entry for each worker.
	TeamCreated struct {
		Agents []string `json:"agents"`
		Limits Limits   `json:"limits"`
		Base   string   `json:"base,omitempty"`
	}
	// SupervisorStarted says where the team's panes are.
	SupervisorStarted struct {
		PID    int    `json:"pid"`
		Socket string `json:"socket"`
	}
	// TeamClosing ends the handing out of tasks.
	TeamClosing struct{}
	// TeamClosed says that the team's panes are gone.
	TeamClosed struct{}
	// TeamIntegrated is history only: whether work is integrated is always asked of git.
	TeamIntegrated struct {
		Head string `json:"head"`
	}
	// TrialEnded says what was found by trying the checks before any work.
	TrialEnded struct {
		Warnings []string `json:"warnings,omitempty"`
	}
	// RecordWritten keeps a value on which no decision here depends.
	RecordWritten struct {
		Key   string         `json:"key"`
		Value jsontext.Value `json:"value"`
	}
	// Reported is an event on somebody's word. It changes nothing.
	Reported struct {
		Event Event `json:"event"`
	}
)

func (e TeamCreated) apply(s *State, _ time.Time) {
	s.facts.Put(Facts{Limits: e.Limits, Head: e.Base})
	for i, agent := range e.Agents {
		s.members.Put(sortKey(WorkerName(i)), Member{Name: WorkerName(i), Agent: agent})
	}
}

func (e SupervisorStarted) apply(s *State, _ time.Time) {
	s.editFacts(func(f *Facts) { f.Supervisor = e })
}

func (e TrialEnded) apply(s *State, _ time.Time) {
	s.editFacts(func(f *Facts) { f.Tried, f.Warnings = true, e.Warnings })
}

func (TeamClosing) apply(s *State, _ time.Time) { s.editFacts(func(f *Facts) { f.Closing = true }) }

func (TeamClosed) apply(s *State, at time.Time) { s.editFacts(func(f *Facts) { f.ClosedAt = at }) }

func (e RecordWritten) apply(s *State, _ time.Time) { s.records.Put(e.Key, e.Value) }

// sortKey makes names that end in a number sort as the numbers do.
func sortKey(name string) string { return fmt.Sprintf("%24s", name) }
