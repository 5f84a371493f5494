package navigate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"omx/mcp-codeintel/internal/infer"
	"omx/mcp-codeintel/internal/language"
	"omx/mcp-codeintel/internal/lsp"
	"omx/mcp-codeintel/internal/symbols"
	"omx/shared/fault"
	"omx/shared/outline"
)

// inference is the backend of the answers that package infer gives.
const inference = "parsers"

// errApproximate is why no server is asked when the caller wants none.
var errApproximate = errors.New("no language server was asked")

// Callers finds the calls of the function t. With approximate set it starts no language server.
func (n *Navigator) Callers(ctx context.Context, t Target, approximate bool) (Places, error) {
	var places Places
	err := n.withBestAudit(ctx, t, approximate, func(server *lsp.Server, a *audit) (err error) {
		isData := !symbols.IsBlock(a.symbol.Definition)
		if isData && !slices.ContainsFunc(a.occurrences(), hasArguments) {
			return fault.New(fault.InvalidInput, "%s is never called; for its uses, ask %s", t.Word, n.Workspace.Spell("lsp_find_references"))
		}
		places, err = a.calls(ctx, server)
		return err
	})
	return places, err
}

// withBestAudit is withServer, but goes on by inference and with no server if none can answer.
func (n *Navigator) withBestAudit(ctx context.Context, t Target, approximate bool, work func(*lsp.Server, *audit) error) error {
	cause := errApproximate
	if !approximate {
		cause = n.withServer(ctx, t, work)
	}
	if !canFallBack(cause) || fault.CodeOf(cause) == fault.InvalidInput {
		return cause
	}
	a, err := n.openAudit(ctx, t)
	if err != nil {
		return err
	}
	a.doubts = slices.Insert(a.doubts, 0, "approximate: "+cause.Error())
	a.identify(ctx, inferredResolver{a.Project})
	return work(nil, a)
}

// calls starts from the server's answer, if there is a server.
func (a *audit) calls(ctx context.Context, server *lsp.Server) (Places, error) {
	backend, calls := inference, []Target{}
	if server != nil {
		locations, err := server.Calls(ctx, a.target.File, a.target.Offset)
		if err != nil && !errors.Is(err, lsp.ErrNoCalls) {
			return Places{}, err
		}
		backend, calls = server.Spec.Name, a.take(ctx, locations)
	}
	var passed []Target
	isOnlyOne := server == nil && a.isOnlyDefinition()
	err := a.run(ctx, func(use Target, r relation) (bool, error) {
		if r == unresolved && server == nil && a.isCall(use) && (isOnlyOne || !a.Traits.FollowsImports) {
			r = identical
		}
		switch {
		case r <= unresolved:
			return server == nil && !a.isCall(use), nil
		case r < byInterface && !a.Traits.SharesCalls, a.isDeclaration(use), r == overridden && a.isOnSuper(use):
		case a.IsInImport(use.File, use.Offset):
			calls = append(calls, a.callsOfAliases(ctx, use)...)
		case a.isCall(use):
			calls = append(calls, a.answer(use))
		case r == identical && symbols.IsFunction(a.symbol.Definition):
			passed = append(passed, use)
		}
		return true, nil
	})
	if len(passed) > 0 {
		a.doubt(fmt.Sprintf("%s is also passed on as a value, and may be called through it: %s", a.target.Word, namePlaces(a.workspace, passed)))
	}
	if a.Language.IsCalledImplicitly(a.symbol) {
		a.doubt("the language also calls it without its name")
	}
	a.doubtLibraryBase(ctx)
	err = cmp.Or(err, a.findMentions(ctx))
	return Places{inOrder(calls), a.origin(backend)}, err
}

func (a *audit) occurrences() (all []Target) {
	for _, file := range a.users {
		for _, offset := range a.Uses(file, a.target.Word) {
			all = append(all, Target{file, offset, a.target.Word})
		}
	}
	return all
}

// isOnlyDefinition reports whether the project defines the name for nothing but the symbol.
func (a *audit) isOnlyDefinition() bool {
	return !slices.ContainsFunc(a.occurrences(), func(use Target) bool {
		if !a.isDeclaration(use) || a.family[use.spot()] {
			return false
		}
		other := a.SymbolAt(use.File, use.Offset)
		return other.IsMember() == a.symbol.IsMember() && !a.Language.AreOne(a.symbol, other)
	})
}

// callsOfAliases returns the calls by the other names that an import gives the symbol.
func (a *audit) callsOfAliases(ctx context.Context, imported Target) (calls []Target) {
	file := imported.File
	for _, i := range a.Imports(file) {
		if i.Name != imported.Word || i.Local == i.Name || imported.Offset < i.Start || imported.Offset >= i.End {
			continue
		}
		for _, offset := range a.Uses(file, i.Local) {
			use := Target{file, offset, i.Local}
			if a.isCall(use) && !a.IsInImport(file, offset) && a.relationOf(ctx, occurrence{use, a.resolver.resolve(ctx, use)}) == identical {
				calls = append(calls, use)
			}
		}
	}
	return calls
}

func (a *audit) isCall(use Target) bool {
	if infer.IsAccessor(a.symbol) || (a.Traits.Calls == language.AnyUse && symbols.IsFunction(a.symbol.Definition)) {
		return use.File.Next(use.Offset+len(use.Word)) != ':' || use.File.FollowsDot(use.Offset) // not a key or a label
	}
	return hasArguments(use)
}

// hasArguments recognises a call, a decorator, a tagged template and an element of JSX.
func hasArguments(use Target) bool {
	file, end := use.File, use.Offset+len(use.Word)
	if end < len(file.Text) && file.Text[end] == '<' {
		end = max(end, file.Closing(end)+1)
	}
	rest := bytes.TrimPrefix(bytes.TrimPrefix(file.Code()[end:], []byte("?.")), []byte("!"))
	start := use.Offset
	for file.FollowsDot(start) {
		_, start = file.WordAt(len(file.Before(start)) - 1)
	}
	if file.PreviousWord(use.Offset) == "function" { // the name of a function expression
		return false
	}
	isElement := start > 1 && file.Text[start-1] == '<' && !outline.IsWordByte(file.Text[start-2])
	return bytes.HasPrefix(bytes.TrimLeft(rest, " "), []byte("(")) || bytes.HasPrefix(rest, []byte("`")) ||
		isElement || file.Previous(start) == '@' || file.PreviousWord(start) == "new"
}

// isOnSuper reports whether a use is that of a base's own member, which no override replaces.
func (a *audit) isOnSuper(use Target) bool {
	before := bytes.TrimSuffix(bytes.TrimSuffix(use.File.Before(use.Offset), []byte(".")), []byte("()"))
	return slices.Contains(a.Traits.Super, use.File.PreviousWord(len(before)))
}
