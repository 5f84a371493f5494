package team

import (
	"fmt"
	"slices"
	"time"

	"omx/runtimecore/engine"
	"omx/shared/page"
)

// TroubleKind says why a worker that runs does not get on.
type TroubleKind string

// The kinds of trouble.
const (
	Question   TroubleKind = "question"    // it ended its turn by asking something
	Silence    TroubleKind = "silence"     // it holds a task, and reminders do not help
	Hang       TroubleKind = "hang"        // its turn goes on, and nothing happens
	ModelError TroubleKind = "model_error" // its turn ended in an error
	UsageLimit TroubleKind = "usage_limit" // its model refuses it until a time
)

// Trouble is what keeps a worker from its work. The zero value says that nothing does.
type Trouble struct {
	Kind   TroubleKind `json:"kind,omitempty"`
	Detail string      `json:"detail,omitempty"`
	// At is when a hang began, or when a worker at its usage limit is woken.
	At time.Time `json:"at,omitzero"`
	// Resets says that At is when the limit ends, and not just the next try.
	Resets bool `json:"resets,omitzero"`
}

// Is reports whether two troubles are the same.
func (t Trouble) Is(u Trouble) bool {
	return t.Kind == u.Kind && t.Detail == u.Detail && t.At.Equal(u.At)
}

// Diagnose records a worker's trouble, if that is news.
func Diagnose(tx *Tx, worker string, trouble Trouble) error {
	member, err := tx.State.Member(worker)
	if err != nil || member.Trouble.Is(trouble) {
		return err
	}
	return tx.Emit(WorkerTroubled{worker, trouble})
}

// WorkerTroubled says what keeps a worker from its work now.
type WorkerTroubled struct {
	Worker  string  `json:"worker"`
	Trouble Trouble `json:"trouble,omitzero"`
}

func (e WorkerTroubled) apply(s *State, at time.Time) {
	s.editMember(e.Worker, func(m *Member) {
		if m.Trouble.Kind == UsageLimit { // it could not have answered meanwhile
			m.Offers, m.Nudges, m.NudgedAt = 0, 0, at
		}
		m.Trouble = e.Trouble
	})
}

// NeedsPerson reports whether the worker shows a prompt, or neither notices nor reminders move it.
func (w Worker) NeedsPerson() bool {
	if w.State != engine.Idle || w.Trouble.Kind == UsageLimit {
		return w.State == engine.Blocked
	}
	noticeHeld := w.Held != "" && len(w.Notices) > 0
	remindedInVain := w.Trouble.Kind == Silence || (w.Trouble.Kind == ModelError && w.Nudges > 0)
	return noticeHeld || remindedInVain || w.Offers >= MaxOffers
}

// Stuck reports whether no task can move until a person has seen to a pane.
func (b Board) Stuck() bool {
	stuck := false
	for _, w := range b.Workers {
		if w.NeedsPerson() {
			stuck = true
		} else if w.Task != "" || w.HasWork {
			return false
		}
	}
	return stuck
}

// Paused reports whether all workers that have something to do wait for a usage limit to end.
func (b Board) Paused() bool {
	busy := slices.DeleteFunc(slices.Clone(b.Workers), func(w Worker) bool { return w.Task == "" && !w.HasWork })
	return len(busy) > 0 && !slices.ContainsFunc(busy, func(w Worker) bool { return w.Trouble.Kind != UsageLimit })
}

// QuestionOf returns what a worker has asked, by mail or in its pane, before it ended
// its turn in the middle of a task. It is "" if there is no such question.
func (b Board) QuestionOf(w Worker) string {
	if w.Task == "" || w.State != engine.Idle {
		return ""
	}
	for _, message := range slices.Backward(b.Mail) {
		if message.FromWorker == w.Name {
			return page.Line(message.Body, 300)
		}
	}
	if w.Trouble.Kind == Question {
		return w.Trouble.Detail
	}
	return ""
}

// Asker returns a worker that waits for the answer to a question, or "".
func (b Board) Asker() string {
	for _, w := range b.Workers {
		if b.QuestionOf(w) != "" {
			return w.Name
		}
	}
	return ""
}

// Blockers says what holds the workers up. What a person or the leader has to clear comes first.
func (b Board) Blockers() []string {
	var blockers, limits []string
	for _, w := range b.Workers {
		switch blocker := b.BlockerOf(w); {
		case blocker == "":
		case w.Trouble.Kind == UsageLimit:
			limits = append(limits, blocker)
		default:
			blockers = append(blockers, blocker)
		}
	}
	return append(blockers, limits...)
}

// BlockerOf says what holds a worker up, or returns "".
func (b Board) BlockerOf(w Worker) string {
	awaitsNotice := w.Unread > 0 || (w.Offers > 0 && w.HasWork)
	switch trouble := w.Trouble; {
	case w.State == engine.Blocked:
		return fmt.Sprintf("%s waits for a person: %s", w.Name, w.Reason)
	case w.State == engine.Stopped && w.Losses > b.Limits.Restarts:
		return fmt.Sprintf("%s stopped %s, and is not started again: %s", w.Name, page.Count(w.Losses, "time"), w.Reason)
	case !w.Running():
	case trouble.Kind == UsageLimit && trouble.Resets:
		return fmt.Sprintf("%s has hit the usage limit, which resets at %s; it then goes on by itself", w.Name, clock(trouble.At))
	case trouble.Kind == UsageLimit:
		return fmt.Sprintf("%s has hit the usage limit, and tries again by itself at %s: %s", w.Name, clock(trouble.At), trouble.Detail)
	case trouble.Kind == ModelError:
		return fmt.Sprintf("%s got an error from its model: %s", w.Name, trouble.Detail)
	case b.QuestionOf(w) != "":
		return fmt.Sprintf("%s asks: %s", w.Name, b.QuestionOf(w))
	case w.Held != "" && awaitsNotice:
		return fmt.Sprintf("%s has not been notified: %s", w.Name, w.Held)
	case trouble.Kind == Hang:
		return fmt.Sprintf("%s may hang: nothing has happened since %s%s", w.Name, clock(trouble.At), trouble.Detail)
	case trouble.Kind == Silence:
		return fmt.Sprintf("%s sits idle on task %s, and reminders do not help%s", w.Name, w.Task, trouble.Detail)
	case w.Offers >= MaxOffers && w.HasWork:
		return fmt.Sprintf("%s does not answer notices of work", w.Name)
	}
	return ""
}

func clock(at time.Time) string { return at.Local().Format("2006-01-02 15:04 MST") }
