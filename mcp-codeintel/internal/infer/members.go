package infer

import (
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/language"
	"omx/mcp-codeintel/internal/source"
	"omx/shared/outline"
)

// member returns what owner.name stands for.
func (p *Project) member(owner Value, name string) Value {
	switch {
	case owner.Kind == Module:
		return p.ofModule(owner, name)
	case owner.Kind != Defined:
		return Value{Kind: owner.Kind}
	case owner.isCollection:
		return Value{Kind: Foreign}
	}
	if member, ok := p.OwnMember(owner.Symbol, name); ok {
		return Value{Kind: Defined, Symbol: member}
	}
	var inherited Value
	for _, base := range p.bases(owner) {
		v := p.nested(func() Value { return p.member(base, name) })
		if v.Kind == Defined {
			return v
		}
		inherited.Kind = max(inherited.Kind, v.Kind)
	}
	return inherited
}

func (p *Project) ofModule(m Value, name string) Value {
	if v := p.inModule(m.importer, m.module, name); v.Kind != Unknown {
		return v
	}
	below := m.module + "." + name // Python's submodules
	if strings.HasSuffix(m.module, ".") {
		below = m.module + name
	}
	switch {
	case p.locate(m.importer, below) != nil:
		return Value{Kind: Module, importer: m.importer, module: below}
	case p.locate(m.importer, m.module) == nil:
		return Value{Kind: Foreign}
	default:
		return Value{}
	}
}

func (p *Project) bases(class Value) (bases []Value) {
	if class.Kind != Defined || !isType(class.Symbol.Definition) {
		return nil
	}
	for _, offset := range p.Language.Bases(class.Symbol) {
		bases = append(bases, p.Resolve(class.Symbol.File, offset))
	}
	return bases
}

// OwnMember returns a member that a type defines itself.
func (p *Project) OwnMember(class language.Symbol, name string) (language.Symbol, bool) {
	container := outline.Qualify(class.Container, class.Name)
	for _, file := range p.filesOf(class, strings.TrimPrefix(name, "#")) {
		for _, d := range p.Symbols(file).Definitions {
			// Functions may each have a class of the same name.
			isInside := class.Container == "" || (class.Line <= d.Line && d.Line <= class.EndLine)
			if d.Name == name && d.Container == container && isInside {
				return p.SymbolAt(file, d.Offset), true
			}
		}
	}
	return p.unlistedField(class, name)
}

// filesOf returns the files that have a word, among those that may define a type's members.
func (p *Project) filesOf(class language.Symbol, word string) []*source.File {
	found := []*source.File{class.File}
	for _, path := range p.locate(class.File, "") {
		if file, err := p.Read(path); err == nil && path != class.File.Path && len(p.Uses(file, word)) > 0 {
			found = append(found, file)
		}
	}
	return found
}

// unlistedField finds a field that a constructor declares or assigns, or that is embedded.
func (p *Project) unlistedField(class language.Symbol, name string) (language.Symbol, bool) {
	file := class.File
	for _, use := range p.Uses(file, name) {
		if line := file.LineOf(use) + 1; line < class.Line || line > class.EndLine {
			continue
		}
		if p.Traits.Inheritance == language.Hides && slices.Contains(p.Language.Bases(class), use) {
			base := p.Resolve(file, use)
			return base.Symbol, base.Kind == Defined
		}
		qualifier := file.PreviousWord(use)
		if file.FollowsDot(use) {
			qualifier = file.PreviousWord(len(file.Before(use)) - 1)
		}
		isField := slices.Contains(p.Traits.Self, qualifier) || slices.Contains(p.Traits.FieldModifiers, qualifier)
		if _, isBound := p.Language.Binding(file, use); isBound && isField {
			return p.SymbolAt(file, use), true
		}
	}
	return language.Symbol{}, false
}

// Satisfies reports whether a type has every method that an interface lists.
func (p *Project) Satisfies(class, iface language.Symbol) bool {
	container := outline.Qualify(iface.Container, iface.Name)
	return !slices.ContainsFunc(p.Symbols(iface.File).Definitions, func(d outline.Definition) bool {
		isRequired := d.Container == container && d.Kind == outline.Method && iface.File.Next(d.Offset+len(d.Name)) != '?'
		return isRequired && p.member(Value{Kind: Defined, Symbol: class}, d.Name).Kind == Unknown
	})
}
