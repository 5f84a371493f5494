package team

import (
	"fmt"
	"time"

	"omx/runtimecore/engine"
	"omx/shared/page"
)

// Claim is a worker's right to a task, until a time.
type Claim struct {
	Owner       string    `json:"owner"`
	Token       string    `json:"token"` // never the same twice; it tells claims apart, and is no secret
	LeasedUntil time.Time `json:"leased_until"`
	Since       time.Time `json:"since,omitzero"`
	Prepared    bool      `json:"prepared,omitzero"` // the owner's folder is ready for the task
}

// Refusal says why a claim, or a step under one, was not granted. It is an
// ordinary answer, not a fault.
type Refusal struct {
	Code         string   `json:"error"`
	Detail       string   `json:"detail,omitempty"`
	Dependencies []string `json:"dependencies,omitempty"`
	Conflicts    []string `json:"conflicts,omitempty"`
	LeftOut      []string `json:"left_out,omitempty"`
}

// Error implements error.
func (r *Refusal) Error() string { return r.Code + ": " + r.Detail }

func refuse(code, format string, args ...any) error {
	return &Refusal{Code: code, Detail: fmt.Sprintf(format, args...)}
}

// ClaimTask gives a worker a pending task. A version other than 0 must be the task's.
func ClaimTask(tx *Tx, id, worker string, version int) error {
	task, err := tx.State.Task(id)
	if err != nil {
		return refuse(string(CodeNoTask), "%v", err)
	}
	member, err := tx.State.Member(worker)
	if err != nil {
		return refuse(string(CodeNoWorker), "%v", err)
	}
	if version != 0 && version != task.Version && !task.Status.Ended() {
		return refuse("claim_conflict", "the task has version %d", task.Version)
	}
	if err := tx.State.mayClaim(task, member); err != nil {
		return err
	}
	token := fmt.Sprintf("claim-%s-%d", id, task.Version)
	return tx.Emit(TaskClaimed{id, Claim{Owner: worker, Token: token, LeasedUntil: tx.Now.Add(tx.State.Facts().Limits.Claim())}})
}

func (s *State) mayClaim(task Task, member Member) error {
	if task.Status.Ended() {
		return refuse("already_terminal", "the task is %s", task.Status)
	}
	if unmet := s.unmet(task); unmet != nil {
		return &Refusal{Code: "blocked_dependency", Dependencies: unmet}
	}
	switch {
	case task.Status == InProgress:
		return refuse("claim_conflict", "%s holds the task", task.Owner)
	case !s.isFor(task, member.Name):
		return refuse("claim_conflict", "the task is for %s", task.Assignee)
	case member.Task != "":
		return refuse("claim_conflict", "%s holds task %s, and has to end or release it first", member.Name, member.Task)
	case member.StopMessage != "" || s.Facts().Closing:
		return refuse("claim_conflict", "%s was asked to stop", member.Name)
	case s.stateOf(member.Name) == engine.Stopped:
		return refuse("claim_conflict", "%s has stopped", member.Name)
	}
	return nil
}

func (s *State) isFor(task Task, worker string) bool {
	if task.Assignee == "" || task.Assignee == worker {
		return true
	}
	assignee, _ := s.Member(task.Assignee)
	return s.retired(assignee)
}

// NextTask returns the id of the task that a worker holds, after claiming the
// first that it may if it holds none. The id is empty if there is nothing to do.
func NextTask(tx *Tx, worker string) (string, error) {
	member, err := tx.State.Member(worker)
	if err != nil {
		return "", err
	}
	if err := answerOffers(tx, member); err != nil || member.Task != "" {
		return member.Task, err
	}
	// A task whose files are still in its folder comes first.
	if own, err := tx.State.Task(member.Folder); err == nil && own.Status == Pending && tx.State.mayClaim(own, member) == nil {
		return own.ID, ClaimTask(tx, own.ID, worker, 0)
	}
	for _, task := range tx.State.tasks.All() {
		if task.Status == Pending && tx.State.mayClaim(task, member) == nil {
			return task.ID, ClaimTask(tx, task.ID, worker, 0)
		}
	}
	return "", nil
}

// Holding names a claim as its holder knows it.
type Holding struct {
	TaskID string
	Token  string
	Worker string // empty if the token alone is to count
}

// Held returns the task if the claim stands, and otherwise a *Refusal.
func Held(tx *Tx, h Holding) (Task, error) {
	task, err := tx.State.Task(h.TaskID)
	switch {
	case err != nil:
		return task, refuse(string(CodeNoTask), "%v", err)
	case task.Status.Ended():
		return task, refuse("already_terminal", "the task is %s", task.Status)
	case task.Status != InProgress:
		return task, refuse("invalid_transition", "the task is %s: claim it first", task.Status)
	case task.Claim.Token != h.Token, h.Worker != "" && h.Worker != task.Claim.Owner:
		return task, refuse("claim_conflict", "the task is held under another claim, by %s", task.Claim.Owner)
	case !tx.Now.Before(task.Claim.LeasedUntil):
		return task, refuse("lease_expired", "the claim has run out")
	}
	return task, nil
}

// Release puts a task back in the queue at its holder's wish.
func Release(tx *Tx, h Holding) error {
	if _, err := Held(tx, h); err != nil {
		return err
	}
	return tx.Emit(ClaimEnded{ID: h.TaskID, Reason: "released"})
}

// Fail ends a task on its holder's word.
func Fail(tx *Tx, h Holding, outcome Outcome) error {
	task, err := Held(tx, h)
	if err != nil {
		return err
	}
	return fail(tx, task, outcome)
}

// KeepClaim renews a worker's claim, if it has shown life since the claim was last
// renewed, and otherwise takes it away once it has run out.
func KeepClaim(tx *Tx, id string, lastSeen time.Time) error {
	task, err := tx.State.Task(id)
	if err != nil || task.Status != InProgress {
		return err
	}
	term := tx.State.Facts().Limits.Claim()
	if until := lastSeen.Add(term); until.After(task.Claim.LeasedUntil.Add(term/4)) && until.After(tx.Now) {
		return tx.Emit(ClaimRenewed{id, until})
	}
	if tx.Now.Before(task.Claim.LeasedUntil) {
		return nil
	}
	return loseClaim(tx, task, task.Claim.Owner+" let its claim run out")
}

func loseClaim(tx *Tx, task Task, reason string) error {
	if task.LostClaims+1 >= tx.State.Facts().Limits.Attempts {
		return fail(tx, task, Outcome{Error: fmt.Sprintf("given up after %d attempts: %s", task.LostClaims+1, reason)})
	}
	return tx.Emit(ClaimEnded{ID: task.ID, Reason: reason, Lost: true})
}

// The events of a claim.
type (
	// TaskClaimed puts a task in progress.
	TaskClaimed struct {
		ID    string `json:"id"`
		Claim Claim  `json:"claim"`
	}
	// ClaimPrepared says that the holder's folder has the task's earlier work, or else the team's.
	ClaimPrepared struct {
		ID string `json:"id"`
	}
	// FolderVacated says that what a worker's folder had of its last task is kept elsewhere.
	FolderVacated struct {
		Worker string `json:"worker"`
	}
	// ClaimRenewed gives a claim a later end.
	ClaimRenewed struct {
		ID    string    `json:"id"`
		Until time.Time `json:"until"`
	}
	// ClaimEnded puts a task back in the queue.
	ClaimEnded struct {
		ID     string `json:"id"`
		Reason string `json:"reason"`
		Lost   bool   `json:"lost,omitzero"` // it counts against the task's attempts
	}
)

func (e TaskClaimed) apply(s *State, at time.Time) {
	e.Claim.Since = at
	s.editTask(e.ID, func(t *Task) {
		t.Status, t.Owner, t.Claim = InProgress, e.Claim.Owner, e.Claim
		t.Version++
	})
	s.editMember(e.Claim.Owner, func(m *Member) { m.Task, m.Nudges, m.Offers = e.ID, 0, 0 })
}

func (e FolderVacated) apply(s *State, _ time.Time) {
	member, _ := s.Member(e.Worker)
	if former, err := s.Task(member.Folder); err == nil && former.Folder == e.Worker {
		s.editTask(former.ID, func(t *Task) { t.Folder = "" })
	}
}

func (e ClaimPrepared) apply(s *State, at time.Time) {
	task, _ := s.Task(e.ID)
	member, _ := s.Member(task.Claim.Owner)
	FolderVacated{member.Name}.apply(s, at)
	s.editMember(member.Name, func(m *Member) { m.Folder = e.ID })
	s.editTask(e.ID, func(t *Task) { t.Claim.Prepared, t.Folder = true, member.Name })
}

func (e ClaimRenewed) apply(s *State, _ time.Time) {
	s.editTask(e.ID, func(t *Task) { t.Claim.LeasedUntil = e.Until })
}

func (e ClaimEnded) apply(s *State, _ time.Time) {
	s.leaveClaim(e.ID, Pending)
	s.editTask(e.ID, func(t *Task) {
		t.Owner, t.Resumed = t.Assignee, resumedAfter(e.Reason)
		if e.Lost {
			t.LostClaims++
		}
	})
}

func resumedAfter(reason string) string {
	return "An earlier attempt ended (" + page.Line(reason, 400) + "). Whatever it had done is in your folder: look at that first, and carry on from it."
}

func (s *State) leaveClaim(id string, next Status) {
	s.editTask(id, func(t *Task) {
		s.editMember(t.Claim.Owner, func(m *Member) { m.Task = "" })
		t.Status, t.Claim = next, Claim{}
		t.Version++
	})
}
