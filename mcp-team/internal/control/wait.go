package control

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/team"
	"omx/mcp-team/internal/watch"
	"omx/runtimecore/engine"
	"omx/shared/page"
	"omx/shared/proc"
)

// Waiting says how to wait.
type Waiting struct {
	Timeout      time.Duration
	OnEvent      bool   // wake on the next event, and not only at the end
	AfterEventID string // empty for now
	// These change the team's reminders for as long as the wait lasts.
	NudgeAfter *time.Duration
	MaxNudges  *int // for each task
	NudgeText  string
	Progress   func(string)
}

// Waited is a Status, with why the wait ended.
type Waited struct {
	Error string `json:"error,omitempty"` // why it has ended before the job
	Status
	WakeOn   string           `json:"wake_on,omitempty"`
	Cursor   string           `json:"cursor"`
	Event    *team.Event      `json:"event,omitzero"`
	Messages []engine.Message `json:"messages,omitempty"` // for the leader, which hereby has them
	Nudges   map[string]Nudge `json:"nudges,omitempty"`
}

// Nudge counts the reminders that a worker got during one wait.
type Nudge struct {
	Count  int       `json:"nudgeCount"`
	LastAt time.Time `json:"lastNudgeAt"`
}

// standstill is how long a wait bears with a team that needs its leader or a
// person. A prompt that has just been answered is gone by then.
const standstill = 5 * time.Second

// Wait returns at the end of the job, at the next event if that is asked for, when
// the team needs its leader or a person, or when the time is up. Meanwhile it
// keeps a supervisor running.
func Wait(ctx context.Context, caller Caller, j *job.Job, how Waiting) (Waited, error) {
	changes := watch.New(j.Store.Path())
	defer changes.Close()
	cursor, err := j.After(how.AfterEventID)
	if err != nil {
		return Waited{}, err
	}
	leads, directs := caller.mayLead("") == nil, caller.mayDirect(j, "") == nil
	if directs {
		restore, err := how.setNudging(ctx, j)
		if err != nil {
			return Waited{}, err
		}
		defer restore()
	}
	began, err := j.After("")
	if err != nil {
		return Waited{}, err
	}
	var waited Waited
	var progressAt time.Time
	movedAt := time.Now()
	for deadline := time.Now().Add(how.Timeout); ; {
		if leads {
			if _, err := revive(ctx, j); err != nil {
				return waited, err
			}
		}
		events, err := cursor.Read(1, func(e team.Event) bool { return how.OnEvent && e.Wakes() })
		if err != nil {
			return waited, err
		}
		board, err := j.Board()
		if err != nil {
			return waited, err
		}
		needsLeader := directs && board.Asker() != ""
		if !board.Stuck() && !needsLeader {
			movedAt = time.Now()
		}
		hasNews := len(events) > 0 || board.Status() != team.Running
		if hasNews || time.Since(movedAt) > standstill || time.Now().After(deadline) {
			waited.conclude(ctx, j, board, how, cursor, events)
			return waited, cmp.Or(waited.countNudges(began), waited.takeMail(ctx, j, board, directs))
		}
		if time.Since(progressAt) >= 2*time.Second {
			progressAt = time.Now()
			how.Progress(progressOf(board))
		}
		if err := changes.Wait(ctx, min(time.Second, time.Until(deadline))); err != nil {
			return waited, err
		}
	}
}

func (w *Waited) conclude(ctx context.Context, j *job.Job, board team.Board, how Waiting, cursor *job.Cursor, events []team.Event) {
	w.Status, w.Cursor = describe(ctx, j, board, 0), cursor.String()
	switch {
	case len(events) > 0:
		w.WakeOn, w.Event = "event", &events[0]
	case w.Status.Status == team.Running:
		w.WakeOn = "terminal"
		if how.OnEvent {
			w.WakeOn = "event"
		}
		w.Error = "still running; the workers go on, so wait again, with the cursor as after_event_id"
		if board.Stuck() {
			w.Error = fmt.Sprintf("still running, but nothing moves until the user clears the blockers, with `%s attach %s`; then wait again",
				proc.Invocation(), j.ID)
		} else if asker := board.Asker(); asker != "" {
			w.Error = "still running, and " + asker + " waits for an answer to its question; send one, then wait again"
		} else if board.Paused() {
			w.Error = "still running, and paused by a usage limit; the workers go on by themselves when that ends"
		}
	}
}

func (w *Waited) takeMail(ctx context.Context, j *job.Job, board team.Board, acknowledge bool) error {
	w.Messages = page.Fit(board.Mail, page.ListBudget)
	if len(w.Messages) == 0 || !acknowledge {
		return nil
	}
	w.Unread -= len(w.Messages)
	return j.Update(ctx, func(tx *team.Tx) error {
		for _, message := range w.Messages {
			if err := team.Acknowledge(tx, team.Leader, message.MessageID); err != nil {
				return err
			}
		}
		return nil
	})
}

// setNudging has the supervisor nudge as the wait asks, if it asks, until restore is called.
func (how Waiting) setNudging(ctx context.Context, j *job.Job) (restore func(), err error) {
	facts, err := j.Facts()
	asks := how.NudgeAfter != nil || how.MaxNudges != nil || how.NudgeText != ""
	if err != nil || !asks || facts.Closing {
		return func() {}, err
	}
	nudging := facts.Limits.UsualNudging()
	if how.NudgeAfter != nil {
		nudging.AfterMS = how.NudgeAfter.Milliseconds()
	}
	if how.MaxNudges != nil {
		nudging.Max = *how.MaxNudges
	}
	if strings.TrimSpace(how.NudgeText) != "" {
		nudging.Text = page.Clip(how.NudgeText, team.MaxText)
	}
	set := func(to team.NudgingSet) error {
		return j.Update(context.WithoutCancel(ctx), func(tx *team.Tx) error { return tx.Emit(to) })
	}
	restore = func() { _ = set(team.NudgingSet{}) } // the setting also ends by itself
	return restore, set(team.NudgingSet{Nudging: nudging, Until: time.Now().Add(how.Timeout)})
}

func (w *Waited) countNudges(since *job.Cursor) error {
	events, err := since.Read(math.MaxInt, func(e team.Event) bool { return e.Type == team.NudgedType && !e.Reported })
	w.Nudges = make(map[string]Nudge)
	for _, event := range events {
		w.Nudges[event.Worker] = Nudge{w.Nudges[event.Worker].Count + 1, event.CreatedAt}
	}
	return err
}

func progressOf(board team.Board) string {
	counts := board.Counts()
	text := fmt.Sprintf("%d of %d tasks completed, %d in progress, %d failed", counts.Completed, counts.Total, counts.InProgress, counts.Failed)
	if blockers := board.Blockers(); len(blockers) > 0 {
		text += "; " + page.Line(blockers[0], 80)
	}
	return text
}

// Watch shows a job's status whenever it may have changed, until the job or ctx ends.
func Watch(ctx context.Context, caller Caller, j *job.Job, show func(Status) error) error {
	changes := watch.New(j.Store.Path())
	defer changes.Close()
	for {
		status, err := Look(ctx, caller, j, 0)
		if err == nil {
			err = show(status)
		}
		if err != nil || status.Status != team.Running || changes.Wait(ctx, time.Second) != nil {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
}
