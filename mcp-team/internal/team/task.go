package team

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"omx/shared/fault"
)

// Status is how far a task has come.
type Status string

// A task goes from pending to in progress and back, and ends once.
const (
	Pending    Status = "pending"
	InProgress Status = "in_progress"
	Completed  Status = "completed"
	Failed     Status = "failed"
)

// Ended reports whether a task with this status can no longer change.
func (s Status) Ended() bool { return s == Completed || s == Failed }

// The codes of a name that the team does not have.
const (
	CodeNoTask   fault.Code = "task_not_found"
	CodeNoWorker fault.Code = "worker_not_found"
)

// Plan is what a task asks for.
type Plan struct {
	Subject      string   `json:"subject"`
	Description  string   `json:"description"`
	Assignee     string   `json:"assignee,omitempty"` // the only worker that may claim it, while that one lasts
	BlockedBy    []string `json:"blocked_by,omitempty"`
	Check        string   `json:"check,omitempty"`
	NeedsChanges bool     `json:"requires_code_change,omitzero"`
}

// Task is a plan and what became of it.
type Task struct {
	ID string `json:"id"`
	Plan
	Status       Status `json:"status"`
	Version      int    `json:"version"`
	Owner        string `json:"owner,omitempty"`
	Claim        Claim  `json:"claim,omitzero"`
	LostClaims   int    `json:"lost_claims,omitzero"`
	FailedChecks int    `json:"failed_checks,omitzero"`
	FailedMerges int    `json:"failed_merges,omitzero"`
	// ConflictWith is the team's head at its latest conflict.
	ConflictWith string `json:"conflict_with,omitempty"`
	// Folder is the worker whose folder has the files of its latest attempt.
	Folder string `json:"folder,omitempty"`
	// Resumed tells its worker of an earlier attempt.
	Resumed     string    `json:"resumed,omitempty"`
	CreatedAt   time.Time `json:"created_at"`
	CompletedAt time.Time `json:"completed_at,omitzero"`
	Outcome
}

// Outcome is how a task ended.
type Outcome struct {
	Result    string   `json:"result,omitempty"`
	Error     string   `json:"error,omitempty"`
	Cancelled bool     `json:"cancelled,omitzero"`
	Conflicts []string `json:"conflicts,omitempty"` // the files that keep Commit off the team branch
	Work
}

// Work says where a task's files are.
type Work struct {
	Commit  string   `json:"commit,omitempty"`   // if it changed files
	Branch  string   `json:"branch,omitempty"`   // holds Commit while the team branch does not
	LeftOut []string `json:"left_out,omitempty"` // what the worker made and Commit lacks
	Saved   string   `json:"saved,omitempty"`    // the folder with copies of that
	// InSubmodule are the files that it changed in a submodule, up to MaxInSubmodule.
	InSubmodule []string `json:"in_submodule,omitempty"`
}

// MaxInSubmodule is the length at which Work.InSubmodule is cut.
const MaxInSubmodule = 200

// Task returns the task with an id.
func (s *State) Task(id string) (Task, error) {
	task, found := s.tasks.Get(sortKey(id))
	if !found || task.ID != id {
		return task, fault.New(CodeNoTask, "there is no task %.40q; the ids go from 1 to %d", id, s.Facts().TaskCount)
	}
	return task, nil
}

// Tasks returns all tasks, oldest first.
func (s *State) Tasks() []Task {
	var tasks []Task
	for _, task := range s.tasks.All() {
		tasks = append(tasks, task)
	}
	return tasks
}

func (s *State) editTask(id string, edit func(*Task)) {
	task, _ := s.Task(id)
	edit(&task)
	s.tasks.Put(sortKey(id), task)
}

// Create begins a team. The plans get the ids 1, 2 and so on.
func Create(tx *Tx, created TeamCreated, plans []Plan) error {
	if len(created.Agents) == 0 || len(created.Agents) > MaxWorkers {
		return fault.New(fault.InvalidInput, "a team has 1 to %d workers, not %d", MaxWorkers, len(created.Agents))
	}
	if len(plans) == 0 {
		return fault.New(fault.InvalidInput, "a team needs at least one task")
	}
	if err := tx.Emit(created); err != nil {
		return err
	}
	_, err := AddTasks(tx, plans...)
	return err
}

// AddTasks adds tasks, which may depend on each other, and returns the last one's id.
func AddTasks(tx *Tx, plans ...Plan) (id string, err error) {
	facts := tx.State.Facts()
	if facts.Closing {
		return "", fault.New(fault.NotAllowed, "the team is being cleaned up, and takes no more tasks")
	}
	if facts.TaskCount+len(plans) > MaxTasks {
		return "", fault.New(fault.TooLarge, "a team has at most %d tasks", MaxTasks)
	}
	var ids []string
	for i, plan := range plans {
		id = strconv.Itoa(facts.TaskCount + i + 1)
		ids = append(ids, id)
		if err := tx.Emit(TaskCreated{id, plan}); err != nil {
			return "", err
		}
	}
	return id, checkPlans(tx, ids...)
}

// UpdateTask gives a task that has not ended another plan.
func UpdateTask(tx *Tx, id string, plan Plan) error {
	task, err := tx.State.Task(id)
	switch {
	case err != nil:
		return err
	case task.Status.Ended():
		return fault.New(fault.InvalidInput, "task %s is %s, and can no longer change; create another", id, task.Status)
	case task.Status == InProgress && !slices.Equal(plan.BlockedBy, task.BlockedBy):
		return fault.New(fault.InvalidInput, "task %s is in progress, so its blocked_by can no longer change", id)
	}
	if err := tx.Emit(TaskUpdated{id, plan}); err != nil {
		return err
	}
	return checkPlans(tx, id)
}

// checkPlans refuses the transaction if one of these tasks could never be done.
func checkPlans(tx *Tx, ids ...string) error {
	sound := make(map[string]bool) // false while a task's prerequisites are being visited
	var visit func(id string) error
	visit = func(id string) error {
		if done, seen := sound[id]; done {
			return nil
		} else if seen {
			return fault.New(fault.InvalidInput, "task %s would wait for itself: blocked_by has a cycle", id)
		}
		task, err := tx.State.Task(id)
		if err != nil {
			return fault.New(fault.InvalidInput, "blocked_by: %w", err)
		}
		if err := task.check(tx.State); err != nil {
			return fmt.Errorf("task %s: %w", id, err)
		}
		sound[id] = false
		for _, prerequisite := range task.BlockedBy {
			if err := visit(prerequisite); err != nil {
				return err
			}
		}
		sound[id] = true
		return nil
	}
	for _, id := range ids {
		if err := visit(id); err != nil {
			return err
		}
	}
	return failDependents(tx)
}

func (p Plan) check(s *State) error {
	if p.Assignee != "" {
		if _, err := s.Member(p.Assignee); err != nil {
			return err
		}
	}
	return cmp.Or(CheckCommand("check", p.Check), checkText("subject", p.Subject), checkText("description", p.Description))
}

// CheckCommand refuses what cannot be given to a shell.
func CheckCommand(field, script string) error {
	if len(script) > MaxText || strings.ContainsRune(script, 0) {
		return fault.New(fault.InvalidInput, "%s must be a shell command of at most %d bytes", field, MaxText)
	}
	return nil
}

func checkText(field, text string) error {
	if strings.TrimSpace(text) == "" {
		return fault.New(fault.InvalidInput, "%s is missing or empty", field)
	}
	if len(text) > MaxText {
		return fault.New(fault.TooLarge, "%s has %d bytes, and the limit is %d; put the text in a file", field, len(text), MaxText)
	}
	return nil
}

// unmet returns the prerequisites of a task that are not completed.
func (s *State) unmet(task Task) []string {
	var unmet []string
	for _, id := range task.BlockedBy {
		if prerequisite, _ := s.Task(id); prerequisite.Status != Completed {
			unmet = append(unmet, id)
		}
	}
	return unmet
}

// fail ends a task, and with it all that wait for it.
func fail(tx *Tx, task Task, outcome Outcome) error {
	if err := tx.Emit(TaskFailed{task.ID, task.Claim.Owner, outcome}); err != nil {
		return err
	}
	return failDependents(tx)
}

// waitedInVain starts the error of a task that failed only because a prerequisite did.
const waitedInVain = "it waited for task "

func failDependents(tx *Tx) error {
	var failed []string
	waiting := make(map[string][]string)
	for _, task := range tx.State.Tasks() {
		if task.Status == Failed {
			failed = append(failed, task.ID)
		}
		for _, id := range task.BlockedBy {
			waiting[id] = append(waiting[id], task.ID)
		}
	}
	for i := 0; i < len(failed); i++ {
		for _, id := range waiting[failed[i]] {
			if task, _ := tx.State.Task(id); task.Status != Pending {
				continue
			}
			if err := tx.Emit(TaskFailed{ID: id, Outcome: Outcome{Error: waitedInVain + failed[i] + ", which failed"}}); err != nil {
				return err
			}
			failed = append(failed, id)
		}
	}
	return nil
}

// failAll ends every task that is still open.
func failAll(tx *Tx, reason string) error {
	for _, task := range tx.State.Tasks() {
		if task.Status.Ended() {
			continue
		}
		if err := tx.Emit(TaskFailed{task.ID, task.Claim.Owner, Outcome{Error: reason}}); err != nil {
			return err
		}
	}
	return nil
}

// The events of a task's plan and of its end.
type (
	// TaskCreated adds a pending task.
	TaskCreated struct {
		ID   string `json:"id"`
		Plan Plan   `json:"plan"`
	}
	// TaskUpdated replaces a task's plan.
	TaskUpdated TaskCreated
	// TaskCompleted ends a task, and in the same step moves the team's head.
	TaskCompleted struct {
		ID      string  `json:"id"`
		Worker  string  `json:"worker"`
		Outcome Outcome `json:"outcome"`
		Head    string  `json:"head,omitempty"`
		Checks  int     `json:"checks,omitzero"` // how many passed on Head
	}
	// TaskFailed ends a task.
	TaskFailed struct {
		ID      string  `json:"id"`
		Worker  string  `json:"worker,omitempty"`
		Outcome Outcome `json:"outcome"`
	}
)

func (e TaskCreated) apply(s *State, at time.Time) {
	s.tasks.Put(sortKey(e.ID), Task{ID: e.ID, Plan: e.Plan, Status: Pending, Version: 1, Owner: e.Plan.Assignee, CreatedAt: at})
	s.editFacts(func(f *Facts) { f.TaskCount++ })
}

func (e TaskUpdated) apply(s *State, _ time.Time) {
	s.editTask(e.ID, func(t *Task) { t.Plan, t.Version = e.Plan, t.Version+1 })
}

func (e TaskCompleted) apply(s *State, at time.Time) {
	s.leaveClaim(e.ID, Completed)
	s.editTask(e.ID, func(t *Task) { t.Outcome, t.CompletedAt, t.Resumed = e.Outcome, at, "" })
	s.editMember(e.Worker, func(m *Member) { m.Losses = 0 })
	s.editFacts(func(f *Facts) {
		if e.Head != "" {
			f.Head, f.HeadChecks = e.Head, e.Checks
		}
	})
}

func (e TaskFailed) apply(s *State, at time.Time) {
	s.leaveClaim(e.ID, Failed)
	s.editTask(e.ID, func(t *Task) {
		if e.Outcome.Commit == "" { // what was kept before stays known
			e.Outcome.Work, e.Outcome.Conflicts = t.Work, t.Conflicts
		}
		t.Outcome, t.CompletedAt, t.Resumed = e.Outcome, at, ""
	})
}
