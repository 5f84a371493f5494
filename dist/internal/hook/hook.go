// Package hook answers the events that Codex sends to "omx hook NAME". Each hook has a file of its own.
package hook

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"omx/dist/internal/product"
	"omx/shared/codex"
	"omx/shared/userconfig"
)

// Hook is one of our handlers.
type Hook struct {
	Name    string        // the word after "omx hook"
	Event   string        // Codex's name for the event
	Matcher string        // the tools that it is called for; empty for events without one
	Purpose string        // completes "which ..."
	Timeout time.Duration // when Codex kills it; zero means 10 seconds
	Status  string        // what Codex's terminal interface shows while it runs
	Async   bool          // Codex does not wait for it

	serves func(product.Product) bool
	isOn   func(userconfig.Automatic) bool
	answer func(context.Context, event) (reply, error)
}

// All returns every hook.
func All() []Hook {
	return []Hook{
		rewriteHook(),
		waitHook(),
		briefHook(),
		afterEditHook(),
		subagentHook(),
		stopHook(),
		updateGoalHook(),
	}
}

// ServesAny reports whether the hook works for one of the products.
func (h Hook) ServesAny(products []product.Product) bool {
	return slices.ContainsFunc(products, h.serves)
}

// IsOn reports whether the user's switches leave the hook anything to do.
func (h Hook) IsOn(switches userconfig.Automatic) bool { return h.isOn(switches) }

// event is what a hook has to go by.
type event struct {
	codex.HookEvent
	on userconfig.Automatic
}

type reply = codex.HookReply

// Run reads one event and writes the reply, if there is one. After an error nothing has
// been written. A panic becomes an error, since its exit code, 2, would block the command.
func (h Hook) Run(ctx context.Context, in io.Reader, out io.Writer) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	sent, err := codex.ReadHookEvent(in)
	if err != nil {
		return fmt.Errorf("expected Codex's %s event on stdin: %w", h.Event, err)
	}
	switches, err := userconfig.LoadAutomatic()
	if err != nil || !h.isOn(switches) {
		return err
	}
	r, err := h.answer(ctx, event{sent, switches})
	if err != nil {
		return err
	}
	return r.Write(out, h.Event)
}
