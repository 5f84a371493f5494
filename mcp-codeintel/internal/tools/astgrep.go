package tools

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-codeintel/internal/astgrep"
	"omx/mcp-codeintel/internal/edit"
	"omx/mcp-codeintel/internal/navigate"
	"omx/shared/fault"
	"omx/shared/mcpserver"
	"omx/shared/page"
)

// Scoping is the parameters that say where a pattern is looked for.
type Scoping struct {
	Language string `json:"language" required:"true" enum:"javascript,typescript,tsx,python,ruby,go,rust,java,kotlin,swift,c,cpp,csharp,html,css,json,yaml,php,scala,lua,bash,elixir"`
	Path     string `json:"path" desc:"Default: ."`
}

func searchTool(s *state) mcpserver.Tool {
	type input struct {
		Pattern string `json:"pattern" required:"true" desc:"Code; $A is one node, $$$A many"`
		Scoping
		MaxResults int `json:"maxResults"`
		Context    int `json:"context" desc:"Lines around each match"`
		Paging
	}
	type output struct {
		Count   int              `json:"matchCount"`
		Matches []jsontext.Value `json:"matches"`
		page.More
		Command string `json:"command"`
		navigate.Origin
	}
	spec := mcpserver.Spec{Name: "ast_grep_search", Command: "search", Description: "Find code by its structure."}
	return newTool(s, spec, func(ctx context.Context, s *session, in input) (*output, error) {
		path, err := s.Workspace.Resolve(in.Path)
		if err != nil {
			return nil, err
		}
		result, err := astgrep.Run(ctx, s.Workspace, astgrep.Query{Pattern: in.Pattern, Language: in.Language, Path: path, Context: in.Context})
		if err != nil {
			return nil, err
		}
		out := &output{Count: len(result.Matches), Command: result.Command, Origin: navigate.Origin{Backend: astgrep.Program, Exact: true}}
		out.Matches, out.More = pageOf(out.Count, in.Offset, page.ListBudget, func(i int) jsontext.Value {
			return result.Matches[i].Within(page.ListBudget)
		})
		if in.MaxResults > 0 && in.MaxResults < len(out.Matches) {
			out.Matches, out.More = out.Matches[:in.MaxResults], page.More{Total: out.Count, NextOffset: max(in.Offset, 0) + in.MaxResults}
		}
		return out, nil
	})
}

func replaceTool(s *state) mcpserver.Tool {
	type input struct {
		Pattern     string `json:"pattern" required:"true"`
		Replacement string `json:"replacement" required:"true"`
		Scoping
		Editing
	}
	type output struct {
		Matches []fileEdit `json:"matches"`
		editSummary
		Command string `json:"command"`
		navigate.Origin
	}
	spec := mcpserver.Spec{
		Name: "ast_grep_replace", Command: "replace", Effect: mcpserver.Destroys,
		Description: "Rewrite the matches of ast_grep_search. Shows a diff unless dryRun is false.",
	}
	return newTool(s, spec, func(ctx context.Context, s *session, in input) (*output, error) {
		if in.Replacement == "" {
			return nil, fault.New(fault.InvalidInput, "replacement is empty; to delete the matches, give a space")
		}
		path, err := s.Workspace.Resolve(in.Path)
		if err == nil {
			err = edit.Confine(s.Workspace, path)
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
		changes, nested, err := result.Changes(s.Workspace)
		if err != nil {
			return nil, err
		}
		out := &output{Command: result.Command, Origin: navigate.Origin{Backend: astgrep.Program, Exact: true}}
		if nested > 0 {
			out.Note = fmt.Sprintf("%d matches inside other matches are left; run it again for those", nested)
		}
		out.Matches, out.editSummary, err = s.carryOut(changes, in.Editing)
		return out, err
	})
}
