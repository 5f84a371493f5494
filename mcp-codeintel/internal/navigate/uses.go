package navigate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/language"
	"omx/mcp-codeintel/internal/lsp"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/symbols"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/fault"
	"omx/shared/outline"
)

// Origin says where an answer comes from. Every reply has one.
type Origin struct {
	Backend string `json:"backend"`
	Exact   bool   `json:"exact"`
	Note    string `json:"note,omitempty"`
}

// Places is the answer to a question about where a symbol is used.
type Places struct {
	Uses []Target // in order of file and position
	Origin
}

// withServer runs work on an audit of t, once the server is ready to search all the files that have the name.
func (n *Navigator) withServer(ctx context.Context, t Target, work func(*lsp.Server, *audit) error) error {
	return n.Pool.With(ctx, n.Workspace, n.Config, t.File.Path, func(server *lsp.Server) error {
		a, err := n.openAudit(ctx, t)
		if err != nil {
			return err
		}
		doubt, err := server.Cover(ctx, t.File, a.users)
		if err != nil {
			return err
		}
		a.doubt(doubt)
		a.identify(ctx, serverResolver{a.Project, server})
		return work(server, a)
	})
}

// take puts a server's places into the answer. It drops those in another
// checkout, and those that its index remembers of deleted files.
func (a *audit) take(ctx context.Context, locations []lsp.Location) (uses []Target) {
	isCopy := map[string]bool{}
	for _, l := range locations {
		file, err := a.Read(l.Path)
		if err != nil {
			if fault.CodeOf(err) != fault.NotFound {
				a.doubt(fmt.Sprintf("the answer leaves out %s, which cannot be read", a.workspace.Show(l.Path)))
			}
			continue
		}
		if _, isKnown := isCopy[file.Path]; !isKnown {
			isCopy[file.Path] = file.Path != a.target.File.Path && a.workspace.OwnerOf(ctx, a.Tree.Root, file.Path) == workspace.Copy
		}
		if !isCopy[file.Path] {
			uses = append(uses, a.answer(nameAt(file, file.Offset(l.Position), a.target.Word)))
		}
	}
	return uses
}

func (a *audit) answer(use Target) Target {
	a.answered[use.spot()] = true
	return use
}

// nameAt returns the word at offset or, if the name ends a dotted path that starts there, the name.
func nameAt(file *source.File, offset int, name string) Target {
	word, start := file.WordAt(offset)
	for next, at := word, start; next != name; {
		dot := at + len(next)
		if dot >= len(file.Text) || !strings.ContainsRune(".#'\"", rune(file.Text[dot])) {
			return Target{file, offset, word}
		}
		next, at = file.WordAt(dot + 1)
		if next == name {
			return Target{file, at, name}
		}
	}
	return Target{file, start, word}
}

func inOrder(uses []Target) []Target {
	slices.SortFunc(uses, func(a, b Target) int {
		return cmp.Or(cmp.Compare(a.File.Path, b.File.Path), cmp.Compare(a.Offset, b.Offset))
	})
	return slices.CompactFunc(uses, func(a, b Target) bool { return a.spot() == b.spot() })
}

// References finds the uses of t.
func (n *Navigator) References(ctx context.Context, t Target, withDeclaration bool) (Places, error) {
	var places Places
	err := n.withServer(ctx, t, func(server *lsp.Server, a *audit) (err error) {
		places, err = a.references(ctx, server, withDeclaration)
		return err
	})
	if canFallBack(err) {
		return n.referencesByName(ctx, t, withDeclaration, err)
	}
	return places, err
}

func (a *audit) references(ctx context.Context, server *lsp.Server, withDeclaration bool) (Places, error) {
	locations, err := server.References(ctx, a.target.File, a.target.Offset, withDeclaration)
	if err != nil {
		return Places{}, err
	}
	// "Unused" and "unknown to the server" must not look alike.
	if len(locations) == 0 && len(a.resolver.resolve(ctx, a.target).definitions) == 0 {
		return Places{}, fmt.Errorf("%s does not know this symbol", server.Spec.Name)
	}
	uses := a.take(ctx, locations)
	err = a.run(ctx, func(use Target, r relation) (bool, error) {
		isUse := r >= byInterface && !a.isDeclaration(use)
		if isUse || (r == identical && withDeclaration) {
			uses = append(uses, a.answer(use))
		}
		return r > unresolved, nil
	})
	err = cmp.Or(err, a.findMentions(ctx))
	return Places{inOrder(uses), a.origin(server.Spec.Name)}, err
}

func (n *Navigator) referencesByName(ctx context.Context, t Target, withDeclaration bool, cause error) (Places, error) {
	a, err := n.openAudit(ctx, t)
	if err != nil {
		return Places{}, err
	}
	var uses []Target
	for _, file := range a.users {
		for _, offset := range a.Uses(file, t.Word) {
			if withDeclaration || !isListedAt(a.Symbols(file), offset) {
				uses = append(uses, Target{file, offset, t.Word})
			}
		}
	}
	a.doubts = slices.Insert(a.doubts, 0, "approximate, by name outside comments and strings: "+cause.Error())
	return Places{inOrder(uses), a.origin("identifiers")}, nil
}

func isListedAt(list symbols.List, offset int) bool {
	_, isListed := list.At(offset)
	return isListed
}

// canFallBack reports whether an approximate answer should stand in for the
// server's. One that is merely slow will do better at the next call.
func canFallBack(err error) bool { return err != nil && fault.CodeOf(err) != lsp.NotReady }

// Implementations finds what implements the interface or method t.
func (n *Navigator) Implementations(ctx context.Context, t Target) (Places, error) {
	var places Places
	err := n.withServer(ctx, t, func(server *lsp.Server, a *audit) error {
		locations, err := server.Implementations(ctx, t.File, t.Offset)
		if fault.CodeOf(err) == workspace.Unsupported && a.Traits.Inheritance == language.Overrides {
			places, err = a.derived(ctx, server.Spec.Name)
			return err
		}
		if err != nil {
			return err
		}
		uses := a.take(ctx, locations)
		// What the server does not find among the references, it has not searched for implementations either.
		searched, err := server.References(ctx, t.File, t.Offset, true)
		if err != nil {
			return err
		}
		a.take(ctx, searched)
		err = a.run(ctx, func(use Target, r relation) (bool, error) {
			isKnown := r != identical && r > unresolved && (r != byInterface || a.Language.ChecksInterfaces(use.File))
			return isKnown, nil
		})
		places = Places{inOrder(uses), a.origin(server.Spec.Name)}
		return err
	})
	return places, err
}

// derived finds the members that override the symbol or, of a type, those that name it as a base.
func (a *audit) derived(ctx context.Context, backend string) (Places, error) {
	var uses []Target
	err := a.run(ctx, func(use Target, r relation) (bool, error) {
		if (r == overriding || r == byInterface) && a.isDeclaration(use) {
			uses = append(uses, use)
		}
		class, isInHead := a.Symbols(use.File).Around(use.File, use.Offset, func(d outline.Definition) bool { return d.Kind.HasMembers() })
		isBase := isInHead && slices.Contains(a.Language.Bases(a.SymbolAt(use.File, class.Offset)), use.Offset)
		if isBase && r == identical {
			uses = append(uses, Target{use.File, class.Offset, class.Name})
		}
		return r > unresolved || (!isBase && !a.isDeclaration(use)), nil
	})
	if !a.symbol.IsMember() {
		a.doubt("only the types that name it as a base are listed")
	}
	return Places{inOrder(uses), a.origin(backend)}, err
}
