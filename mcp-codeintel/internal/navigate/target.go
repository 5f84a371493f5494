// Package navigate answers questions about one symbol: from a language server if
// there is one, and otherwise from parsers and the text, marked as approximate.
package navigate

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/index"
	"omx/mcp-codeintel/internal/language"
	"omx/mcp-codeintel/internal/lsp"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/fault"
	"omx/shared/outline"
)

// Ambiguous is the code of an error about a name that several symbols have.
const Ambiguous fault.Code = "ambiguous_symbol"

// maxCandidates bounds the definitions of one name that are looked at.
const maxCandidates = 1000

// Navigator serves one call.
type Navigator struct {
	Workspace *workspace.Workspace
	Index     *index.Index
	Pool      *lsp.Pool
	Config    lsp.Config
}

// Pointer is how a caller picks a symbol: by position, by name, or by a name on a line.
type Pointer struct {
	File      string
	Line      int // from 1; 0 if not given
	Character *int
	Symbol    string
}

// Target is one identifier in a file.
type Target struct {
	File   *source.File
	Offset int
	Word   string
}

// Resolve finds the identifier that p points at.
func (n *Navigator) Resolve(ctx context.Context, p Pointer) (Target, error) {
	isPosition := p.File != "" && p.Line != 0 && p.Character != nil
	isName := p.Symbol != "" && (p.File != "" || p.Line == 0)
	if !isPosition && !isName {
		return Target{}, fault.New(fault.InvalidInput, "give symbol, or file with line (from 1) and character (from 0)")
	}
	q := index.ParseQuery(p.Symbol).Whole()
	if p.File == "" {
		return n.inWorkspace(ctx, n.Workspace.Project.Root, q)
	}
	file, err := n.Workspace.Read(p.File)
	if err != nil {
		return Target{}, err
	}
	if p.Line != 0 {
		return onLine(file, p, q.Name)
	}
	var defined []index.Symbol
	for _, d := range n.Index.SymbolsOf(file).Definitions {
		if q.Names(filepath.ToSlash(file.Path), d) {
			defined = append(defined, index.Symbol{Definition: d, Path: file.Path})
		}
	}
	if len(defined) > 0 {
		chosen, err := n.choose(defined, q)
		return Target{file, chosen.Offset, chosen.Name}, err
	}
	uses := file.Uses(q.Name)
	if len(uses) > 0 && q.Container == "" {
		return Target{file, uses[0], q.Name}, nil
	}
	if i := slices.IndexFunc(uses, func(offset int) bool { return isQualified(file, offset, q.Container) }); i >= 0 {
		return Target{file, uses[i], q.Name}, nil
	}
	return n.inWorkspace(ctx, n.Workspace.RootOf(file.Path), q)
}

// isQualified reports whether the code spells out a container before offset, as in fmt.Println.
func isQualified(file *source.File, offset int, container string) bool {
	end := offset
	for end > 0 && strings.IndexByte(".:", file.Text[end-1]) >= 0 {
		end--
	}
	word, _ := file.WordAt(end)
	return end < offset && word == container[strings.LastIndexByte(container, '.')+1:]
}

func onLine(file *source.File, p Pointer, name string) (Target, error) {
	if p.Line < 1 || p.Line > file.LineCount() {
		return Target{}, fault.New(fault.InvalidInput, "%s has no line %d; lines count from 1", p.File, p.Line)
	}
	start, end := file.LineSpan(p.Line - 1)
	if p.Character != nil {
		word, offset := file.WordAt(file.Offset(source.Position{Line: p.Line - 1, Character: *p.Character}))
		if word != "" && *p.Character >= 0 && (name == "" || name == word) {
			return Target{file, offset, word}, nil
		}
	}
	for _, offset := range file.Uses(name) {
		if start <= offset && offset < end {
			return Target{file, offset, name}, nil
		}
	}
	if name != "" {
		return Target{}, fault.New(fault.NotFound, "line %d of %s has no %s: %s", p.Line, p.File, name, file.Excerpt(start))
	}
	return Target{}, fault.New(fault.NotFound, "no word is at character %d of line %d; give symbol in place of character: %s",
		*p.Character, p.Line, file.Excerpt(start))
}

func (n *Navigator) inWorkspace(ctx context.Context, root string, q index.Query) (Target, error) {
	found, _, err := n.named(ctx, root, q)
	if err != nil {
		return Target{}, err
	}
	found = prefer(found, func(s index.Symbol) bool { return n.Workspace.OwnerOf(ctx, root, s.Path) != workspace.Copy })
	standing := func(s index.Symbol) int { return index.Standing(filepath.ToSlash(strings.TrimPrefix(s.Path, root))) }
	best := standing(found[0])
	found = slices.DeleteFunc(found, func(s index.Symbol) bool { return standing(s) > best })
	chosen, err := n.choose(found, q)
	if err != nil {
		return Target{}, err
	}
	file, err := n.Workspace.Read(chosen.Path)
	if err == nil && !bytes.HasPrefix(file.Text[min(chosen.Offset, len(file.Text)):], []byte(chosen.Name)) {
		err = fault.New(fault.Busy, "%s was edited meanwhile; ask again", chosen.Path)
	}
	return Target{file, chosen.Offset, chosen.Name}, err
}

// named returns the definitions that q names, with absolute paths, or an error if there are none.
func (n *Navigator) named(ctx context.Context, root string, q index.Query) ([]index.Symbol, index.Result, error) {
	result, err := n.Index.Search(ctx, n.Workspace, root, q)
	if err != nil {
		return nil, result, err
	}
	found := result.Slice(0, maxCandidates)
	if len(found) == 0 && q.Container != "" { // it may be inherited
		if others, _, err := n.named(ctx, root, index.ParseQuery(q.Name).Whole()); err == nil {
			return nil, result, fault.New(fault.NotFound, "%.200s defines no %.200s itself; these have the name: %s", q.Container, q.Name, n.listOf(others))
		}
	}
	name := outline.Qualify(q.Container, q.Name)
	if len(found) == 0 && !result.Exact {
		return nil, result, fault.New(fault.NotFound, "found no definition of %.200s, but %s. Give the file and line of a use", name, result.Doubt())
	}
	if len(found) == 0 {
		return nil, result, fault.New(fault.NotFound,
			"%s defines no %.200s; try %s, or give the file and line of a use", root, name, n.Workspace.Spell("lsp_workspace_symbols"))
	}
	for i := range found {
		found[i].Path = filepath.Join(root, found[i].Path)
	}
	return found, result, nil
}

// choose picks the one symbol that a name means, or lists those that it could.
func (n *Navigator) choose(found []index.Symbol, q index.Query) (index.Symbol, error) {
	found = prefer(found, func(s index.Symbol) bool { return s.Kind != outline.Impl })
	found = prefer(found, func(s index.Symbol) bool { return !isConstructor(s) })
	if q.Container != "" {
		found = prefer(found, func(s index.Symbol) bool { return s.Container == q.Container })
	}
	found = slices.DeleteFunc(slices.Clone(found), func(s index.Symbol) bool {
		return slices.ContainsFunc(found, func(other index.Symbol) bool {
			return s.Container == other.Container && language.For(source.TypedName(s.Path)).Repeats(s, other)
		})
	})
	if len(found) == 1 {
		return found[0], nil
	}
	return index.Symbol{}, fault.New(Ambiguous, "%d symbols have this name; add the container, or file and line: %s", len(found), n.listOf(found))
}

func (n *Navigator) listOf(found []index.Symbol) string {
	const shown = 10
	var list []string
	for _, s := range found[:min(len(found), shown)] {
		list = append(list, fmt.Sprintf("%s (%s:%d)", outline.Qualify(s.Container, s.Name), n.Workspace.Show(s.Path), s.Line))
	}
	return strings.Join(list, ", ")
}

// isConstructor recognises a method that has the name of its class.
func isConstructor(s index.Symbol) bool {
	return s.Kind == outline.Method && strings.HasSuffix("."+s.Container, "."+s.Name)
}

// prefer narrows a list to the good ones, if there are any.
func prefer(all []index.Symbol, isGood func(index.Symbol) bool) []index.Symbol {
	if !slices.ContainsFunc(all, isGood) {
		return all
	}
	return slices.DeleteFunc(all, func(s index.Symbol) bool { return !isGood(s) })
}
