package tools

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-codeintel/internal/astgrep"
	"omx/mcp-codeintel/internal/edit"
	"omx/mcp-codeintel/internal/navigate"
	"omx/mcp-codeintel/internal/source"
	"omx/shared/fault"
	"omx/shared/mcpserver"
	"omx/shared/outline"
	"omx/shared/page"
)

// Scoping is the parameters that say where a pattern is looked for.
type Scoping struct {
	Language string `json:"language" required:"true" enum:"javascript,typescript,tsx,python,ruby,go,rust,java,kotlin,swift,c,cpp,csharp,html,css,json,yaml,php,scala,lua,bash,elixir"`
	Path     string `json:"path" desc:"Default: ."`
}

// match is one match as JSON, or as plain lines.
type match struct {
	json  jsontext.Value
	lines []line
}

func (m match) MarshalJSON() ([]byte, error) { return m.json, nil }

func (m match) plainSize() (size int) {
	for _, l := range m.lines {
		size += reference{File: l.file, Content: l.text, plain: l}.plainSize()
	}
	return size
}

type matchList struct {
	Count   int     `json:"matchCount"`
	Matches []match `json:"matches"`
	footer
	Command string `json:"command"`
	navigate.Origin
}

func (l *matchList) Print(w io.Writer) error {
	var lines []line
	for _, m := range l.Matches {
		for _, next := range m.lines {
			if last := len(lines) - 1; last < 0 || next.file != lines[last].file || next.number > lines[last].number {
				lines = append(lines, next)
			}
		}
	}
	return l.print(w, renderPlaces(lines), "no matches", l.Origin)
}

// plainMatch gives a match's first line or, with context, all its lines and those around.
func (s *session) plainMatch(file *source.File, m astgrep.Match, context int) []line {
	start, end := m.Span(file)
	if context <= 0 {
		l, d := s.lineAt(file, start), s.enclosing(file, start)
		l.within = page.Clip(outline.Qualify(d.Container, d.Name), maxName)
		return []line{l}
	}
	const maxLines, maxWidth = 200, 300
	var lines []line
	last := min(file.LineOf(end)+min(context, maxLines), file.LineOf(len(file.Text)-1))
	for number := max(file.LineOf(start)-context, 0); number <= last && len(lines) < maxLines; number++ {
		lines = append(lines, line{file: m.File, number: number + 1, text: page.Clip(file.Lines(number, number), maxWidth)})
	}
	return lines
}

func originOf(result astgrep.Result) navigate.Origin {
	return navigate.Origin{Backend: astgrep.Program, Exact: result.Doubt == "", Note: result.Doubt}
}

func searchTool(s *state) mcpserver.Tool {
	type input struct {
		Pattern string `json:"pattern" required:"true" desc:"Code; $A is one node, $$$A many"`
		Scoping
		MaxResults int `json:"maxResults"`
		Context    int `json:"context" desc:"Lines around each match"`
		Paging
	}
	spec := mcpserver.Spec{Name: "ast_grep_search", Command: "search", Description: "Find code by its structure."}
	return newTool(s, spec, func(ctx context.Context, s *session, in input) (*matchList, error) {
		path, err := s.Workspace.Resolve(in.Path)
		if err != nil {
			return nil, err
		}
		result, err := astgrep.Run(ctx, s.Workspace, astgrep.Query{Pattern: in.Pattern, Language: in.Language, Path: path, Context: in.Context})
		if err != nil {
			return nil, err
		}
		out := &matchList{Count: len(result.Matches), Command: result.Command, Origin: originOf(result)}
		var file *source.File
		out.Matches, out.footer = pageOf(s, out.Count, in.Offset, page.ListBudget, func(i int) match {
			m := result.Matches[i]
			if !s.plain {
				return match{json: m.Within(page.ListBudget)}
			}
			if file == nil || m.File != result.Matches[i-1].File {
				file, _ = s.Workspace.Read(filepath.FromSlash(m.File))
			}
			if file == nil { // it has just been deleted
				return match{}
			}
			return match{lines: s.plainMatch(file, m, in.Context)}
		})
		if in.MaxResults > 0 && in.MaxResults < len(out.Matches) {
			out.Matches, out.More = out.Matches[:in.MaxResults], page.More{Total: out.Count, NextOffset: max(in.Offset, 0) + in.MaxResults}
		}
		return out, nil
	})
}

type replaceReply struct {
	Matches []fileEdit `json:"matches"`
	editSummary
	Command string `json:"command"`
	navigate.Origin
}

func (r *replaceReply) Print(w io.Writer) error { return r.printEdits(w, r.Matches, r.Origin) }

func replaceTool(s *state) mcpserver.Tool {
	type input struct {
		Pattern     string `json:"pattern" required:"true"`
		Replacement string `json:"replacement" required:"true"`
		Scoping
		Editing
	}
	spec := mcpserver.Spec{
		Name: "ast_grep_replace", Command: "replace", Effect: mcpserver.Destroys,
		Description: "Rewrite the matches of ast_grep_search. Shows a diff unless dryRun is false.",
	}
	return newTool(s, spec, func(ctx context.Context, s *session, in input) (*replaceReply, error) {
		if in.Replacement == "" {
			return nil, fault.New(fault.InvalidInput, "replacement is empty; to delete the matches, give a space")
		}
		path, err := s.Workspace.Resolve(in.Path)
		if err == nil {
			err = edit.Owned(ctx, s.Workspace, s.Workspace.EditRoot(path), path)
		}
		if err == nil && !in.isDry() {
			err = edit.Writable(s.Workspace, path)
		}
		if err != nil {
			return nil, err
		}
		result, err := astgrep.Run(ctx, s.Workspace, astgrep.Query{Pattern: in.Pattern, Language: in.Language, Path: path, Rewrite: &in.Replacement})
		if err != nil {
			return nil, err
		}
		plan, doubts := edit.Plan{Root: s.Workspace.EditRoot(path)}, []string{result.Doubt}
		if others := result.KeepOwn(ctx, s.Workspace, plan.Root); others != "" {
			doubts = append(doubts, others)
		}
		var nested int
		plan.Changes, nested, err = result.Changes(s.Workspace)
		if err != nil {
			return nil, err
		}
		if nested > 0 {
			doubts = append(doubts, fmt.Sprintf("%d matches inside other matches are left; run it again for those", nested))
		}
		result.Doubt = strings.TrimPrefix(strings.Join(doubts, "; "), "; ")
		out := &replaceReply{Command: result.Command, Origin: originOf(result)}
		out.Matches, out.editSummary, err = s.carryOut(ctx, plan, in.Editing)
		return out, err
	})
}
