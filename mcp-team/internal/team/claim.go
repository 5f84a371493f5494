package team

import (
	"fmt"
	"strings"
	"time"

	"omx/runtimecore/engine"
)

// Claim is a worker's right to a task, until a time.
type Claim struct {
	Owner       string    `json:"owner"`
	Token       string    `json:"token"` // never the same twice; it tells claims apart, and is no secret
	LeasedUntil time.Time `json:"leased_until"`
	Prepared    bool      `json:"prepared,omitzero"` // the owner's worktree has the team's work
}

// Refusal says why a claim, or a step under one, was not granted. It is an
// ordinary answer, not a fault.
type Refusal struct {
	Code         string   `json:"error"`
	Detail       string   `json:"detail,omitempty"`
	Dependencies []string `json:"dependencies,omitempty"`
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

// Evidence is what the supervisor found when a worker called its task complete.
type Evidence struct {
	CheckPassed bool
	CheckOutput string
	InGit       bool
	Commit      string   // empty if no file changed
	Head        string   // the team's head with Commit merged
	Conflicts   []string // what prevented that merge
	Branch      string   // where Commit is kept then
}

// Complete ends a task as the evidence allows. It returns a Refusal as a value
// when the attempt itself has to be recorded.
func Complete(tx *Tx, h Holding, result string, evidence Evidence) (*Refusal, error) {
	task, err := Held(tx, h)
	if err != nil {
		return nil, err
	}
	outcome := Outcome{Result: result, Commit: evidence.Commit}
	switch {
	case task.Check != "" && !evidence.CheckPassed:
		return failCheck(tx, task, evidence.CheckOutput)
	case task.NeedsChanges && evidence.InGit && evidence.Commit == "":
		return nil, refuse("no_changes", "the task requires a code change, and no file has changed")
	case len(evidence.Conflicts) > 0:
		outcome.Conflicts, outcome.Branch = evidence.Conflicts, evidence.Branch
		outcome.Error = fmt.Sprintf("its work conflicts with the team branch in %s, and is kept on the branch %s",
			strings.Join(evidence.Conflicts, ", "), evidence.Branch)
		return &Refusal{Code: "merge_conflict", Detail: "the task has failed: " + outcome.Error}, fail(tx, task, outcome)
	}
	return nil, tx.Emit(TaskCompleted{task.ID, task.Claim.Owner, outcome, evidence.Head})
}

func failCheck(tx *Tx, task Task, output string) (*Refusal, error) {
	if err := tx.Emit(CheckFailed{task.ID, task.Claim.Owner}); err != nil {
		return nil, err
	}
	if task.FailedChecks+1 < tx.State.Facts().Limits.Attempts {
		return &Refusal{Code: "check_failed", Detail: "the task is still yours: mend the cause, and report it again. " + output}, nil
	}
	reason := fmt.Sprintf("its check failed %d times. %s", task.FailedChecks+1, output)
	return &Refusal{Code: "check_failed", Detail: "the task has failed: " + reason}, fail(tx, task, Outcome{Error: reason})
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
	// ClaimPrepared says that the holder's worktree is at the team's head.
	ClaimPrepared struct {
		ID string `json:"id"`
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
	// CheckFailed counts against the task's attempts too.
	CheckFailed struct {
		ID     string `json:"id"`
		Worker string `json:"worker"`
	}
)

func (e TaskClaimed) apply(s *State, _ time.Time) {
	s.editTask(e.ID, func(t *Task) {
		t.Status, t.Owner, t.Claim = InProgress, e.Claim.Owner, e.Claim
		t.Version++
	})
	s.editMember(e.Claim.Owner, func(m *Member) { m.Task, m.Nudges, m.Offers = e.ID, 0, 0 })
}

func (e ClaimPrepared) apply(s *State, _ time.Time) {
	s.editTask(e.ID, func(t *Task) { t.Claim.Prepared = true })
}

func (e ClaimRenewed) apply(s *State, _ time.Time) {
	s.editTask(e.ID, func(t *Task) { t.Claim.LeasedUntil = e.Until })
}

func (e ClaimEnded) apply(s *State, _ time.Time) {
	s.leaveClaim(e.ID, Pending)
	s.editTask(e.ID, func(t *Task) {
		if t.Owner = t.Assignee; e.Lost {
			t.LostClaims++
		}
	})
}

func (e CheckFailed) apply(s *State, _ time.Time) {
	s.editTask(e.ID, func(t *Task) { t.FailedChecks++ })
}

func (s *State) leaveClaim(id string, next Status) {
	s.editTask(id, func(t *Task) {
		s.editMember(t.Claim.Owner, func(m *Member) { m.Task = "" })
		t.Status, t.Claim = next, Claim{}
		t.Version++
	})
}
