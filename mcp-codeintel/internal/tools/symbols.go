package tools

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"omx/mcp-codeintel/internal/index"
	"omx/mcp-codeintel/internal/navigate"
	"omx/mcp-codeintel/internal/symbols"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/fault"
	"omx/shared/mcpserver"
	"omx/shared/outline"
	"omx/shared/page"
)

// maxName bounds a name in a reply, in bytes.
const maxName = 200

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
	return symbol{page.Clip(d.Name, maxName), d.Kind, page.Clip(d.Container, maxName), file, d.Line, character, d.EndLine, d.Signature}
}

func (s symbol) plainSize() int {
	return len(s.File) + len(s.Signature) + len(s.Container) + len(":1000-1000: []")
}

func unsupported(path string) error {
	return fault.New(workspace.Unsupported, "%s is in no language that code intelligence knows; search it with rg", filepath.Base(path))
}

type fileSymbols struct {
	File    string   `json:"file"`
	Count   int      `json:"symbolCount"`
	Symbols []symbol `json:"symbols"`
	footer
	navigate.Origin
}

// Print indents each definition by its depth. The caller knows the file.
func (l *fileSymbols) Print(w io.Writer) error {
	var body strings.Builder
	var open []symbol
	for _, s := range l.Symbols {
		for len(open) > 0 && open[len(open)-1].EndLine < s.Line {
			open = open[:len(open)-1]
		}
		lines := strconv.Itoa(s.Line)
		if s.EndLine > s.Line {
			lines += "-" + strconv.Itoa(s.EndLine)
		}
		fmt.Fprintf(&body, "%s%s: %s\n", strings.Repeat(" ", len(open)), lines, s.Signature)
		if s.EndLine > s.Line {
			open = append(open, s)
		}
	}
	return l.print(w, body.String(), "no definitions", l.Origin)
}

func documentSymbolsTool(s *state) mcpserver.Tool {
	type input struct {
		File string `json:"file" required:"true"`
		Paging
	}
	spec := mcpserver.Spec{Name: "lsp_document_symbols", Command: "symbols", Description: "List a file's definitions, with line ranges and signatures."}
	return newTool(s, spec, func(_ context.Context, s *session, in input) (*fileSymbols, error) {
		file, err := s.Workspace.Read(in.File)
		if err != nil {
			return nil, err
		}
		if file.Language() == "" {
			return nil, unsupported(file.Path)
		}
		list := s.Index.SymbolsOf(file)
		out := &fileSymbols{File: in.File, Count: len(list.Definitions), Origin: navigate.Origin{Backend: list.Backend, Exact: list.Exact}}
		if !list.Exact && list.Backend != symbols.Patterns {
			out.Note = "part of the file does not parse"
		}
		out.Symbols, out.footer = pageOf(s, out.Count, in.Offset, page.ListBudget, func(i int) symbol {
			d := list.Definitions[i]
			return symbolOf(d, "", file.Position(d.Offset).Character)
		})
		return out, nil
	})
}

type foundSymbols struct {
	Query   string   `json:"query"`
	Root    string   `json:"root,omitempty"`
	Count   int      `json:"resultCount"`
	Symbols []symbol `json:"symbols"`
	footer
	navigate.Origin
}

func (l *foundSymbols) Print(w io.Writer) error {
	var body strings.Builder
	if l.Root != "" && len(l.Symbols) > 0 {
		body.WriteString("in " + l.Root + ":\n")
	}
	for _, s := range l.Symbols { // which are ranked, so that each needs its path
		within := s.Container
		if strings.Contains(s.Signature, within) {
			within = ""
		}
		body.WriteString(renderLines([]line{{file: s.File, number: s.Line, text: s.Signature, within: within}}, true))
	}
	return l.print(w, body.String(), "no definition matches "+l.Query, l.Origin)
}

func workspaceSymbolsTool(s *state) mcpserver.Tool {
	type input struct {
		Query string `json:"query" required:"true" desc:"Part of a name, or Type.Name"`
		File  string `json:"file" desc:"Any path in the project; default: this one"`
		Paging
	}
	spec := mcpserver.Spec{Name: "lsp_workspace_symbols", Command: "find", Description: "Find definitions by name in the whole project, best first."}
	return newTool(s, spec, func(ctx context.Context, s *session, in input) (*foundSymbols, error) {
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
		out := &foundSymbols{Query: in.Query, Count: result.Len()}
		if root != s.Workspace.Dir {
			out.Root = root
		}
		out.Origin = navigate.Origin{Backend: strings.Join(result.Backends, ", "), Exact: result.Exact, Note: result.Doubt()}
		if out.Backend == "" && len(result.Unread) == 0 {
			out.Origin = navigate.Origin{Backend: "none", Note: "no file here is in a language that code intelligence knows"}
		}
		out.Symbols, out.footer = pageOf(s, out.Count, in.Offset, page.ListBudget, func(i int) symbol {
			found := result.Slice(i, 1)[0]
			return symbolOf(found.Definition, found.Path, found.Character)
		})
		return out, nil
	})
}
