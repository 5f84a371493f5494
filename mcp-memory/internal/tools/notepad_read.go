package tools

import (
	"context"
	"fmt"
	"io"
	"strings"
	"unicode"

	"omx/mcp-memory/internal/entry"
	"omx/mcp-memory/internal/store"
	"omx/shared/mcpserver"
	"omx/shared/page"
)

type notepadReadInput struct {
	Section string `json:"section" enum:"all,priority,working,manual"`
	Offset  int    `json:"offset" desc:"next_offset of a paged reply"`
}

type notepadText struct {
	Exists   *bool  `json:"exists,omitzero"`
	Section  string `json:"section,omitempty"`
	Content  string `json:"content"`
	Conflict string `json:"conflict,omitempty"`
}

type notepadPart struct {
	page.Part
	Conflict string `json:"conflict,omitempty"`
}

// Print implements mcpserver.Printer.
func (n notepadText) Print(w io.Writer) error {
	for line := range strings.Lines(strings.Trim(n.Conflict+"\n"+n.Content, "\n")) {
		if _, err := fmt.Fprintln(w, strings.Map(printable, line)); err != nil {
			return err
		}
	}
	return nil
}

// printable drops the control characters that would act on a terminal.
func printable(r rune) rune {
	if unicode.IsControl(r) && r != '\t' {
		return -1
	}
	return r
}

func notepadReadTool(cache *store.Cache) mcpserver.Tool {
	spec := mcpserver.Spec{Name: "notepad_read", Command: "notepad read", Description: "Read the notepad, or a section."}
	return storeTool(cache, spec, func(_ context.Context, r request, in notepadReadInput) (any, error) {
		pad, size, err := r.Notepad()
		reply := notepadText{Conflict: r.conflictNotice()}
		switch {
		case err != nil:
			return nil, err
		case size < 0:
			return notepadText{Exists: new(false)}, nil
		case isWhole(in.Section):
			reply.Content = pad.Content()
		default:
			reply.Section, reply.Content = in.Section, pad.Section(entry.Kind(in.Section))
		}
		if part := page.Document(reply.Content, in.Offset); part.Paged {
			return notepadPart{part, reply.Conflict}, nil
		}
		return reply, nil
	})
}
