package navigate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/infer"
	"omx/mcp-codeintel/internal/language"
	"omx/mcp-codeintel/internal/lsp"
	"omx/mcp-codeintel/internal/symbols"
	"omx/mcp-codeintel/internal/workspace"
)

// maxAsked is how many symbols of one change a language server is asked about. Inference does the others.
const maxAsked = 20

// Impact is what a change can affect.
type Impact struct {
	Symbols   []language.Symbol
	Callers   []Target // of a type or a variable, its uses
	Overrides []Target
	Tests     []Test
	Commands  []language.Command // with absolute folders
	Origin

	backends, doubts []string
}

func (i *Impact) merge(o Origin) {
	if !slices.Contains(i.backends, o.Backend) {
		i.backends = append(i.backends, o.Backend)
	}
	i.doubt(o.Note)
}

func (i *Impact) doubt(reason string) {
	if reason != "" && !slices.Contains(i.doubts, reason) {
		i.doubts = append(i.doubts, reason)
	}
}

// Impact finds what depends on the change. With approximate set it starts no language server.
func (n *Navigator) Impact(ctx context.Context, change Change, approximate bool) (*Impact, error) {
	impact := new(Impact)
	var reached []Target // the places from which the search for tests starts
	for i, t := range change.Edited {
		err := n.withBestAudit(ctx, t, approximate || i >= maxAsked, func(server *lsp.Server, a *audit) error {
			overrides := a.overridesAndBases(ctx, server)
			users, err := a.dependents(ctx, server)
			if err != nil {
				return err
			}
			impact.Symbols = append(impact.Symbols, a.symbol)
			impact.Callers, impact.Overrides = append(impact.Callers, users.Uses...), append(impact.Overrides, overrides...)
			impact.merge(users.Origin)
			reached = append(reached, Target{a.symbol.File, a.symbol.Offset, t.Word})
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	for _, removed := range change.Removed {
		uses, err := n.leftoverUses(ctx, removed)
		if err != nil {
			return nil, err
		}
		if len(uses) > 0 {
			impact.Callers = append(impact.Callers, uses...)
			impact.doubt(fmt.Sprintf("%s is gone, and its uses were found by name", removed.Name))
		}
	}
	impact.doubt(change.Doubt)
	impact.Callers, impact.Overrides = inOrder(impact.Callers), inOrder(impact.Overrides)
	if err := n.findTests(ctx, impact, slices.Concat(reached, impact.Callers, change.Tests)); err != nil {
		return nil, err
	}
	impact.Origin = Origin{cmp.Or(strings.Join(impact.backends, ", "), inference), len(impact.doubts) == 0, strings.Join(impact.doubts, "; ")}
	return impact, nil
}

// dependents returns the calls of a function, and the uses of anything else.
func (a *audit) dependents(ctx context.Context, server *lsp.Server) (Places, error) {
	switch {
	case symbols.IsFunction(a.symbol.Definition):
		return a.calls(ctx, server)
	case server != nil:
		return a.references(ctx, server, false)
	default:
		uses, err := a.likelyUses(ctx)
		return Places{uses, a.origin(inference)}, err
	}
}

// overridesAndBases returns the definitions that have to change with the symbol.
func (a *audit) overridesAndBases(ctx context.Context, server *lsp.Server) (found []Target) {
	isType := a.symbol.Kind.HasMembers()
	if !isType && !a.symbol.IsMember() {
		return nil
	}
	own := *a // whose findings say nothing about the calls
	own.answered = maps.Clone(a.answered)
	if server != nil {
		locations, _ := server.Implementations(ctx, a.target.File, a.target.Offset) // not every server has them
		found = own.take(ctx, locations)
	}
	derived, _ := own.derived(ctx, "") // the calls will meet the same error
	for _, base := range a.overriddenBy(ctx, a.symbol) {
		found = append(found, Target{base.File, base.Offset, base.Name})
	}
	return slices.DeleteFunc(append(found, derived.Uses...), func(t Target) bool {
		return a.own[t.spot()] || a.workspace.OwnerOf(ctx, a.Tree.Root, t.File.Path) == workspace.Dependency
	})
}

// leftoverUses returns the places that have a deleted definition's name, and now mean nothing of the project's.
func (n *Navigator) leftoverUses(ctx context.Context, removed language.Symbol) (uses []Target, err error) {
	p, err := infer.NewProject(ctx, n.Workspace, n.Index, n.Workspace.Project.Root, language.Of(removed.File))
	if err != nil {
		return nil, err
	}
	found, _, err := p.Scan(ctx, removed.Name)
	for _, file := range found {
		for _, offset := range p.Uses(file, removed.Name) {
			kind := p.Resolve(file, offset).Kind
			if kind == infer.Unknown || (kind == infer.Foreign && !file.FollowsDot(offset) && !removed.IsMember()) {
				uses = append(uses, Target{file, offset, removed.Name})
			}
		}
	}
	return uses, err
}
