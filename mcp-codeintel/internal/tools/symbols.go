package tools

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"omx/mcp-codeintel/internal/index"
	"omx/mcp-codeintel/internal/navigate"
	"omx/mcp-codeintel/internal/symbols"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/fault"
	"omx/shared/jsondoc"
	"omx/shared/mcpserver"
	"omx/shared/outline"
	"omx/shared/page"
)

type symbol struct {
	Name      string       `json:"name"`
	Kind      outline.Kind `json:"kind"`
	Container string       `json:"container,omitempty"`
	File      string       `json:"file,omitempty"`
	Line      int          `json:"line"`
	Character int          `json:"character"`
	EndLine   int          `json:"endLine"`
	Signature string       `json:"signature"`
}

func symbolOf(d outline.Definition, file string, character int) symbol {
	return symbol{page.Clip(d.Name, 200), d.Kind, page.Clip(d.Container, 200), file, d.Line, character, d.EndLine, d.Signature}
}

// pageOf cuts a list of total items, of which it makes only those that the page needs.
func pageOf[T any](total, offset, budget int, item func(i int) T) ([]T, page.More) {
	offset = min(max(offset, 0), total)
	items := []T{}
	for size := 0; size <= budget && offset+len(items) < total; {
		items = append(items, item(offset+len(items)))
		encoded, _ := jsondoc.Marshal(items[len(items)-1]) // the reply reports what does not encode
		size += len(encoded) + 1
	}
	items = page.Fit(items, budget)
	var more page.More
	if len(items) < total {
		more.Total = total
	}
	if offset+len(items) < total {
		more.NextOffset = offset + len(items)
	}
	return items, more
}

func unsupported(path string) error {
	return fault.New(workspace.Unsupported, "%s is in no language that this server knows; search it with rg", filepath.Base(path))
}

func documentSymbolsTool(s *state) mcpserver.Tool {
	type input struct {
		File string `json:"file" required:"true"`
		Paging
	}
	type output struct {
		File    string   `json:"file"`
		Count   int      `json:"symbolCount"`
		Symbols []symbol `json:"symbols"`
		page.More
		navigate.Origin
	}
	spec := mcpserver.Spec{Name: "lsp_document_symbols", Command: "symbols", Description: "List a file's definitions, with line ranges and signatures."}
	return newTool(s, spec, func(_ context.Context, s *session, in input) (*output, error) {
		file, err := s.Workspace.Read(in.File)
		if err != nil {
			return nil, err
		}
		if file.Language() == "" {
			return nil, unsupported(file.Path)
		}
		list := s.Index.SymbolsOf(file)
		out := &output{File: in.File, Count: len(list.Definitions), Origin: navigate.Origin{Backend: list.Backend, Exact: list.Exact}}
		if !list.Exact && list.Backend != symbols.Patterns {
			out.Note = "part of the file does not parse"
		}
		out.Symbols, out.More = pageOf(out.Count, in.Offset, page.ListBudget, func(i int) symbol {
			d := list.Definitions[i]
			return symbolOf(d, "", file.Position(d.Offset).Character)
		})
		return out, nil
	})
}

func workspaceSymbolsTool(s *state) mcpserver.Tool {
	type input struct {
		Query string `json:"query" required:"true" desc:"Part of a name, or Type.Name"`
		File  string `json:"file" desc:"Any path in the project; default: this one"`
		Paging
	}
	type output struct {
		Query   string   `json:"query"`
		Root    string   `json:"root,omitempty"`
		Count   int      `json:"resultCount"`
		Symbols []symbol `json:"symbols"`
		page.More
		navigate.Origin
	}
	spec := mcpserver.Spec{Name: "lsp_workspace_symbols", Command: "find", Description: "Find definitions by name in the whole project, best first."}
	return newTool(s, spec, func(ctx context.Context, s *session, in input) (*output, error) {
		root := s.Workspace.Project.Root
		if in.File != "" {
			path, err := s.Workspace.Resolve(in.File)
			if err != nil {
				return nil, err
			}
			root = s.Workspace.RootOf(path)
		}
		result, err := s.Index.Search(ctx, s.Workspace, root, index.ParseQuery(in.Query))
		if err != nil {
			return nil, err
		}
		out := &output{Query: in.Query, Count: result.Len()}
		if root != s.Workspace.Dir {
			out.Root = root
		}
		out.Origin = navigate.Origin{Backend: strings.Join(result.Backends, ", "), Exact: result.Exact}
		switch {
		case len(result.Unread) > 0:
			out.Note = fmt.Sprintf("%d paths were too large or unreadable, such as %s", len(result.Unread), result.Unread[0])
		case out.Backend == "":
			out.Origin = navigate.Origin{Backend: "none", Note: "no file here is in a language that this server knows"}
		case !out.Exact:
			out.Note = "patterns read some files, which no parser could"
		}
		out.Symbols, out.More = pageOf(out.Count, in.Offset, page.ListBudget, func(i int) symbol {
			found := result.Slice(i, 1)[0]
			return symbolOf(found.Definition, found.Path, found.Character)
		})
		return out, nil
	})
}
