package navigate

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"omx/mcp-codeintel/internal/index"
	"omx/mcp-codeintel/internal/lsp"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/symbols"
	"omx/shared/fault"
)

// Origin says where an answer comes from. Every reply has one.
type Origin struct {
	Backend string `json:"backend"`
	Exact   bool   `json:"exact"`
	Note    string `json:"note,omitempty"`
}

// Places is the answer to a question about where a symbol is used.
type Places struct {
	Locations []lsp.Location // in order of file and position
	Origin
}

// everywhere asks the server a question whose answer may lie in any file.
func (n *Navigator) everywhere(ctx context.Context, t Target, ask func(*lsp.Server) ([]lsp.Location, error)) (Places, error) {
	var places Places
	err := n.Pool.With(ctx, n.Workspace, n.Config, t.File.Path, func(server *lsp.Server) error {
		doubt, err := server.Cover(ctx, n.Workspace, t.File, t.Word)
		if err != nil {
			return err
		}
		if places.Locations, err = ask(server); err != nil {
			return err
		}
		a := audit{Navigator: n, server: server}
		var missed string
		if server.Spec.SkipsConditional {
			a.seen = make(map[lsp.Location]bool, len(places.Locations))
			for _, l := range places.Locations {
				a.seen[lsp.Location{Path: l.Path, Position: l.Position}] = true
			}
			err = a.check(ctx, t, (*source.File).Conditional)
			missed = a.doubt()
		} else {
			missed, err = a.otherBuilds(ctx, t, places.Locations)
		}
		doubt = joinDoubts(doubt, missed)
		places.Origin = Origin{server.Spec.Name, doubt == "", doubt}
		return err
	})
	places.Locations = inOrder(places.Locations)
	return places, err
}

// otherBuilds says so if Go files that the answer does not cover may use t.
func (a *audit) otherBuilds(ctx context.Context, t Target, answer []lsp.Location) (doubt string, err error) {
	near, far, err := a.server.InOtherBuilds(ctx, t.File, t.Offset, t.Word)
	isCovered := func(u index.Uses) bool {
		return slices.ContainsFunc(answer, func(l lsp.Location) bool { return l.Path == u.File.Path })
	}
	others := slices.DeleteFunc(near, isCovered)
	if len(others) == 0 && len(far) > 0 && a.isMember(ctx, t) {
		others = slices.DeleteFunc(far, isCovered)
	}
	if len(others) == 0 {
		return "", err
	}
	return fmt.Sprintf("exact for this build only; %d files of other systems, tags or modules have the name too, such as %s",
		len(others), a.Workspace.Show(others[0].File.Path)), err
}

// inOrder also drops what a server's index remembers of deleted files.
func inOrder(locations []lsp.Location) []lsp.Location {
	slices.SortFunc(locations, func(a, b lsp.Location) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Position.Line, b.Position.Line), cmp.Compare(a.Position.Character, b.Position.Character))
	})
	lastPath, isGone := "", false
	return slices.DeleteFunc(slices.Compact(locations), func(l lsp.Location) bool {
		if l.Path != lastPath {
			_, err := os.Stat(l.Path)
			lastPath, isGone = l.Path, err != nil
		}
		return isGone
	})
}

// References finds the uses of t.
func (n *Navigator) References(ctx context.Context, t Target, withDeclaration bool) (Places, error) {
	places, err := n.everywhere(ctx, t, func(server *lsp.Server) ([]lsp.Location, error) {
		locations, err := server.References(ctx, t.File, t.Offset, withDeclaration)
		if err != nil {
			return nil, err
		}
		if len(locations) > 0 {
			return n.throughCommonJS(ctx, server, t.Word, locations, withDeclaration)
		}
		// "Unused" and "unknown to the server" must not look alike.
		if known, err := server.References(ctx, t.File, t.Offset, true); err != nil || len(known) > 0 {
			return nil, err
		}
		return nil, fmt.Errorf("%s does not know this symbol", server.Spec.Name)
	})
	if !canFallBack(err) {
		return places, err
	}
	places = Places{Origin: Origin{Backend: "identifiers", Note: "approximate, by name outside comments and strings: " + err.Error()}}
	language := family(t.File.Path)
	found, unread, err := index.FindUses(ctx, n.Workspace, n.Workspace.RootOf(t.File.Path), t.Word,
		func(path string) bool { return family(path) == language })
	if !slices.ContainsFunc(found, func(u index.Uses) bool { return u.File.Path == t.File.Path }) { // git ignores it
		found = append(found, index.Uses{File: t.File, Offsets: t.File.Uses(t.Word)})
	}
	for _, uses := range found {
		declared := map[int]bool{}
		if !withDeclaration {
			for _, d := range symbols.Of(uses.File).Definitions {
				declared[d.Offset] = true
			}
		}
		for _, offset := range uses.Offsets {
			if !declared[offset] {
				places.Locations = append(places.Locations, lsp.Location{Path: uses.File.Path, Position: uses.File.Position(offset)})
			}
		}
	}
	if len(unread) > 0 {
		places.Note += fmt.Sprintf("; %d files were not read, such as %s", len(unread), unread[0])
	}
	return places, err
}

// canFallBack reports whether an approximate answer should stand in for the
// server's. One that is merely slow will do better at the next call.
func canFallBack(err error) bool { return err != nil && fault.CodeOf(err) != lsp.NotReady }

// Implementations finds what implements the interface or method t.
func (n *Navigator) Implementations(ctx context.Context, t Target) (Places, error) {
	return n.everywhere(ctx, t, func(server *lsp.Server) ([]lsp.Location, error) {
		return server.Implementations(ctx, t.File, t.Offset)
	})
}

// Callers finds the calls of the function t.
func (n *Navigator) Callers(ctx context.Context, t Target) (Places, error) {
	places, err := n.everywhere(ctx, t, func(server *lsp.Server) ([]lsp.Location, error) {
		return server.Calls(ctx, t.File, t.Offset)
	})
	if crossesCommonJS(t) {
		places.Exact, places.Note = false, joinDoubts(places.Note, "calls through require() may be missing; lsp_find_references has them")
	}
	return places, err
}
