package navigate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"omx/mcp-codeintel/internal/index"
	"omx/mcp-codeintel/internal/infer"
	"omx/mcp-codeintel/internal/language"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/workspace"
)

const (
	// maxNamed is how many places a note names.
	maxNamed = 10
	// An audit looks up minLookups places however long that takes, and more while lookupTime lasts.
	minLookups = 300
	lookupTime = 10 * time.Second
)

// audit is the one place that decides whether an answer about a symbol is exact. It is
// exact only if every file of the language was read, and each occurrence of the name
// is in the answer or is shown to mean something else.
type audit struct {
	*infer.Project
	workspace *workspace.Workspace
	resolver  resolver
	target    Target
	symbol    language.Symbol // the target's definition
	holders   []*source.File  // the files that have the name anywhere
	users     []*source.File  // those that have it in code
	relations

	answered    map[spot]bool
	unaccounted []Target
	doubts      []string
}

// spot is where a word starts.
type spot struct {
	path   string
	offset int
}

func (t Target) spot() spot { return spot{t.File.Path, t.Offset} }

func spotOf(s language.Symbol) spot { return spot{s.File.Path, s.Offset} }

// newAudit takes the files that a scan found with the target's name.
func newAudit(ctx context.Context, w *workspace.Workspace, p *infer.Project, t Target, found []*source.File) *audit {
	a := &audit{Project: p, workspace: w, target: t, holders: found, answered: map[spot]bool{}}
	for _, file := range found {
		if len(p.Uses(file, t.Word)) > 0 && w.OwnerOf(ctx, p.Tree.Root, file.Path) != workspace.Copy {
			a.users = append(a.users, file)
		}
	}
	if !slices.ContainsFunc(a.users, func(f *source.File) bool { return f.Path == t.File.Path }) { // git ignores it
		a.users = append(a.users, t.File)
	}
	return a
}

// openAudit lists and scans the files in which t's name may stand.
func (n *Navigator) openAudit(ctx context.Context, t Target) (*audit, error) {
	p, err := infer.NewProject(ctx, n.Workspace, n.Index, n.Workspace.RootOf(t.File.Path), language.Of(t.File))
	if err != nil {
		return nil, err
	}
	found, unread, err := p.Scan(ctx, t.Word)
	if err != nil {
		return nil, err
	}
	a := newAudit(ctx, n.Workspace, p, t, found)
	if len(unread) > 0 {
		a.doubt(index.DescribeUnread(unread))
	}
	return a, nil
}

func (a *audit) doubt(reason string) {
	if reason != "" && !slices.Contains(a.doubts, reason) {
		a.doubts = append(a.doubts, reason)
	}
}

// settler decides about an occurrence that has to do with the symbol and is not in
// the answer. It reports whether the answer now accounts for it.
type settler func(use Target, r relation) (bool, error)

// run goes through the occurrences that the answer lacks.
func (a *audit) run(ctx context.Context, settle settler) error {
	pending, err := a.lookUp(ctx)
	// Each settled place can show that an earlier one is related too.
	for count := -1; err == nil && count != len(pending); {
		count = len(pending)
		pending, err = a.settleAll(ctx, pending, settle)
	}
	for _, o := range pending {
		if a.relationOf(ctx, o) != unrelated {
			a.unaccounted = append(a.unaccounted, o.Target)
		}
	}
	return cmp.Or(err, ctx.Err())
}

// occurrence is a place that has the name, with what it resolves to.
type occurrence struct {
	Target
	resolution
}

func (a *audit) lookUp(ctx context.Context) (all []occurrence, err error) {
	deadline, skipped := time.Now().Add(lookupTime), 0
	for _, file := range a.users {
		for _, offset := range a.Uses(file, a.target.Word) {
			use := Target{file, offset, a.target.Word}
			switch {
			case ctx.Err() != nil:
				return nil, ctx.Err()
			case a.answered[use.spot()], !a.canMean(use):
			case len(all) >= minLookups && time.Now().After(deadline):
				skipped++
			default:
				all = append(all, occurrence{use, a.resolver.resolve(ctx, use)})
			}
		}
	}
	if skipped > 0 {
		a.doubt(fmt.Sprintf("%s is too common: %d other places with the name were not looked at", a.target.Word, skipped))
	}
	return all, nil
}

func (a *audit) canMean(use Target) bool {
	if a.symbol.Name != a.target.Word && a.symbol.Name != "#"+a.target.Word { // an alias, which only its own file has
		return use.File.Path == a.target.File.Path
	}
	return a.Language.CanMean(use.File, use.Offset, a.symbol)
}

func (a *audit) settleAll(ctx context.Context, pending []occurrence, settle settler) (left []occurrence, err error) {
	for _, o := range pending {
		if a.answered[o.spot()] {
			continue
		}
		isSettled := false
		if r := a.relationOf(ctx, o); r != unrelated {
			isSettled, err = settle(o.Target, r)
			if err != nil {
				return nil, err
			}
		}
		if !isSettled {
			left = append(left, o)
		}
	}
	return left, nil
}

// isDeclaration reports whether a use defines its name.
func (a *audit) isDeclaration(use Target) bool {
	return isListedAt(a.Symbols(use.File), use.Offset) || use.spot() == spotOf(a.symbol)
}

// origin is the verdict.
func (a *audit) origin(backend string) Origin {
	doubts := a.doubts
	if len(a.unaccounted) > 0 {
		doubts = append(doubts, fmt.Sprintf("%s may also be meant (unknown types, other builds, macros, strings): %s",
			a.target.Word, namePlaces(a.workspace, a.unaccounted)))
	}
	return Origin{Backend: backend, Exact: len(doubts) == 0, Note: strings.Join(doubts, "; ")}
}

func namePlaces(w *workspace.Workspace, places []Target) string {
	var names []string
	for _, t := range places {
		names = append(names, fmt.Sprint(w.Show(t.File.Path), ":", t.File.LineOf(t.Offset)+1))
	}
	names = slices.Compact(names)
	list := strings.Join(names[:min(len(names), maxNamed)], ", ")
	if len(names) > maxNamed {
		list += fmt.Sprintf(" and %d more", len(names)-maxNamed)
	}
	return list
}
