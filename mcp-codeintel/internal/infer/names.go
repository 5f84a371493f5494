package infer

import (
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/language"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/symbols"
	"omx/shared/outline"
)

// maxDepth ends a chain of questions that goes round in a circle, or very far.
const maxDepth = 24

// Kind says how much is known about a Value.
type Kind int

// The kinds of value.
const (
	Unknown Kind = iota // we could not tell
	Untyped             // it comes from a parameter without a type, so no type checker can tell either
	Foreign             // it is built in, or a library's
	Module
	Defined
)

// Value is what a name or an expression stands for. A type and its instances are one value.
type Value struct {
	Kind   Kind
	Symbol language.Symbol // if it is Defined

	isCollection bool         // of Symbol
	importer     *source.File // of a module
	module       string
}

func (p *Project) defined(file *source.File, offset int) Value {
	return Value{Kind: Defined, Symbol: p.SymbolAt(file, offset)}
}

// nested asks a question on behalf of another.
func (p *Project) nested(ask func() Value) Value {
	if p.depth >= maxDepth {
		return Value{}
	}
	p.depth++
	defer func() { p.depth-- }()
	return ask()
}

// Resolve returns what the word at offset stands for.
func (p *Project) Resolve(file *source.File, offset int) Value {
	at := place{file.Path, offset}
	v, ok := p.resolved[at]
	if !ok {
		p.resolved[at] = Value{} // a value that depends on itself is unknown
		v = p.nested(func() Value { return p.resolve(file, offset) })
		p.resolved[at] = v
	}
	return v
}

func (p *Project) resolve(file *source.File, offset int) Value {
	word, _ := file.WordAt(offset)
	if _, isDefinition := p.Symbols(file).At(offset); isDefinition {
		return p.defined(file, offset)
	}
	switch {
	case !p.Traits.FollowsImports:
		return Value{}
	case file.FollowsDot(offset):
		dot := len(file.Before(offset)) - 1
		if file.Text[dot] == '#' {
			word, dot = "#"+word, dot-1
		}
		return p.member(p.ending(file, dot), word)
	case slices.Contains(p.Traits.Self, word):
		return p.self(file, offset)
	case slices.Contains(p.Traits.Super, word):
		if bases := p.bases(p.self(file, offset)); len(bases) > 0 {
			return bases[0]
		}
		return Value{}
	}
	for _, i := range p.Imports(file) {
		if i.Start <= offset && offset < i.End && i.Name == word {
			return p.imported(file, i)
		}
	}
	return p.inScope(file, offset, word)
}

func (p *Project) self(file *source.File, offset int) Value {
	if class, ok := p.Symbols(file).Around(file, offset, isType); ok {
		return p.defined(file, class.Offset)
	}
	return Value{}
}

// inScope looks a name up in the blocks around offset, and then in the file.
func (p *Project) inScope(file *source.File, offset int, name string) Value {
	code, uses := file.Code(), p.Uses(file, name)
	next, _ := slices.BinarySearch(uses, offset+1)
	closedBlocks, scanned := 0, offset
	for _, use := range slices.Backward(uses[:next]) {
		for ; scanned > use; scanned-- {
			switch code[scanned-1] {
			case '}':
				closedBlocks++
			case '{':
				closedBlocks = max(closedBlocks-1, 0)
			}
		}
		isInPattern := closedBlocks == 1 && file.Next(file.Closing(file.Enclosing(use))+1) == '='
		if (closedBlocks == 0 || isInPattern) && p.binds(file, use, offset) {
			return p.defined(file, use)
		}
	}
	for _, d := range p.Symbols(file).Definitions { // a function may be defined below its use
		if d.Name == name && d.Container != "" && d.Kind == outline.Function {
			if s := p.SymbolAt(file, d.Offset); s.Sees(file, offset) {
				return p.defined(file, d.Offset)
			}
		}
	}
	return p.inFile(file, name)
}

// binds reports whether the name at use is a declaration that holds at offset.
func (p *Project) binds(file *source.File, use, offset int) bool {
	if file.FollowsDot(use) {
		return false
	}
	d, isListed := p.Symbols(file).At(use)
	if !isListed || !symbols.IsBlock(d) {
		binding, ok := p.Language.Binding(file, use)
		isInOwnValue := use != offset && binding.Kind >= language.Assigned && offset < endOfExpression(file, binding.At)
		if !ok || isInOwnValue || p.IsInImport(file, use) || endsBefore(file, use, offset) {
			return false
		}
	}
	s := p.SymbolAt(file, use)
	return !s.IsMember() && (s.Parent.Name == "" || s.Sees(file, offset))
}

// endsBefore reports whether the name at use is a parameter of a function that ends before offset.
func endsBefore(file *source.File, use, offset int) bool {
	open := file.Enclosing(use)
	if open < 0 || file.Text[open] != '(' {
		return false
	}
	code := file.Code()
	for at := file.Closing(open) + 1; at > 0 && at <= offset && code[at] != '\n'; at++ {
		closing := file.Closing(at)
		switch {
		case code[at] == '{' && closing >= 0:
			return closing < offset
		case code[at] == ')':
			return true
		case closing >= 0:
			at = closing
		}
	}
	return false
}

// inFile looks a name up among what a file defines and imports, and then in its package.
func (p *Project) inFile(file *source.File, name string) Value {
	if v := p.topLevel(file, name); v.Kind != Unknown {
		return v
	}
	if v := p.inModule(file, "", name); v.Kind != Unknown {
		return v
	}
	return Value{Kind: Foreign}
}

// topLevel returns what a file defines or imports under a name.
func (p *Project) topLevel(file *source.File, name string) Value {
	for _, d := range p.Symbols(file).Definitions {
		isTopLevel := d.Container == "" || strings.HasSuffix(d.Container, "exports")
		if d.Name == name && isTopLevel && (symbols.IsBlock(d) || !p.IsInImport(file, d.Offset)) {
			return p.defined(file, d.Offset)
		}
	}
	imports := p.Imports(file)
	for _, i := range imports {
		isPlainExport := i.Module == "" && i.Name == name
		if i.Local == name && !isPlainExport {
			return p.imported(file, i)
		}
	}
	for _, i := range imports {
		if i.Local != language.AllNames {
			continue
		}
		if v := p.inModule(file, i.Module, name); v.Kind != Unknown {
			return v
		}
	}
	return Value{}
}

func (p *Project) imported(file *source.File, i language.Import) Value {
	if i.Module == "" {
		return p.nested(func() Value { return p.topLevel(file, i.Name) })
	}
	module := Value{Kind: Module, importer: file, module: i.Module}
	if i.Name != "" {
		return p.member(module, i.Name)
	}
	return module
}

// inModule looks a name up in the files of a module.
func (p *Project) inModule(from *source.File, module, name string) Value {
	return p.nested(func() Value {
		for _, path := range p.locate(from, module) {
			file, err := p.Read(path)
			if err != nil || path == from.Path || !p.mayExport(file, name, module) {
				continue
			}
			// The files of one package do not share their imports.
			if v := p.topLevel(file, name); v.Kind == Defined || (module != "" && v.Kind != Unknown) {
				return v
			}
		}
		return Value{}
	})
}

// mayExport spares parsing the files of a package that lack a name.
func (p *Project) mayExport(file *source.File, name, module string) bool {
	passesOn := func(i language.Import) bool { return i.Local == language.AllNames || i.Local == name }
	return len(p.Uses(file, name)) > 0 || (module != "" && slices.ContainsFunc(p.Imports(file), passesOn))
}
