package navigate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/index"
	"omx/mcp-codeintel/internal/language"
	"omx/mcp-codeintel/internal/lsp"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/symbols"
	"omx/shared/fault"
	"omx/shared/outline"
)

// Hover is what is known about an identifier.
type Hover struct {
	Text  string
	Local *outline.Definition // if the same file defines it
	Origin
}

// Hover describes t.
func (n *Navigator) Hover(ctx context.Context, t Target) (Hover, error) {
	var hover Hover
	var defined []lsp.Location
	err := n.Pool.With(ctx, n.Workspace, n.Config, t.File.Path, func(server *lsp.Server) (err error) {
		hover.Origin = Origin{Backend: server.Spec.Name, Exact: true}
		hover.Text, err = server.Hover(ctx, t.File, t.Offset)
		if err == nil && hover.Text == "" {
			return fmt.Errorf("%s knows nothing about this word", server.Spec.Name)
		}
		if err == nil {
			defined, _ = server.Definitions(ctx, t.File, t.Offset) // the text stands without it
		}
		return err
	})
	if err == nil {
		for _, l := range defined {
			if l.Path != t.File.Path {
				continue
			}
			if d, ok := n.Index.SymbolsOf(t.File).At(t.File.Offset(l.Position)); ok {
				hover.Local = &d
			}
		}
		return hover, nil
	}
	if !canFallBack(err) {
		return hover, err
	}
	found, origin, err := n.byName(ctx, t, err)
	hover = Hover{Origin: origin}
	if fault.CodeOf(err) == fault.NotFound {
		return hover, nil
	}
	var signatures []string
	for _, s := range found[:min(len(found), 5)] {
		signatures = append(signatures, fmt.Sprintf("%s (%s:%d)", s.Signature, n.Workspace.Show(s.Path), s.Line))
		if s.Path == t.File.Path && hover.Local == nil {
			hover.Local = &s.Definition
		}
	}
	hover.Text = strings.Join(signatures, "\n")
	return hover, err
}

// Definitions finds where the symbol that p points at is defined. Paths are absolute.
func (n *Navigator) Definitions(ctx context.Context, p Pointer) ([]index.Symbol, Origin, error) {
	if p.File == "" && p.Symbol != "" && p.Line == 0 { // a name alone needs no server
		found, result, err := n.named(ctx, n.Workspace.Project.Root, index.ParseQuery(p.Symbol).Whole())
		return found, Origin{Backend: strings.Join(result.Backends, ", "), Exact: result.Exact, Note: result.Doubt()}, err
	}
	t, err := n.Resolve(ctx, p)
	if err != nil {
		return nil, Origin{}, err
	}
	if list := n.Index.SymbolsOf(t.File); p.Line == 0 {
		if d, ok := list.At(t.Offset); ok {
			return []index.Symbol{symbolIn(t.File, d)}, Origin{Backend: list.Backend, Exact: list.Exact}, nil
		}
	}
	var locations []lsp.Location
	var origin Origin
	err = n.Pool.With(ctx, n.Workspace, n.Config, t.File.Path, func(server *lsp.Server) (err error) {
		origin = Origin{Backend: server.Spec.Name, Exact: true}
		locations, err = server.Definitions(ctx, t.File, t.Offset)
		if err == nil && len(locations) == 0 {
			return fmt.Errorf("%s knows no definition of this word", server.Spec.Name)
		}
		return err
	})
	if canFallBack(err) {
		return n.byName(ctx, t, err)
	}
	var found []index.Symbol
	for _, l := range locations {
		if s := n.symbolAt(l); !slices.Contains(found, s) {
			found = append(found, s)
		}
	}
	for _, s := range found {
		if s.Name == "" && s.Signature == "" {
			origin.Exact, origin.Note = false, "the definition is in "+s.Path+", which cannot be read"
		}
	}
	return found, origin, err
}

// symbolAt describes the definition at a location, as far as its file can be read.
func (n *Navigator) symbolAt(l lsp.Location) index.Symbol {
	s := index.Symbol{Path: l.Path, Character: l.Position.Character}
	s.Line, s.EndLine = l.Position.Line+1, l.Position.Line+1
	file, err := n.Workspace.Read(l.Path)
	if err != nil {
		return s
	}
	offset := file.Offset(l.Position)
	if d, ok := n.Index.SymbolsOf(file).At(offset); ok {
		return symbolIn(file, d)
	}
	s.Name, _ = file.WordAt(offset) // a local variable or a parameter
	s.Kind, s.Signature = outline.Variable, file.Excerpt(offset)
	return s
}

// byName stands in for a server: the definitions that have t's name, those in its own file first.
func (n *Navigator) byName(ctx context.Context, t Target, cause error) ([]index.Symbol, Origin, error) {
	list := n.Index.SymbolsOf(t.File)
	origin := Origin{Backend: list.Backend, Note: "approximate, by name: " + cause.Error()}
	if d, ok := list.At(t.Offset); ok {
		return []index.Symbol{symbolIn(t.File, d)}, origin, nil
	}
	found, _, err := n.named(ctx, n.Workspace.RootOf(t.File.Path), index.ParseQuery(t.Word).Whole())
	if err != nil && fault.CodeOf(err) != fault.NotFound {
		return nil, origin, err
	}
	isReachable := language.Holds(language.Of(t.File))
	found = slices.DeleteFunc(found, func(s index.Symbol) bool { return s.Path == t.File.Path || !isReachable(source.TypedName(s.Path)) })
	found = append(definedIn(t.File, list, t.Word), found...)
	if len(found) == 0 {
		return nil, origin, fault.New(fault.NotFound, "found no definition of %s in the project, and %w", t.Word, cause)
	}
	return found, origin, nil
}

func definedIn(file *source.File, list symbols.List, name string) []index.Symbol {
	var found []index.Symbol
	for _, d := range list.Definitions {
		if d.Name == name {
			found = append(found, symbolIn(file, d))
		}
	}
	return found
}

func symbolIn(file *source.File, d outline.Definition) index.Symbol {
	return index.Symbol{Definition: d, Path: file.Path, Character: file.Position(d.Offset).Character}
}
