package navigate

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/edit"
	"omx/mcp-codeintel/internal/language"
	"omx/mcp-codeintel/internal/lsp"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/fault"
)

// Rename works out the edit that gives t a new name. It writes nothing.
func (n *Navigator) Rename(ctx context.Context, t Target, name string) (plan edit.Plan, origin Origin, err error) {
	bare := strings.TrimPrefix(strings.ReplaceAll(name, "$", "_"), "#")
	word, _ := source.New("", []byte(bare)).WordAt(0)
	if word == "" || word != bare || strings.ContainsAny(word[:1], "0123456789") {
		return plan, origin, fault.New(fault.InvalidInput, "the new name %.80q is not an identifier", name)
	}
	if name == t.Word {
		return plan, origin, fault.New(fault.InvalidInput, "it is called %s already", name)
	}
	err = n.withServer(ctx, t, func(server *lsp.Server, a *audit) error {
		r := renaming{
			audit: a, server: server, name: name,
			replacements: map[*source.File][]edit.Replacement{}, replaced: map[spot]bool{}, keepsOldName: map[spot]bool{},
		}
		r.plan.Root = n.Workspace.EditRoot(t.File.Path)
		if err := r.everywhere(ctx); err != nil {
			return err
		}
		plan, origin = r.plan, a.origin(server.Spec.Name)
		return server.CheckUnchanged(ctx) // else the edits are for other text than was just read
	})
	return plan, origin, err
}

// renaming gathers the edits of one rename. A server's answer can stop short of
// the whole project, so it is asked again from each place that it missed.
type renaming struct {
	*audit
	server         *lsp.Server
	name           string
	replacements   map[*source.File][]edit.Replacement
	replaced       map[spot]bool // where the replacements start
	keepsOldName   map[spot]bool
	hasLibraryBase bool
	plan           edit.Plan
}

func (r *renaming) everywhere(ctx context.Context) error {
	if err := edit.Owned(ctx, r.workspace, r.plan.Root, r.symbol.File.Path); err != nil && r.symbol.Name == r.target.Word {
		return fmt.Errorf("%s cannot be renamed: %w", r.target.Word, err)
	}
	if err := r.from(ctx, r.target); err != nil {
		return err
	}
	if len(r.replacements) == 0 {
		return fault.New(fault.InvalidInput, "%s cannot rename %s; it may be defined outside the project", r.server.Spec.Name, r.target.Word)
	}
	r.hasLibraryBase = r.doubtLibraryBase(ctx)
	if err := r.run(ctx, func(use Target, relation relation) (bool, error) { return r.settle(ctx, use, relation) }); err != nil {
		return err
	}
	if err := r.findMentions(ctx); err != nil {
		return err
	}
	return r.finishPlan(ctx)
}

func (r *renaming) settle(ctx context.Context, use Target, relation relation) (bool, error) {
	switch {
	case r.keepsOldName[use.spot()]:
		return true, nil
	case relation <= unresolved:
		return false, nil
	case r.hasLibraryBase && (relation == overridden || relation == relative): // the library's own name stays
		return true, nil
	case relation == byInterface:
		return r.Language.ChecksInterfaces(use.File), nil
	case relation != identical && r.Traits.Inheritance != language.Overrides:
		return true, nil // the server knows which of them override
	}
	// Left behind, an override would silently stop being called.
	isDeclaration := r.isDeclaration(use)
	if isDeclaration {
		r.addToFamily(ctx, r.SymbolAt(use.File, use.Offset))
	}
	if isDeclaration || r.Traits.Inheritance == language.Hides {
		if err := r.from(ctx, use); err != nil {
			return false, err
		}
	}
	if !r.answered[use.spot()] && !r.isShorthand(use) {
		r.add(use.File, edit.Replacement{Start: use.Offset, End: use.Offset + len(use.Word), Text: r.name})
	}
	return r.answered[use.spot()], nil
}

// isShorthand reports whether a use may be both a key and a value, as in "{ name }".
func (r *renaming) isShorthand(use Target) bool {
	file := use.File
	open := file.Enclosing(use.Offset)
	isAlone := strings.IndexByte("{,", file.Previous(use.Offset)) >= 0 && strings.IndexByte(",}", file.Next(use.Offset+len(use.Word))) >= 0
	return isAlone && open >= 0 && file.Text[open] == '{' && !r.IsInImport(file, use.Offset)
}

// from adds the edits that the server proposes when it is asked at t.
func (r *renaming) from(ctx context.Context, t Target) error {
	proposed, err := r.server.Rename(ctx, t.File, t.Offset, r.name)
	if err != nil {
		return err
	}
	for _, o := range proposed.Operations {
		if !slices.Contains(r.plan.Operations, o) {
			r.plan.Operations = append(r.plan.Operations, o)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(proposed.Edits)) {
		if r.workspace.OwnerOf(ctx, r.plan.Root, path) == workspace.Copy { // which has a definition of its own
			continue
		}
		file, err := r.Read(path)
		if r.plan.Creates(path) {
			file, err = source.New(path, nil), nil
		}
		if err != nil {
			return err
		}
		for _, e := range proposed.Edits[path] {
			if err := r.accept(ctx, file, e); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *renaming) accept(ctx context.Context, file *source.File, e lsp.Edit) error {
	replacement := edit.Replacement{Start: file.Offset(e.Range.Start), End: file.Offset(e.Range.End), Text: e.NewText}
	if len(file.Text) > 0 && !renames(file, replacement, r.target.Word, r.name) {
		return fault.New(fault.Failed, "%s would edit %s:%d where %s does not stand, so nothing was changed",
			r.server.Spec.Name, r.workspace.Show(file.Path), e.Range.Start.Line+1, r.target.Word)
	}
	isNew := r.add(file, replacement)
	// After "old: new", those who use the key go on using the old name.
	if isNew && e.NewText == r.target.Word+": "+r.name {
		users, err := r.server.References(ctx, file, replacement.Start, true)
		for _, l := range users {
			if user, err := r.Read(l.Path); err == nil {
				r.keepsOldName[spot{user.Path, user.Offset(l.Position)}] = true
			}
		}
		return err
	}
	return nil
}

// add records a replacement, unless an earlier answer has one in its place.
func (r *renaming) add(file *source.File, replacement edit.Replacement) (isNew bool) {
	if r.replaced[spot{file.Path, replacement.Start}] {
		return false
	}
	r.replaced[spot{file.Path, replacement.Start}] = true
	r.replacements[file] = append(r.replacements[file], replacement)
	word := []byte(r.target.Word)
	for at := max(0, replacement.Start-len(word)); at <= replacement.End; at++ {
		if bytes.HasPrefix(file.Text[at:], word) {
			r.answered[spot{file.Path, at}] = true
		}
	}
	return true
}

// renames reports whether a replacement's span holds the old name, as it must.
func renames(file *source.File, r edit.Replacement, old, name string) bool {
	if r.End < r.Start {
		return false
	}
	plain := func(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
	span := plain(string(file.Text[r.Start:r.End]))
	word, start := file.WordAt(r.Start)
	switch {
	case span == old:
		return true
	case word == old && r.End <= start+len(old): // an insertion beside the name, or the letters that differ
		return true
	case strings.ReplaceAll(plain(r.Text), name, old) == strings.ReplaceAll(span, name, old): // many uses at once
		return strings.Contains(span, old)
	default: // "old: x", "x as old", or an import's path
		return !strings.Contains(span, "\n") && len(source.New("", []byte(span)).Uses(old)) > 0
	}
}

// finishPlan leaves out the files that are not the project's own, and says so.
func (r *renaming) finishPlan(ctx context.Context) error {
	byPath := func(a, b *source.File) int { return strings.Compare(a.Path, b.Path) }
	for _, file := range slices.SortedFunc(maps.Keys(r.replacements), byPath) {
		if err := edit.Confine(r.workspace, file.Path); err != nil {
			return err
		}
		if owner := r.workspace.OwnerOf(ctx, r.plan.Root, file.Path); owner != workspace.Own {
			r.doubt(fmt.Sprintf("%s keeps the old name, because it is %s", r.workspace.Show(file.Path), owner))
			continue
		}
		if bytes.Count(file.Text, []byte("\r")) != bytes.Count(file.Text, []byte("\r\n")) {
			return fault.New(fault.InvalidInput, "%s has a CR without LF, which servers disagree on counting as a line; remove it first", file.Path)
		}
		change, err := edit.NewChange(file, r.replacements[file])
		if err != nil {
			return err
		}
		r.plan.Changes = append(r.plan.Changes, change)
	}
	return nil
}
