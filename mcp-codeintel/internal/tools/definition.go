package tools

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"omx/mcp-codeintel/internal/index"
	"omx/mcp-codeintel/internal/navigate"
	"omx/mcp-codeintel/internal/source"
	"omx/shared/mcpserver"
	"omx/shared/page"
)

type definition struct {
	symbol
	SourceLine int    `json:"sourceLine,omitzero"` // where Source starts, if comments come first
	Source     string `json:"source,omitempty"`
	CutAfter   int    `json:"sourceCutAfterLine,omitzero"`
}

func (d definition) plainSize() int {
	return len(d.File) + len(d.Source) + len("1000: ")*strings.Count(d.Source, "\n")
}

type definitionList struct {
	Count       int          `json:"definitionCount"`
	Definitions []definition `json:"definitions"`
	footer
	navigate.Origin
}

func (l *definitionList) Print(w io.Writer) error {
	var body strings.Builder
	for _, d := range l.Definitions {
		var lines []line
		for i, text := range strings.Split(cmp.Or(d.Source, d.Signature), "\n") {
			lines = append(lines, line{file: d.File, number: cmp.Or(d.SourceLine, d.Line) + i, text: text})
		}
		body.WriteString(renderLines(lines, false))
		if d.CutAfter > 0 {
			fmt.Fprintf(&body, "(it goes on to line %d)\n", d.EndLine)
		}
	}
	return l.print(w, body.String(), "no definition", l.Origin)
}

func definitionTool(s *state) mcpserver.Tool {
	type input struct {
		Pointing
		Paging
	}
	spec := mcpserver.Spec{Name: "lsp_definition", Command: "definition", Description: "Where a symbol is defined, with its source."}
	return newTool(s, spec, func(ctx context.Context, s *session, in input) (*definitionList, error) {
		found, origin, err := s.Definitions(ctx, in.pointer())
		if err != nil {
			return nil, err
		}
		out := &definitionList{Count: len(found), Origin: origin}
		const sharers = 4 // of the budget, at most
		room := page.ListBudget * 3 / 4 / min(max(len(found), 1), sharers)
		out.Definitions, out.footer = pageOf(s, len(found), in.Offset, page.ListBudget, func(i int) definition {
			return s.withSource(found[i], room)
		})
		return out, nil
	})
}

func (s *session) withSource(found index.Symbol, room int) definition {
	d := definition{symbol: symbolOf(found.Definition, s.Workspace.Show(found.Path), found.Character)}
	file, err := s.Workspace.Read(found.Path)
	if err != nil {
		return d
	}
	first := preambleStart(file, found.Line-1, room/2)
	if first < found.Line-1 {
		d.SourceLine = first + 1
	}
	d.Source = file.Lines(first, found.EndLine-1)
	if len(d.Source) > room {
		d.Source = page.Clip(d.Source, room)
		if end := strings.LastIndexByte(d.Source, '\n'); end >= 0 {
			d.Source = d.Source[:end]
		}
		d.CutAfter = first + 1 + strings.Count(d.Source, "\n")
	}
	return d
}

// preambleStart returns the first of the comment and annotation lines that stand
// directly above a line, as far as room allows.
func preambleStart(file *source.File, line, room int) int {
	for ; line > 0; line-- {
		above := strings.TrimSpace(file.Lines(line-1, line-1))
		start, end := file.LineSpan(line - 1)
		isComment := above != "" && file.SkipBlanks(start) >= end && strings.ContainsRune("/*#-", rune(above[0]))
		room -= len(above) + 1
		if isAnnotation := strings.HasPrefix(above, "@") || strings.HasPrefix(above, "#["); room < 0 || (!isComment && !isAnnotation) {
			break
		}
	}
	return line
}
