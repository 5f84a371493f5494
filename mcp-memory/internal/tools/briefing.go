package tools

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"omx/mcp-memory/internal/briefing"
	"omx/mcp-memory/internal/entry"
	"omx/mcp-memory/internal/stale"
	"omx/mcp-memory/internal/store"
	"omx/shared/fault"
	"omx/shared/mcpserver"
	"omx/shared/page"
	"omx/shared/proc"
)

type briefingInput struct {
	Budget int `json:"budget" desc:"Bytes, default 2000"`
}

type briefingResult struct {
	Briefing string `json:"briefing"`
}

// Print implements mcpserver.Printer.
func (r briefingResult) Print(w io.Writer) error {
	_, err := io.WriteString(w, r.Briefing)
	return err
}

func briefingTool(cache *store.Cache) mcpserver.Tool {
	spec := mcpserver.Spec{
		Name: "memory_briefing", Command: "project-memory briefing",
		Description: "Directives, priority note, facts and newest notes, in brief.",
	}
	return storeTool(cache, spec, func(ctx context.Context, r request, in briefingInput) (briefingResult, error) {
		text, err := writeBriefing(in.Budget, r.briefing(ctx, &stale.Finder{Root: r.Project().Root}))
		return briefingResult{text}, err
	})
}

type briefInput struct {
	Budget     int  `json:"budget" desc:"Bytes, default 2000"`
	Directives bool `json:"directives" desc:"Only the directives"`
}

// briefTool is the memory's part of what the hooks tell a session or a subagent.
func briefTool(cache *store.Cache) mcpserver.Tool {
	spec := mcpserver.Spec{Command: "brief", Description: "Print the briefing as plain text, or nothing if the memory is empty."}
	return storeTool(cache, spec, func(ctx context.Context, r request, in briefInput) (mcpserver.Text, error) {
		if in.Directives {
			memory, _, err := r.Memory()
			if err != nil {
				return "", err
			}
			directives := slices.DeleteFunc(memory.Entries(), func(e *entry.Entry) bool { return e.Kind != entry.Directive })
			text, err := writeBriefing(in.Budget, briefing.Briefing{Entries: directives})
			return mcpserver.Text(text), err
		}
		finder := &stale.Finder{Root: r.Project().Root, InHurry: true}
		text, err := writeBriefing(in.Budget, r.briefing(ctx, finder))
		if finder.Skipped {
			checkLater(finder.Root)
		}
		return mcpserver.Text(text), err
	})
}

// checkLater leaves a process that makes a full briefing for no one, so that the next
// session knows which symbols are gone.
func checkLater(root string) {
	self, err := os.Executable()
	if err != nil {
		return
	}
	cmd := exec.Command(self, "project-memory", "briefing") //nolint:noctx // it outlives this process
	cmd.Dir, cmd.SysProcAttr = root, proc.NewGroup()
	_ = cmd.Start()
}

func writeBriefing(budget int, b briefing.Briefing) (string, error) {
	budget = min(cmp.Or(budget, briefing.DefaultBudget), page.DocumentBudget)
	if budget < briefing.MinBudget {
		return "", fault.New(fault.InvalidInput, "budget must be at least %d bytes", briefing.MinBudget)
	}
	return b.Write(budget), nil
}

func (r request) briefing(ctx context.Context, finder *stale.Finder) briefing.Briefing {
	entries, problem := r.Entries()
	b := briefing.Briefing{Entries: entries, Missing: finder.Missing}
	if problem != nil {
		b.Notices = append(b.Notices, "Not read: "+problem.Error())
	}
	if notice := r.conflictNotice(); notice != "" {
		b.Notices = append(b.Notices, notice)
	}
	if vanished := r.Review(ctx); len(vanished) > 0 {
		var texts []string
		for _, e := range vanished[:min(len(vanished), 3)] {
			texts = append(texts, e.Text)
		}
		if len(vanished) > len(texts) {
			texts = append(texts, "…")
		}
		b.Notices = append(b.Notices, vanishedNotice(len(vanished))+" Lost: "+strings.Join(texts, " | "))
	}
	return b
}

func vanishedNotice(count int) string {
	entries := "1 entry that was never committed has"
	if count > 1 {
		entries = fmt.Sprintf("%d entries that were never committed have", count)
	}
	return fmt.Sprintf("%s vanished. To undo that, run `%s` (add --discard to accept it).",
		entries, proc.Invocation("project-memory", "restore"))
}
