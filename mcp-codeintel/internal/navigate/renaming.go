package navigate

import (
	"context"
	"path/filepath"
	"slices"

	"omx/mcp-codeintel/internal/lsp"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/symbols"
	"omx/shared/fault"
)

// renaming gathers the edits of one rename. A server's answer can stop short of
// the whole project, so it is asked again from beyond each such border.
type renaming struct {
	audit // has seen the places where the edits of earlier answers start
	name  string
	edits map[string][]lsp.Edit // by path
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
		if err := r.inOverrides(ctx, t); err != nil {
			return err
		}
	}
	if err := r.inOtherBuilds(ctx, t); err != nil {
		return err
	}
	return r.findLeftovers(ctx, t)
}

// findLeftovers also suspects, where types are optional, a member's name after any dot.
func (r *renaming) findLeftovers(ctx context.Context, t Target) error {
	if language := family(t.File.Path); (language == "python" || language == "typescript") && r.isMember(ctx, t) {
		return r.check(ctx, t, func(file *source.File, offsets []int) []int {
			conditional := file.Conditional(offsets)
			return slices.DeleteFunc(slices.Clone(offsets), func(offset int) bool {
				_, isConditional := slices.BinarySearch(conditional, offset)
				return !isConditional && !followsDot(file, offset)
			})
		})
	}
	if !r.server.Spec.SkipsConditional {
		return nil
	}
	return r.check(ctx, t, (*source.File).Conditional)
}

// inExcludedFiles renames the references in files that the server's own rename passed over.
func (r *renaming) inExcludedFiles(ctx context.Context, t Target) error {
	references, err := r.server.References(ctx, t.File, t.Offset, true)
	for _, l := range references {
		if r.seen[l] {
			continue
		}
		use, err := r.targetAt(l)
		if err != nil {
			return err
		}
		if r.seen[l] = true; use.Word == t.Word {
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
			if r.seen[lsp.Location{Path: path, Position: e.Range.Start}] {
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
			r.seen[lsp.Location{Path: path, Position: e.Range.Start}] = true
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

// inOtherBuilds follows the symbol into the files of other systems and modules.
func (r *renaming) inOtherBuilds(ctx context.Context, t Target) error {
	near, far, err := r.server.InOtherBuilds(ctx, t.File, t.Offset, t.Word)
	if err != nil || len(near)+len(far) == 0 {
		return err
	}
	original, _ := r.definitionOf(ctx, t)
	if !r.isMember(ctx, t) {
		far = nil
	}
	var left []Target
	for _, uses := range slices.Concat(near, far) {
		for _, offset := range uses.Offsets {
			use := Target{uses.File, offset, t.Word}
			if r.covers(use) {
				continue
			}
			defined, ok := r.definitionOf(ctx, use)
			if ok && (r.covers(defined) || r.areTwins(original, defined)) {
				if err := r.from(ctx, use); err != nil {
					return err
				}
			} else if !ok || defined.File.Path == use.File.Path && defined.Offset == offset && r.sharesInterface(ctx, use) {
				left = append(left, use)
			}
		}
	}
	r.unseen = slices.DeleteFunc(left, r.covers)
	return ctx.Err()
}

// sharesInterface reports whether the method defined at t implements a renamed one, or is implemented by one.
func (r *renaming) sharesInterface(ctx context.Context, t Target) bool {
	related, _ := r.server.Implementations(ctx, t.File, t.Offset) // anything but a method is an error
	return slices.ContainsFunc(related, func(l lsp.Location) bool { return r.seen[l] })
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
