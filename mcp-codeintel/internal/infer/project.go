// Package infer works out what a name stands for without a language server. It follows
// imports, and the types that declarations and assignments spell out. It reads only
// the files that a question leads to, and it can be wrong.
package infer

import (
	"context"
	"path/filepath"
	"slices"

	"omx/mcp-codeintel/internal/index"
	"omx/mcp-codeintel/internal/language"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/symbols"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/files"
	"omx/shared/outline"
)

// Project is the files of one language, as one call sees them. Each is read and parsed once.
type Project struct {
	Language language.Language
	Traits   language.Traits
	Tree     files.Tree

	workspace *workspace.Workspace
	index     *index.Index
	units     map[string]*unit // by path
	resolved  map[place]Value
	usual     map[string]Value // by the name of a variable
	filesWith func(text string) []*source.File
	depth     int // of the questions that wait for another's answer
}

// unit is one file, and what has been worked out about it.
type unit struct {
	file       *source.File
	list       *symbols.List
	imports    []language.Import
	hasImports bool
	uses       map[string][]int    // by word
	modules    map[string][]string // by the name that they are imported under
}

type place struct {
	path   string
	offset int
}

// NewProject lists a language's files below root.
func NewProject(ctx context.Context, w *workspace.Workspace, x *index.Index, root string, l language.Language) (*Project, error) {
	tree, err := w.Files(ctx, root, language.Holds(l))
	p := &Project{
		Language: l, Traits: l.Traits(), Tree: tree,
		workspace: w, index: x, units: map[string]*unit{}, resolved: map[place]Value{}, usual: map[string]Value{},
	}
	p.filesWith = func(text string) []*source.File {
		found, _, _ := p.Scan(ctx, text) // a guess can do with fewer
		return found
	}
	return p, err
}

// Read returns a file by its absolute path.
func (p *Project) Read(path string) (*source.File, error) {
	if u := p.units[path]; u != nil {
		return u.file, nil
	}
	file, err := p.workspace.Read(path)
	if err != nil {
		return nil, err
	}
	p.units[path] = p.unitOf(file) // a link has two paths
	return p.units[path].file, nil
}

// Scan returns the files that contain one of the words, and the names of those that could not be read.
func (p *Project) Scan(ctx context.Context, words ...string) (found []*source.File, unread []string, err error) {
	found, unread, err = index.Scan(ctx, p.Tree, words...)
	for i, file := range found {
		found[i] = p.unitOf(file).file
	}
	return found, unread, err
}

func (p *Project) unitOf(file *source.File) *unit {
	if p.units[file.Path] == nil {
		p.units[file.Path] = &unit{file: file, uses: map[string][]int{}, modules: map[string][]string{}}
	}
	return p.units[file.Path]
}

// Name returns a file's path from the root, with slashes.
func (p *Project) Name(file *source.File) string {
	name, _ := filepath.Rel(p.Tree.Root, file.Path) // both are absolute
	return filepath.ToSlash(name)
}

// Symbols returns a file's definitions.
func (p *Project) Symbols(file *source.File) symbols.List {
	u := p.unitOf(file)
	if u.list == nil {
		u.list = new(p.index.SymbolsOf(u.file))
	}
	return *u.list
}

// Uses is source.File.Uses.
func (p *Project) Uses(file *source.File, word string) []int {
	u := p.unitOf(file)
	offsets, ok := u.uses[word]
	if !ok {
		offsets = u.file.Uses(word)
		u.uses[word] = offsets
	}
	return offsets
}

// Imports returns the names that a file imports, or exports under another name.
func (p *Project) Imports(file *source.File) []language.Import {
	u := p.unitOf(file)
	if !u.hasImports {
		u.imports, u.hasImports = p.Language.Imports(u.file), true
	}
	return u.imports
}

// IsInImport reports whether an offset lies in a statement that only imports or exports.
func (p *Project) IsInImport(file *source.File, offset int) bool {
	return slices.ContainsFunc(p.Imports(file), func(i language.Import) bool { return i.Start <= offset && offset < i.End })
}

func (p *Project) locate(from *source.File, module string) []string {
	u := p.unitOf(from)
	paths, ok := u.modules[module]
	if !ok {
		paths = p.Language.Locate(p.Tree, u.file, module)
		u.modules[module] = paths
	}
	return paths
}

// SymbolAt describes the definition whose name is at offset, listed or not.
func (p *Project) SymbolAt(file *source.File, offset int) language.Symbol {
	list := p.Symbols(file)
	s := language.Symbol{File: file}
	s.Definition, _ = list.At(offset)
	if s.Kind == "" {
		s.Name, s.Offset = file.WordAt(offset)
		s.Line, s.EndLine = file.LineOf(offset)+1, file.LineOf(offset)+1
	}
	s.Parent, _ = list.Around(file, s.Offset, symbols.IsBlock)
	return s
}

// ClassOf returns the type that a member belongs to.
func (p *Project) ClassOf(member language.Symbol) (language.Symbol, bool) {
	if class, ok := p.Symbols(member.File).Around(member.File, member.Offset, isType); ok {
		return p.SymbolAt(member.File, class.Offset), true
	}
	if member.Container == "" {
		return language.Symbol{}, false
	}
	class := p.inFile(member.File, member.Container) // a method that is defined outside its type
	return class.Symbol, class.Kind == Defined
}

func isType(d outline.Definition) bool { return d.Kind.HasMembers() || d.Kind == outline.Type }
