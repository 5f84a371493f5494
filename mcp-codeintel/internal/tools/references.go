package tools

import (
	"cmp"
	"context"
	"io"
	"path/filepath"

	"omx/mcp-codeintel/internal/navigate"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/symbols"
	"omx/shared/mcpserver"
	"omx/shared/outline"
	"omx/shared/page"
)

type reference struct {
	Caller    string `json:"caller,omitempty"`
	File      string `json:"file"`
	Line      int    `json:"line"`
	Character int    `json:"character"`
	Content   string `json:"content"`

	plain line
}

func (r reference) plainSize() int {
	const numberAndPunctuation = 8
	return len(r.File)/2 + len(r.Content) + len(r.plain.within) + numberAndPunctuation // most lines share a path
}

func linesOf(references []reference) []line {
	lines := make([]line, len(references))
	for i, r := range references {
		lines[i] = r.plain
	}
	return lines
}

// lineAt describes the line at an offset.
func (s *session) lineAt(file *source.File, offset int) line {
	number := file.LineOf(offset)
	start, end := file.LineSpan(number)
	return line{file: s.Workspace.Show(file.Path), number: number + 1, text: file.Excerpt(offset), length: end - start}
}

// enclosing returns the function, or else the type, that holds an offset.
func (s *session) enclosing(file *source.File, offset int) outline.Definition {
	list := s.Index.SymbolsOf(file)
	if d, ok := list.Around(file, offset, symbols.IsFunction); ok {
		return d
	}
	d, _ := list.Around(file, offset, symbols.IsBlock)
	return d
}

// list describes the uses that fit a page. For calls it names each caller.
func (s *session) list(uses []navigate.Target, offset, budget int, areCalls bool) ([]reference, footer) {
	return pageOf(s, len(uses), offset, budget, func(i int) reference {
		file, at := uses[i].File, uses[i].Offset
		l := s.lineAt(file, at)
		r := reference{File: l.file, Line: l.number, Character: file.Position(at).Character, Content: l.text, plain: l}
		if !areCalls && !s.plain {
			return r
		}
		d := s.enclosing(file, at)
		r.plain.within = page.Clip(outline.Qualify(d.Container, d.Name), maxName)
		if own, isDefinition := s.Index.SymbolsOf(file).At(at); isDefinition {
			r.plain.within = page.Clip(own.Container, maxName)
		}
		if areCalls {
			r.Caller = cmp.Or(page.Clip(d.Name, maxName), filepath.Base(file.Path))
		}
		return r
	})
}

type referenceList struct {
	Symbol             string      `json:"symbol"`
	IncludeDeclaration bool        `json:"includeDeclaration"`
	Count              int         `json:"referenceCount"`
	References         []reference `json:"references"`
	footer
	navigate.Origin
}

func (l *referenceList) Print(w io.Writer) error {
	return l.print(w, renderPlaces(linesOf(l.References)), "no references to "+l.Symbol, l.Origin)
}

func referencesTool(s *state) mcpserver.Tool {
	type input struct {
		Pointing
		IncludeDeclaration *bool `json:"includeDeclaration" desc:"Default: true"`
		Paging
	}
	spec := mcpserver.Spec{Name: "lsp_find_references", Command: "references", Description: "Every use of a symbol."}
	return newTool(s, spec, func(ctx context.Context, s *session, in input) (*referenceList, error) {
		target, err := s.Resolve(ctx, in.pointer())
		if err != nil {
			return nil, err
		}
		out := &referenceList{Symbol: target.Word, IncludeDeclaration: in.IncludeDeclaration == nil || *in.IncludeDeclaration}
		places, err := s.References(ctx, target, out.IncludeDeclaration)
		out.Count, out.Origin = len(places.Uses), places.Origin
		out.References, out.footer = s.list(places.Uses, in.Offset, page.ListBudget, false)
		return out, err
	})
}

type implementationList struct {
	Symbol          string      `json:"symbol"`
	Count           int         `json:"implementationCount"`
	Implementations []reference `json:"implementations"`
	footer
	navigate.Origin
}

func (l *implementationList) Print(w io.Writer) error {
	return l.print(w, renderLines(linesOf(l.Implementations), true), "nothing implements "+l.Symbol, l.Origin)
}

func implementationsTool(s *state) mcpserver.Tool {
	type input struct {
		Pointing
		Paging
	}
	spec := mcpserver.Spec{Name: "lsp_implementations", Command: "implementations", Description: "What implements an interface or its method."}
	return newTool(s, spec, func(ctx context.Context, s *session, in input) (*implementationList, error) {
		target, err := s.Resolve(ctx, in.pointer())
		if err != nil {
			return nil, err
		}
		places, err := s.Implementations(ctx, target)
		out := &implementationList{Symbol: target.Word, Count: len(places.Uses), Origin: places.Origin}
		out.Implementations, out.footer = s.list(places.Uses, in.Offset, page.ListBudget, false)
		return out, err
	})
}

// Approximating is the parameter that trades exactness for speed.
type Approximating struct {
	Approximate bool `json:"approximate" unlisted:"true" desc:"Start no language server"`
}

type callerList struct {
	Symbol  string      `json:"symbol"`
	Count   int         `json:"callCount"`
	Callers []reference `json:"callers"`
	footer
	navigate.Origin
}

func (l *callerList) Print(w io.Writer) error {
	return l.print(w, renderLines(linesOf(l.Callers), true), "no calls of "+l.Symbol, l.Origin)
}

func callersTool(s *state) mcpserver.Tool {
	type input struct {
		Pointing
		Approximating
		Paging
	}
	spec := mcpserver.Spec{Name: "lsp_callers", Command: "callers", Description: "The calls of a function, each with the function that makes it."}
	return newTool(s, spec, func(ctx context.Context, s *session, in input) (*callerList, error) {
		target, err := s.Resolve(ctx, in.pointer())
		if err != nil {
			return nil, err
		}
		places, err := s.Callers(ctx, target, in.Approximate)
		out := &callerList{Symbol: target.Word, Count: len(places.Uses), Origin: places.Origin}
		out.Callers, out.footer = s.list(places.Uses, in.Offset, page.ListBudget, true)
		return out, err
	})
}
