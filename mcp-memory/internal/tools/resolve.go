package tools

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"omx/mcp-memory/internal/conflict"
	"omx/mcp-memory/internal/store"
	"omx/shared/mcpserver"
	"omx/shared/page"
	"omx/shared/proc"
)

type resolveInput struct {
	Ours   []string `json:"ours" desc:"Keep our value of this key, which both sides changed"`
	Theirs []string `json:"theirs" desc:"Keep their value of this key"`
}

type resolveResult struct {
	Success   bool                `json:"success"`
	Resolved  []string            `json:"resolved"`
	Questions []conflict.Question `json:"questions,omitempty"`
	Message   string              `json:"message"`
}

// Failed implements mcpserver.Verdict.
func (r resolveResult) Failed() bool { return !r.Success }

// Print implements mcpserver.Printer.
func (r resolveResult) Print(w io.Writer) error {
	var text strings.Builder
	for _, path := range r.Resolved {
		fmt.Fprintln(&text, "Merged", path)
	}
	for _, q := range r.Questions {
		text.WriteString(describe(q))
	}
	_, err := fmt.Fprintln(w, text.String()+r.Message)
	return err
}

func describe(q conflict.Question) string {
	value := func(text string) string { return cmp.Or(page.Line(text, longestText), "(removed)") }
	return fmt.Sprintf("Both sides changed %s:\n  ours:   %s\n  theirs: %s\n", value(q.Key), value(q.Ours), value(q.Theirs))
}

func resolveTool(cache *store.Cache) mcpserver.Tool {
	spec := mcpserver.Spec{
		Command: "project-memory resolve", Effect: mcpserver.Writes,
		Description: "Merge a git conflict in the memory or the notepad, entry by entry.",
	}
	return storeTool(cache, spec, func(ctx context.Context, r request, in resolveInput) (resolveResult, error) {
		resolved, open, err := r.Resolve(ctx, in.answer)
		if err == nil && len(open) > 0 && r.call.Plain && term.IsTerminal(int(os.Stdin.Fd())) {
			in.ask(open)
			var more []string
			more, open, err = r.Resolve(ctx, in.answer)
			resolved = append(resolved, more...)
		}
		result := resolveResult{Success: len(open) == 0, Resolved: resolved, Questions: open}
		switch {
		case len(open) > 0:
			result.Message = "To choose, run this again with --ours KEY or --theirs KEY for each, such as: --theirs " + proc.Quote(open[0].Key)
		case len(resolved) > 0:
			result.Message = "Mark the conflict as resolved with `git add`. Whatever lost is in the history."
		default:
			result.Message = "There is no conflict."
		}
		return result, err
	})
}

func (in *resolveInput) answer(q conflict.Question) conflict.Side {
	switch ours, theirs := slices.Contains(in.Ours, q.Key), slices.Contains(in.Theirs, q.Key); {
	case ours == theirs:
		return ""
	case ours:
		return conflict.Ours
	}
	return conflict.Theirs
}

// ask adds the choices of the person at the terminal.
func (in *resolveInput) ask(questions []conflict.Question) {
	lines := bufio.NewScanner(os.Stdin)
	for _, q := range questions {
		fmt.Print(describe(q), "Keep [o]urs or [t]heirs? ")
		if !lines.Scan() {
			return
		}
		switch strings.ToLower(strings.TrimSpace(lines.Text())) {
		case "o", "ours":
			in.Ours = append(in.Ours, q.Key)
		case "t", "theirs":
			in.Theirs = append(in.Theirs, q.Key)
		}
	}
}
