package navigate

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"omx/mcp-codeintel/internal/infer"
	"omx/mcp-codeintel/internal/language"
	"omx/mcp-codeintel/internal/symbols"
	"omx/shared/files"
	"omx/shared/outline"
)

// The bounds of the walk from callers to their callers.
const (
	maxSteps     = 8
	maxFunctions = 400
	walkTime     = 10 * time.Second
)

// Test is a test that reaches a change.
type Test struct {
	Target        // where it uses the next thing on the way
	Name   string // empty for code that serves all the tests of its file
	Steps  int    // the functions between it and the change
}

// testSearch walks from places to the functions that hold them, and on to those functions' uses.
type testSearch struct {
	*infer.Project
	*Navigator
	impact  *Impact
	visited map[spot]bool
	tests   map[language.Test]Test
}

// findTests adds the tests that reach the places, and their commands.
func (n *Navigator) findTests(ctx context.Context, impact *Impact, places []Target) error {
	type codeBase struct {
		root     string
		language language.Language
	}
	groups, roots := map[codeBase][]Target{}, map[string]string{}
	for _, t := range places {
		if roots[t.File.Path] == "" {
			roots[t.File.Path] = n.Workspace.RootOf(t.File.Path)
		}
		base := codeBase{roots[t.File.Path], language.Of(t.File)}
		groups[base] = append(groups[base], t)
	}
	for base, places := range groups {
		p, err := infer.NewProject(ctx, n.Workspace, n.Index, base.root, base.language)
		if err != nil {
			return err
		}
		s := testSearch{p, n, impact, map[spot]bool{}, map[language.Test]Test{}}
		if err := s.walk(ctx, places); err != nil {
			return err
		}
		impact.Tests = slices.AppendSeq(impact.Tests, maps.Values(s.tests))
		for _, command := range base.language.TestCommands(base.root, slices.Collect(maps.Keys(s.tests))) {
			command.Dir = filepath.Join(base.root, command.Dir)
			impact.Commands = append(impact.Commands, command)
		}
	}
	slices.SortFunc(impact.Tests, func(a, b Test) int {
		return cmp.Or(cmp.Compare(a.Steps, b.Steps), cmp.Compare(a.File.Path, b.File.Path), cmp.Compare(a.Offset, b.Offset))
	})
	slices.SortFunc(impact.Commands, func(a, b language.Command) int {
		return cmp.Or(cmp.Compare(a.Dir, b.Dir), slices.Compare(a.Argv, b.Argv))
	})
	return nil
}

func (s *testSearch) walk(ctx context.Context, places []Target) error {
	deadline := time.Now().Add(walkTime)
	for steps := 0; len(places) > 0; steps++ {
		holders := s.holders(places, steps)
		if len(holders) == 0 {
			return nil
		}
		if steps == maxSteps || len(s.visited) > maxFunctions || time.Now().After(deadline) {
			s.impact.doubt("it is used so widely that more tests may reach it")
			return nil
		}
		names := make([]string, len(holders))
		for i, holder := range holders {
			names[i] = holder.Word
		}
		found, _, err := s.Scan(ctx, names...) // the search for callers has named what cannot be read
		if err != nil {
			return err
		}
		places = nil
		for _, holder := range holders {
			a := newAudit(ctx, s.Workspace, s.Project, holder, found)
			a.identify(ctx, inferredResolver{s.Project})
			uses, err := a.likelyUses(ctx)
			if err != nil {
				return err
			}
			places = append(places, uses...)
		}
	}
	return nil
}

// holders records the places that are in tests, and returns the new definitions that hold the others.
func (s *testSearch) holders(places []Target, steps int) (holders []Target) {
	for _, t := range places {
		function, holder := s.outermost(t)
		if name, isTest := s.Language.TestAt(t.File, t.Offset, function); isTest {
			key := language.Test{Path: s.Name(t.File), Name: name}
			if _, isKnown := s.tests[key]; !isKnown {
				s.tests[key] = Test{t, name, steps}
			}
			continue
		}
		if holder.Name == "" {
			continue
		}
		if symbol := s.SymbolAt(t.File, holder.Offset); s.Language.IsCalledImplicitly(symbol) {
			if class, ok := s.ClassOf(symbol); ok { // a constructor runs where its class is named
				holder = class.Definition
			}
		}
		next := Target{t.File, holder.Offset, holder.Name}
		if next.Offset != t.Offset {
			s.impact.doubt("tests that reach it indirectly were found without a language server")
		}
		if !s.visited[next.spot()] {
			s.visited[next.spot()], holders = true, append(holders, next)
		}
	}
	return holders
}

// outermost returns the outermost function at a place, and that or else the innermost definition there.
func (s *testSearch) outermost(t Target) (function, holder outline.Definition) {
	holder, _ = holderOf(s.Symbols(t.File), t.File, t.File.LineOf(t.Offset))
	if symbols.IsFunction(holder) {
		return holder, holder
	}
	return outline.Definition{}, holder
}

// likelyUses returns the uses that inference finds. It takes those that it cannot
// resolve too, in a test or if the name means nothing else.
func (a *audit) likelyUses(ctx context.Context) (uses []Target, err error) {
	isOnlyOne := a.isOnlyDefinition()
	isHelper := files.RoleOf(a.Name(a.symbol.File)) == files.Test && symbols.IsFunction(a.symbol.Definition)
	err = a.run(ctx, func(use Target, r relation) (bool, error) {
		isInTest := files.RoleOf(a.Name(use.File)) == files.Test
		isLikely := r >= byInterface || (r <= unresolved && (isOnlyOne || isInTest))
		switch {
		case !isLikely || a.isDeclaration(use):
		case a.IsInImport(use.File, use.Offset):
			uses = append(uses, a.callsOfAliases(ctx, use)...)
		default:
			uses = append(uses, use)
		}
		return true, nil
	})
	for _, use := range a.occurrences() { // a test asks for a fixture by a parameter's name
		if isHelper && !a.isDeclaration(use) && files.RoleOf(a.Name(use.File)) == files.Test && a.isParameter(use) {
			uses = append(uses, use)
		}
	}
	return uses, err
}

func (a *audit) isParameter(use Target) bool {
	binding, ok := a.Language.Binding(use.File, use.Offset)
	return ok && a.Traits.HasFixtures && binding.Kind != language.Assigned && use.File.Enclosing(use.Offset) >= 0
}
