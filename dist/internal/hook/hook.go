// Package hook answers the events that Codex sends to "omx hook NAME".
package hook

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/go-json-experiment/json"

	"omx/dist/internal/product"
)

// maxEvent is far beyond any command that a shell accepts.
const maxEvent = 4 << 20

// Hook is one of our handlers.
type Hook struct {
	Name    string // the word after "omx hook"
	Event   string // Codex's name for the event
	Matcher string // the tools that it is called for; empty for events without one
	Purpose string // completes "which ..."

	serves func(product.Product) bool
	answer func(context.Context, event) (reply, error)
}

// All returns every hook.
func All() []Hook {
	return []Hook{{
		Name: "pre-tool-use", Event: "PreToolUse", Matcher: "^" + shellTool + "$",
		Purpose: "puts sparkshell in front of tests, builds and linters",
		// On Windows the commands are PowerShell, which we do not parse.
		serves: func(p product.Product) bool { return p.Name == wrapperProduct && runtime.GOOS != "windows" },
		answer: rewrite,
	}, {
		Name: "session-start", Event: "SessionStart",
		Purpose: "briefs each session on the project's notes",
		serves:  func(p product.Product) bool { return p.Briefs },
		answer:  brief,
	}}
}

// ServesAny reports whether the hook works for one of the products.
func (h Hook) ServesAny(products []product.Product) bool {
	return slices.ContainsFunc(products, h.serves)
}

// event is the part of Codex's payloads that we use.
type event struct {
	SessionID  string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Dir        string `json:"cwd"`
	Source     string `json:"source"`
	Tool       string `json:"tool_name"`
	Input      input  `json:"tool_input"`
}

type input struct {
	Command string `json:"command"`
}

// A reply that is zero is not printed.
type reply struct {
	Output  output `json:"hookSpecificOutput,omitzero"`
	Warning string `json:"systemMessage,omitzero"` // for the user
}

type output struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision,omitzero"`
	Input    input  `json:"updatedInput,omitzero"`
	Context  string `json:"additionalContext,omitzero"`
}

// Run reads one event and writes the reply, if there is one. After an error nothing has
// been written. A panic becomes an error, since its exit code, 2, would block the command.
func (h Hook) Run(ctx context.Context, in io.Reader, out io.Writer) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	var e event
	if err := json.UnmarshalRead(io.LimitReader(in, maxEvent), &e); err != nil {
		return fmt.Errorf("expected Codex's %s event on stdin: %w", h.Event, err)
	}
	r, err := h.answer(ctx, e)
	if err != nil || r == (reply{}) {
		return err
	}
	if r.Output != (output{}) {
		r.Output.Event = h.Event
	}
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "%s\n", text)
	return err
}
