package team

import (
	"time"

	"omx/runtimecore/engine"
)

// Nudging says when and how a worker that sits idle on a task is reminded of it.
type Nudging struct {
	AfterMS int64  `json:"after_ms"`
	Max     int    `json:"max"` // for each task
	Text    string `json:"text"`
}

// UsualNudging leaves time for each reminder before a claim runs out.
func (l Limits) UsualNudging() Nudging {
	const times = 3
	after := min(30*time.Second, l.Claim()/(times+1))
	return Nudging{after.Milliseconds(), times, "You still hold a task. Finish it and report it, or report it as failed."}
}

// NudgingAt returns how the team nudges at a time.
func (f Facts) NudgingAt(now time.Time) Nudging {
	if now.Before(f.Nudging.Until) {
		return f.Nudging.Nudging
	}
	return f.Limits.UsualNudging()
}

// IsSilent reports whether a worker has sat idle on its task for as long as how allows.
func (w Worker) IsSilent(how Nudging, now time.Time) bool {
	if w.Task == "" || w.State != engine.Idle || w.Retired || w.Trouble.Kind == UsageLimit {
		return false
	}
	return min(now.Sub(w.Since), now.Sub(w.NudgedAt)).Milliseconds() >= how.AfterMS
}

// Nudge reminds a silent worker of its task, unless it has had all its reminders.
func Nudge(tx *Tx, worker string) error {
	member, err := tx.State.Member(worker)
	how := tx.State.Facts().NudgingAt(tx.Now)
	if err != nil || member.Nudges >= how.Max || !tx.State.Describe(member).IsSilent(how, tx.Now) {
		return err
	}
	if _, err := Send(tx, Leader, worker, how.Text); err != nil {
		return err
	}
	return tx.Emit(WorkerNudged{worker})
}

// The events of reminders.
type (
	// NudgingSet replaces the usual reminders until a time.
	NudgingSet struct {
		Nudging Nudging   `json:"nudging,omitzero"`
		Until   time.Time `json:"until,omitzero"`
	}
	// WorkerNudged counts a reminder.
	WorkerNudged WorkerLost
)

func (e NudgingSet) apply(s *State, _ time.Time) { s.editFacts(func(f *Facts) { f.Nudging = e }) }

func (e WorkerNudged) apply(s *State, at time.Time) {
	s.editMember(e.Worker, func(m *Member) { m.Nudges, m.NudgedAt = m.Nudges+1, at })
}
