package navigate

import (
	"context"
	"fmt"
	"slices"

	"omx/mcp-codeintel/internal/language"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/outline"
)

// relation is what an occurrence of a name has to do with a symbol. The closest is the greatest.
type relation int

const (
	unrelated   relation = iota
	untyped              // it is reached through a value that has no type
	unresolved           // nothing says what it means
	relative             // a member that overrides the same one, or that may override it
	overriding           // a member that overrides the symbol
	byInterface          // one is a member of an interface that the other's type satisfies
	overridden           // a member that the symbol overrides, so a call of it may run the symbol
	identical
)

// relations is what an audit knows about the symbols that have the target's name.
type relations struct {
	own       map[spot]bool              // the symbol's definitions
	family    map[spot]bool              // the members that share its name because one overrides another
	overrides map[spot][]language.Symbol // by member, those that it overrides
}

// identify finds the target's definition, and the members that this overrides.
func (a *audit) identify(ctx context.Context, r resolver) {
	a.resolver = r
	a.relations = relations{map[spot]bool{}, map[spot]bool{}, map[spot][]language.Symbol{}}
	definitions := r.resolve(ctx, a.target).definitions
	if _, isListed := a.Symbols(a.target.File).At(a.target.Offset); isListed || len(definitions) == 0 {
		definitions = slices.Insert(definitions, 0, a.SymbolAt(a.target.File, a.target.Offset))
	}
	a.symbol = definitions[max(0, slices.IndexFunc(definitions, func(s language.Symbol) bool { return s.Name == a.target.Word }))]
	for _, d := range definitions {
		a.own[spotOf(d)] = true
	}
	a.addToFamily(ctx, a.symbol)
}

func (a *audit) addToFamily(ctx context.Context, member language.Symbol) {
	a.family[spotOf(member)] = true
	for _, base := range a.overriddenBy(ctx, member) {
		a.family[spotOf(base)] = true
	}
}

// doubtLibraryBase says so if the symbol overrides a library's method, which the library calls by that name.
func (a *audit) doubtLibraryBase(ctx context.Context) (hasOne bool) {
	for _, base := range a.overriddenBy(ctx, a.symbol) {
		if a.workspace.OwnerOf(ctx, a.Tree.Root, base.File.Path) == workspace.Dependency {
			a.doubt(fmt.Sprintf("it overrides %s of a dependency, which may call it", outline.Qualify(base.Container, base.Name)))
			return true
		}
	}
	return false
}

func (a *audit) relationOf(ctx context.Context, o occurrence) relation {
	switch {
	case len(o.definitions) > 0:
	case o.isForeign:
		return unrelated
	case o.isUntyped:
		return untyped
	default:
		return unresolved
	}
	closest := unrelated
	for _, d := range o.definitions {
		closest = max(closest, a.relationTo(ctx, d))
	}
	return closest
}

func (a *audit) relationTo(ctx context.Context, other language.Symbol) relation {
	if a.own[spotOf(other)] {
		return identical
	}
	if other.Name != a.symbol.Name {
		return unrelated
	}
	if a.Language.AreOne(a.symbol, other) {
		return identical
	}
	if !a.symbol.IsMember() || !other.IsMember() {
		return unrelated
	}
	has := func(members []language.Symbol, wanted language.Symbol) bool {
		return slices.ContainsFunc(members, func(m language.Symbol) bool {
			return spotOf(m) == spotOf(wanted) || a.Language.AreOne(m, wanted)
		})
	}
	bases := a.overriddenBy(ctx, other)
	switch {
	case has(a.overriddenBy(ctx, a.symbol), other):
		return overridden
	case has(bases, a.symbol):
		return overriding
	case a.family[spotOf(other)], slices.ContainsFunc(bases, func(base language.Symbol) bool { return a.family[spotOf(base)] }):
		return relative
	case a.implements(a.symbol, other), a.implements(other, a.symbol):
		return byInterface
	default:
		return unrelated
	}
}

// implements reports whether wanted is a member of an interface that the type of member satisfies.
func (a *audit) implements(member, wanted language.Symbol) bool {
	iface, ok := a.ClassOf(wanted)
	if !ok || !a.Language.IsInterface(iface) || (member.Kind != outline.Method && wanted.Kind != outline.Method) {
		return false
	}
	class, ok := a.ClassOf(member)
	return ok && a.Satisfies(class, iface)
}

// overriddenBy returns the members of the same name in the bases of a member's type, at any distance.
func (a *audit) overriddenBy(ctx context.Context, member language.Symbol) []language.Symbol {
	found, isKnown := a.overrides[spotOf(member)]
	if isKnown || !member.IsMember() || a.Traits.Inheritance == language.Hides {
		return found
	}
	if class, ok := a.ClassOf(member); ok {
		for _, base := range a.ancestors(ctx, class) {
			if inherited, ok := a.OwnMember(base, member.Name); ok {
				found = append(found, inherited)
			}
		}
	}
	a.overrides[spotOf(member)] = found
	return found
}

// ancestors returns all that a type derives from.
func (a *audit) ancestors(ctx context.Context, class language.Symbol) []language.Symbol {
	lineage := []language.Symbol{class}
	seen := map[spot]bool{spotOf(class): true}
	for i := 0; i < len(lineage); i++ {
		file := lineage[i].File
		for _, offset := range a.Language.Bases(lineage[i]) {
			word, _ := file.WordAt(offset)
			for _, base := range a.resolver.resolve(ctx, Target{file, offset, word}).definitions {
				if base.Kind.HasMembers() && !seen[spotOf(base)] {
					seen[spotOf(base)], lineage = true, append(lineage, base)
				}
			}
		}
	}
	return lineage[1:]
}
