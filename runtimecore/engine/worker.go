package engine

import (
	"slices"
	"time"

	"omx/shared/fault"
)

// WorkerState is where a worker is in its life.
type WorkerState string

// The states of a worker. Next has the transitions.
const (
	Starting  WorkerState = "starting"
	Idle      WorkerState = "idle"
	Working   WorkerState = "working"
	Blocked   WorkerState = "blocked"   // it waits for someone, and says why
	Stalled   WorkerState = "stalled"   // it shows no sign of life
	Recovered WorkerState = "recovered" // it shows one again
	Stopped   WorkerState = "stopped"
)

// WorkerStates returns all the states.
func WorkerStates() []WorkerState {
	return []WorkerState{Starting, Idle, Working, Blocked, Stalled, Recovered, Stopped}
}

// Next returns the states that may follow w. An unknown worker has the state "",
// and like a stopped one it can only start.
func (w WorkerState) Next() []WorkerState {
	switch w {
	case Starting, Recovered:
		return []WorkerState{Idle, Working, Blocked, Stalled, Stopped}
	case Idle:
		return []WorkerState{Working, Blocked, Stalled, Stopped}
	case Working:
		return []WorkerState{Idle, Blocked, Stalled, Stopped}
	case Blocked:
		return []WorkerState{Idle, Working, Stalled, Stopped}
	case Stalled:
		return []WorkerState{Recovered, Stopped}
	default:
		return []WorkerState{Starting}
	}
}

// Worker is an agent that takes work.
type Worker struct {
	Name   string      `json:"worker"`
	State  WorkerState `json:"state"`
	Reason string      `json:"reason,omitzero"`
	Since  time.Time   `json:"since"`
	Starts int         `json:"starts"`
}

// Worker returns the worker with a name.
func (s *State) Worker(name string) (Worker, bool) { return s.workers.Get(name) }

// Workers returns all workers, stopped ones too, by name.
func (s *State) Workers() []Worker {
	var workers []Worker
	for _, worker := range s.workers.All() {
		workers = append(workers, worker)
	}
	return workers
}

// SetWorkerState moves a worker to one of the states that may follow its own.
type SetWorkerState struct {
	Worker string      `json:"worker"`
	State  WorkerState `json:"state"`
	Reason string      `json:"reason,omitzero"`
}

// WorkerStateChanged is the event of SetWorkerState, with the same fields.
type WorkerStateChanged SetWorkerState

func (c SetWorkerState) decide(s *State, _ time.Time) (event, error) {
	if err := checkID("worker", c.Worker); err != nil {
		return nil, err
	}
	if !slices.Contains(WorkerStates(), c.State) {
		return nil, fault.New(fault.InvalidInput, "state must be one of %v, not %.80q", WorkerStates(), c.State)
	}
	worker, found := s.workers.Get(c.Worker)
	switch next := worker.State.Next(); {
	case slices.Contains(next, c.State):
		return WorkerStateChanged(c), nil
	case !found:
		return nil, Refuse("there is no worker %q; its first state is %s", c.Worker, Starting)
	default:
		return nil, Refuse("worker %q is %s, and cannot become %s, only one of %v", c.Worker, worker.State, c.State, next)
	}
}

func (e WorkerStateChanged) apply(s *State, at time.Time) {
	worker, _ := s.workers.Get(e.Worker)
	if e.State == Starting {
		worker.Starts++
	}
	s.workers.Put(e.Worker, Worker{e.Worker, e.State, e.Reason, at, worker.Starts})
}
