package navigate

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"omx/mcp-codeintel/internal/lsp"
	"omx/mcp-codeintel/internal/symbols"
	"omx/shared/fault"
)

// renaming gathers the edits of one rename. A server's answer can stop short of
// the whole project, so it is asked again from beyond each such border.
type renaming struct {
	*Navigator
	server *lsp.Server
	name   string

	edits map[string][]lsp.Edit // by path
	done  map[lsp.Location]bool // where the edits of earlier answers start
	doubt string
}

func (r *renaming) everywhere(ctx context.Context, t Target) error {
	if r.server.Spec.RenamesByAlias { // asked at an import, it would only give that an alias
		if defined, ok := r.definitionOf(ctx, t); ok && defined.Word == t.Word {
			t = defined
		}
	}
	if err := r.from(ctx, t); err != nil {
		return err
	}
	if len(r.edits) == 0 {
		return fault.New(fault.InvalidInput, "%s cannot rename %s; it may be defined outside the project", r.server.Spec.Name, t.Word)
	}
	if r.server.Spec.RenamesIncludedOnly {
		if err := r.inExcludedFiles(ctx, t); err != nil {
			return err
		}
	}
	if family(t.File.Path) == "python" {
		return r.inOverrides(ctx, t)
	}
	return r.inOtherBuilds(ctx, t)
}

// inExcludedFiles renames the references in files that the server's own rename passed over.
func (r *renaming) inExcludedFiles(ctx context.Context, t Target) error {
	references, err := r.server.References(ctx, t.File, t.Offset, true)
	for _, l := range references {
		if r.done[l] {
			continue
		}
		use, err := r.targetAt(l)
		if err != nil {
			return err
		}
		if r.done[l] = true; use.Word == t.Word {
			end := use.File.Position(use.Offset + len(use.Word))
			r.edits[l.Path] = append(r.edits[l.Path], lsp.Edit{Range: lsp.Range{Start: l.Position, End: end}, NewText: r.name})
		}
	}
	return err
}

// from adds the edits that the server proposes when it is asked at t.
func (r *renaming) from(ctx context.Context, t Target) error {
	proposed, err := r.server.Rename(ctx, t.File, t.Offset, r.name)
	var exports []lsp.Location
	for path, edits := range proposed {
		for _, e := range edits {
			if r.done[lsp.Location{Path: path, Position: e.Range.Start}] {
				continue
			}
			if r.server.Spec.RenamesByAlias && e.NewText == r.name+" as "+t.Word {
				e.NewText, exports = r.name, append(exports, lsp.Location{Path: path, Position: e.Range.Start})
			}
			r.edits[path] = append(r.edits[path], e)
		}
	}
	for path, edits := range proposed {
		for _, e := range edits {
			r.done[lsp.Location{Path: path, Position: e.Range.Start}] = true
		}
	}
	for _, export := range exports {
		var next Target
		if err == nil {
			next, err = r.targetAt(export)
		}
		if err == nil {
			err = r.from(ctx, next)
		}
	}
	return err
}

func (r *renaming) covers(t Target) bool {
	return r.done[lsp.Location{Path: t.File.Path, Position: t.File.Position(t.Offset)}]
}

// inOtherBuilds follows the symbol into the files of other systems and modules.
func (r *renaming) inOtherBuilds(ctx context.Context, t Target) error {
	near, far, err := r.server.InOtherBuilds(ctx, t.File, t.Offset, t.Word)
	if err != nil || len(near)+len(far) == 0 {
		return err
	}
	original, _ := r.definitionOf(ctx, t)
	for i, uses := range slices.Concat(near, far) {
		for _, offset := range uses.Offsets {
			use := Target{uses.File, offset, t.Word}
			if r.covers(use) {
				continue
			}
			defined, ok := r.definitionOf(ctx, use)
			if !ok && i < len(near) {
				r.doubt = fmt.Sprintf("%s has this name, and is in no build that %s can load; name its tags in GOFLAGS",
					r.Workspace.Show(uses.File.Path), r.server.Spec.Name)
			}
			if ok && (r.covers(defined) || r.areTwins(original, defined)) {
				if err := r.from(ctx, use); err != nil {
					return err
				}
			}
		}
	}
	return ctx.Err()
}

// areTwins reports whether two definitions are one package's versions of a symbol, for different builds.
func (r *renaming) areTwins(a, b Target) bool {
	if a.File == nil || filepath.Dir(a.File.Path) != filepath.Dir(b.File.Path) || symbols.GoPackage(a.File) != symbols.GoPackage(b.File) {
		return false
	}
	first, isListed := r.Index.SymbolsOf(a.File).At(a.Offset)
	second, isListedToo := r.Index.SymbolsOf(b.File).At(b.Offset)
	return isListed && isListedToo && first.Name == second.Name && first.Container == second.Container
}

func (r *renaming) definitionOf(ctx context.Context, t Target) (Target, bool) {
	locations, err := r.server.Definitions(ctx, t.File, t.Offset)
	if err != nil || len(locations) == 0 {
		return Target{}, false
	}
	defined, err := r.targetAt(locations[0])
	return defined, err == nil
}

func (r *renaming) targetAt(l lsp.Location) (Target, error) {
	file, err := r.Workspace.Read(l.Path)
	if err != nil {
		return Target{}, err
	}
	word, offset := file.WordAt(file.Offset(l.Position))
	return Target{file, offset, word}, nil
}
