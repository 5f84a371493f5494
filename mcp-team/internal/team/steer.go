package team

import (
	"slices"
	"strings"
	"time"

	"omx/shared/fault"
)

// Cancel fails a task that has not ended, and with it all that wait for it. Its
// worker is told, and its files are kept. It returns the ids of all these tasks.
func Cancel(tx *Tx, id string) ([]string, error) {
	task, err := tx.State.Task(id)
	if err != nil {
		return nil, err
	}
	if task.Status.Ended() {
		return nil, fault.New(fault.InvalidInput, "task %s is %s already, so there is nothing to cancel", id, task.Status)
	}
	if task.Status == InProgress {
		if _, err := Send(tx, Leader, task.Claim.Owner, "Task "+id+" is cancelled. Stop working on it, and do not report it."); err != nil {
			return nil, err
		}
	}
	before := len(tx.Emitted())
	err = fail(tx, task, Outcome{Error: "it was cancelled", Cancelled: true})
	var ids []string
	for _, entry := range tx.Emitted()[before:] {
		if failed, ok := entry.Event.(TaskFailed); ok {
			ids = append(ids, failed.ID)
		}
	}
	return ids, err
}

// Retry puts a failed task back in the queue, or for "" each that failed by itself and was
// not cancelled. The tasks that failed only by waiting for it follow. It returns all their ids.
func Retry(tx *Tx, id string) (ids []string, err error) {
	if tx.State.Facts().Closing {
		return nil, fault.New(fault.NotAllowed, "the team is being cleaned up, and retries nothing")
	}
	if !slices.ContainsFunc(tx.State.Members(), func(m Member) bool { return m.StopMessage == "" }) {
		return nil, fault.New(fault.InvalidInput, "all workers were asked to stop; add a worker first")
	}
	if id != "" {
		if err := tx.State.mayRetry(id); err != nil {
			return nil, err
		}
	}
	for count := -1; count < len(ids); {
		count = len(ids)
		for _, task := range tx.State.Tasks() {
			chosen := task.ID == id || (id == "" && !task.Cancelled)
			follows := strings.HasPrefix(task.Error, waitedInVain) && slices.ContainsFunc(task.BlockedBy, func(id string) bool { return slices.Contains(ids, id) })
			if (!chosen && !follows) || tx.State.mayRetry(task.ID) != nil {
				continue
			}
			if err := tx.Emit(TaskRetried{task.ID}); err != nil {
				return nil, err
			}
			ids = append(ids, task.ID)
		}
	}
	if len(ids) == 0 {
		return nil, fault.New(fault.InvalidInput, "no task has failed; a cancelled one is retried by its id")
	}
	return ids, nil
}

func (s *State) mayRetry(id string) error {
	task, err := s.Task(id)
	if err != nil {
		return err
	}
	if task.Status != Failed {
		return fault.New(fault.InvalidInput, "task %s is %s, and only a failed one can be retried", id, task.Status)
	}
	for _, before := range task.BlockedBy {
		if prerequisite, _ := s.Task(before); prerequisite.Status == Failed {
			return fault.New(fault.InvalidInput, "task %s waits for task %s, which failed; retry that one", id, before)
		}
	}
	return nil
}

// TaskRetried gives a failed task all its attempts again, and the workers their restarts.
type TaskRetried struct {
	ID string `json:"id"`
}

func (e TaskRetried) apply(s *State, _ time.Time) {
	s.editTask(e.ID, func(t *Task) {
		if !strings.HasPrefix(t.Error, waitedInVain) {
			t.Resumed = resumedAfter(t.Error)
		}
		t.Status, t.Owner, t.CompletedAt = Pending, t.Assignee, time.Time{}
		t.Outcome = Outcome{Work: t.Work, Conflicts: t.Conflicts}
		t.LostClaims, t.FailedChecks, t.FailedMerges = 0, 0, 0
		t.Version++
	})
	for _, member := range s.Members() {
		s.editMember(member.Name, func(m *Member) { m.Losses = 0 })
	}
}
