package team

import (
	"cmp"
	"slices"
	"time"

	"omx/runtimecore/engine"
	"omx/shared/fault"
)

// Member is what the team knows of a worker, beside its state in the engine.
type Member struct {
	Name        string    `json:"name"`
	Agent       string    `json:"agent"`
	Task        string    `json:"task"`              // the one that it holds
	Command     []string  `json:"command,omitempty"` // of a worker that was added later
	Folder      string    `json:"folder"`            // the task whose files its folder has
	Trouble     Trouble   `json:"trouble"`
	Rollouts    []string  `json:"rollouts,omitempty"` // the paths of its Codex sessions' logs
	Losses      int       `json:"losses"`             // how often it died since it last completed a task
	Offers      int       `json:"offers"`             // notices of work since it last asked for some
	Nudges      int       `json:"nudges"`             // during its task
	NudgedAt    time.Time `json:"nudged_at"`          // the last of them
	StopMessage string    `json:"stop_message"`       // the id of the request to stop
	Held        string    `json:"held"`               // why its pane has not taken a notice
}

// Member returns the worker with a name.
func (s *State) Member(name string) (Member, error) {
	member, found := s.members.Get(sortKey(name))
	if !found || member.Name != name {
		return member, fault.New(CodeNoWorker, "there is no worker %.80q; they are called worker-1, worker-2 and so on, and the leader %s", name, Leader)
	}
	return member, nil
}

// Members returns all workers, in order.
func (s *State) Members() []Member {
	var members []Member
	for _, member := range s.members.All() {
		members = append(members, member)
	}
	return members
}

func (s *State) editMember(name string, edit func(*Member)) {
	if member, err := s.Member(name); err == nil {
		edit(&member)
		s.members.Put(sortKey(name), member)
	}
}

func (s *State) stateOf(name string) engine.WorkerState {
	worker, _ := s.Worker(name)
	return worker.State
}

// retired reports whether a worker will never take another task.
func (s *State) retired(m Member) bool {
	return m.StopMessage != "" || m.Losses > s.Facts().Limits.Restarts
}

// Observe records the state that a worker's pane shows, if that is news.
func Observe(tx *Tx, worker string, state engine.WorkerState, reason string) error {
	shown := engine.SetWorkerState{Worker: worker, State: state, Reason: reason}
	switch current, _ := tx.State.Worker(worker); {
	case state == engine.Blocked && current.State == state && current.Reason != reason: // the next question
		return Do(tx, engine.SetWorkerState{Worker: worker, State: engine.Working}, shown)
	case state == engine.Starting || !slices.Contains(current.State.Next(), state):
		return nil
	}
	return Do(tx, shown)
}

// Lose records that a worker's program has ended or could not start. Its task goes
// back to the queue, and with the last worker all tasks fail.
func Lose(tx *Tx, worker, reason string) error {
	task, err := stop(tx, worker, reason)
	if err == nil {
		err = tx.Emit(WorkerLost{worker})
	}
	if err == nil && task.Status == InProgress {
		err = loseClaim(tx, task, worker+" stopped: "+reason)
	}
	if err != nil {
		return err
	}
	return FailIfDeserted(tx, "the last was "+worker+": "+reason)
}

// Interrupt is Lose for a worker that ended together with the team's tmux server, as in
// a reboot. It counts against neither the task's attempts nor the worker's restarts.
func Interrupt(tx *Tx, worker string) error {
	const reason = "the machine or tmux was restarted"
	task, err := stop(tx, worker, reason)
	if err == nil {
		err = tx.Emit(WorkerAnswered{worker})
	}
	if err != nil || task.Status != InProgress {
		return err
	}
	return tx.Emit(ClaimEnded{ID: task.ID, Reason: reason})
}

// stop records a worker as stopped, and returns the task that it holds, if any.
func stop(tx *Tx, worker, reason string) (Task, error) {
	member, err := tx.State.Member(worker)
	if state := tx.State.stateOf(worker); err == nil && (state == "" || state == engine.Stopped) {
		err = Do(tx, engine.SetWorkerState{Worker: worker, State: engine.Starting})
	}
	if err == nil {
		err = Do(tx, engine.SetWorkerState{Worker: worker, State: engine.Stopped, Reason: reason})
	}
	if err == nil {
		err = Settle(tx, worker, tx.State.openDispatches(worker), false, "the worker stopped")
	}
	if err == nil {
		err = cmp.Or(Hold(tx, worker, ""), Diagnose(tx, worker, Trouble{}))
	}
	task, _ := tx.State.Task(member.Task)
	return task, err
}

// FailIfDeserted fails the open tasks if no worker will ever work on one.
func FailIfDeserted(tx *Tx, cause string) error {
	for _, member := range tx.State.Members() {
		if member.Task != "" || !tx.State.retired(member) {
			return nil
		}
	}
	if tx.State.Facts().Closing {
		return nil
	}
	return failAll(tx, "no worker is left; "+cause)
}

// RequestStop asks a worker to stop, once. It gets no more tasks.
func RequestStop(tx *Tx, worker, from string) error {
	member, err := tx.State.Member(worker)
	if err != nil || member.StopMessage != "" {
		return err
	}
	id, err := Send(tx, from, worker, "Stop now: acknowledge this message, start nothing new, and end your turn.")
	if err != nil {
		return err
	}
	return tx.Emit(StopRequested{worker, id})
}

// BeginClose asks every running worker to stop.
func BeginClose(tx *Tx) error {
	if tx.State.Facts().Closing {
		return nil
	}
	for _, member := range tx.State.Members() {
		if state := tx.State.stateOf(member.Name); state == "" || state == engine.Stopped {
			continue
		}
		if err := RequestStop(tx, member.Name, Leader); err != nil {
			return err
		}
	}
	return tx.Emit(TeamClosing{})
}

// Close records that the team's panes are gone.
func Close(tx *Tx) error {
	if !tx.State.Facts().ClosedAt.IsZero() {
		return nil
	}
	for _, member := range tx.State.Members() {
		if err := Observe(tx, member.Name, engine.Stopped, "cleaned up"); err != nil {
			return err
		}
	}
	if err := failAll(tx, "the team was cleaned up before the task was done"); err != nil {
		return err
	}
	if lease := tx.State.Lease(); lease.Owner != "" {
		if err := Do(tx, engine.ReleaseAuthority{Owner: lease.Owner, LeaseID: lease.LeaseID}); err != nil {
			return err
		}
	}
	return tx.Emit(TeamClosed{})
}

// AddWorker adds a worker that runs a command, and returns its name.
func AddWorker(tx *Tx, agent string, command []string) (string, error) {
	count := len(tx.State.Members())
	switch {
	case tx.State.Facts().Closing:
		return "", fault.New(fault.NotAllowed, "the team is being cleaned up, and takes no more workers")
	case count >= MaxWorkers:
		return "", fault.New(fault.TooLarge, "a team has at most %d workers", MaxWorkers)
	}
	return WorkerName(count), tx.Emit(WorkerAdded{WorkerName(count), agent, command})
}

// The events of a worker.
type (
	// WorkerLost counts against a worker's restarts.
	WorkerLost struct {
		Worker string `json:"worker"`
	}
	// StopRequested names the message that asks a worker to stop.
	StopRequested struct {
		Worker    string `json:"worker"`
		MessageID string `json:"message_id"`
	}
	// WorkerAdded adds a worker to a team that runs.
	WorkerAdded struct {
		Worker  string   `json:"worker"`
		Agent   string   `json:"agent"`
		Command []string `json:"command"`
	}
	// RolloutFound names a log that a worker's Codex writes.
	RolloutFound struct {
		Worker string `json:"worker"`
		Path   string `json:"path"`
	}
)

func (e WorkerAdded) apply(s *State, _ time.Time) {
	s.members.Put(sortKey(e.Worker), Member{Name: e.Worker, Agent: e.Agent, Command: e.Command})
}

func (e RolloutFound) apply(s *State, _ time.Time) {
	s.editMember(e.Worker, func(m *Member) { m.Rollouts = append(slices.Clip(m.Rollouts), e.Path) })
}

func (e WorkerLost) apply(s *State, _ time.Time) {
	s.editMember(e.Worker, func(m *Member) { m.Losses, m.Offers, m.Held = m.Losses+1, 0, "" })
}

func (e StopRequested) apply(s *State, _ time.Time) {
	s.editMember(e.Worker, func(m *Member) { m.StopMessage = e.MessageID })
}
