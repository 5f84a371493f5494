package delivery

import (
	"context"
	"time"

	"omx/mcp-team/internal/terminal"
)

// Pointer is all that is ever typed into a pane. The text itself is in the mailbox.
const Pointer = "Team notice: run next-task as your briefing says."

const (
	// settle is long enough for an agent not to take Enter as a part of the paste.
	settle  = 300 * time.Millisecond
	presses = 3
	// looks is how often the pane is read while it is expected to change.
	looks     = 20
	lookEvery = 100 * time.Millisecond
)

// Outcome is how an attempt at a notice ended.
type Outcome string

// The outcomes.
const (
	// Confirmed says that the pointer was seen in the input line, and then seen to leave it.
	Confirmed Outcome = "Confirmed"
	// Unconfirmed says that it was typed, and that was not seen.
	Unconfirmed Outcome = "Unconfirmed"
	// Held says that nothing was typed.
	Held Outcome = "Held"
)

// Target is a worker's pane.
type Target struct {
	Server terminal.Server
	Pane   terminal.Pane
	// Steerable says that the agent takes a message in the middle of a turn.
	Steerable bool
	// DrawsInput is for Read.
	DrawsInput bool
}

// Obstacle says why nothing may be typed into a pane that shows view, if anything does.
func (v View) Obstacle(steerable bool) string {
	switch {
	case v.Question != "":
		return "its pane asks a question"
	case !v.HasInput:
		return "its pane has no input line"
	case v.Input != "" && !v.holdsPointer():
		return "its input line holds a draft"
	case v.Busy && !steerable:
		return "it is in the middle of a turn"
	}
	return ""
}

func (v View) holdsPointer() bool { return v.Question == "" && v.Input == squeeze(Pointer) }

// Notify types the pointer, unless it stands there already, and submits it. Enter
// is pressed only while the input line holds the pointer and nothing else.
func (t Target) Notify(ctx context.Context) (outcome Outcome, reason string) {
	view, scrolling, err := t.look(ctx)
	if err != nil {
		return Held, err.Error()
	}
	// In copy mode tmux sends a paste as plain keys, which a prompt that opens
	// just then would take for its answer.
	if obstacle := view.Obstacle(t.Steerable && !scrolling); obstacle != "" {
		return Held, obstacle
	}
	if !view.holdsPointer() {
		if err := t.Server.Paste(ctx, t.Pane, Pointer); err != nil {
			return Unconfirmed, err.Error()
		}
		time.Sleep(settle)
	}
	// To give up too early on a slow agent would leave the pointer unsubmitted.
	if _, seen := t.await(ctx, 5*looks, View.holdsPointer); !seen {
		return Unconfirmed, "the notice did not appear alone in its input line"
	}
	for press := range presses {
		if err := t.Server.Enter(ctx, t.Pane); err != nil {
			return Unconfirmed, err.Error()
		}
		time.Sleep(lookEvery)
		view, changed := t.await(ctx, looks*(press+1)/presses, func(v View) bool { return !v.holdsPointer() })
		switch {
		case changed && view.Obstacle(true) == "":
			return Confirmed, ""
		case changed:
			return Unconfirmed, "after Enter, " + view.Obstacle(true)
		}
	}
	return Unconfirmed, "the notice is still in its input line"
}

// await reads the pane until its view is as wanted. A pane that cannot be read
// counts as one without an input line.
func (t Target) await(ctx context.Context, times int, wanted func(View) bool) (view View, ok bool) {
	for i := range times {
		if i > 0 {
			time.Sleep(lookEvery)
		}
		view, _, _ = t.look(ctx)
		if wanted(view) {
			return view, true
		}
	}
	return view, false
}

func (t Target) look(ctx context.Context) (view View, scrolling bool, err error) {
	screens, err := t.Server.Screens(ctx, t.Pane)
	if err != nil {
		return View{}, false, err
	}
	return Read(screens[0], t.DrawsInput), screens[0].Scrolling, nil
}
