package afteredit

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/language"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/symbols"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/codex/rollout"
	"omx/shared/fault"
	"omx/shared/git"
	"omx/shared/outline"
)

// edit is one file before some patches, and now. Either is nil if the file did not exist.
type edit struct{ before, now *source.File }

// editsOf takes the patches back, newest first, on copies of the files. It fails
// if a file has changed so much since that its old text cannot be known.
func editsOf(ctx context.Context, w *workspace.Workspace, patches []rollout.Patch, isCode func(path string) bool) ([]edit, bool) {
	edits := map[string]*edit{} // by the path that the file had before the patches undone so far
	var displaced []edit
	for _, patch := range slices.Backward(patches) {
		for _, change := range withRealPaths(patch.Files) {
			path := change.Path
			if change.MovedTo != "" {
				path = change.MovedTo
			}
			if !isCode(path) {
				continue
			}
			e := edits[path]
			if e == nil {
				now, err := w.Read(path)
				if err != nil && fault.CodeOf(err) != fault.NotFound {
					continue
				}
				e = &edit{before: now, now: now}
			}
			if !e.undo(ctx, w, change) {
				return nil, false
			}
			delete(edits, path)
			if other := edits[change.Path]; other != nil { // a later patch made a file where this one was
				displaced = append(displaced, *other)
			}
			edits[change.Path] = e
		}
	}
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		displaced = append(displaced, *edits[path])
	}
	return slices.DeleteFunc(displaced, func(e edit) bool { return e.before == nil && e.now == nil }), true
}

func (e *edit) undo(ctx context.Context, w *workspace.Workspace, change rollout.FileChange) bool {
	switch {
	case change.Kind == rollout.Updated && e.before == nil:
		return false
	case change.Kind == rollout.Updated:
		text, ok := undo(string(e.before.Text), change.Diff)
		e.before = source.New(change.Path, []byte(text))
		return ok
	case change.Kind == rollout.Deleted && change.Content != "":
		e.before = source.New(change.Path, []byte(change.Content))
	default:
		// A patch that adds a file may have written over one, whose text Codex does not record.
		e.before = inGit(ctx, w, change.Path)
	}
	return true
}

// inGit returns the version of a file that git has staged, or nil.
func inGit(ctx context.Context, w *workspace.Workspace, path string) *source.File {
	top := w.RootOf(path)
	name, _ := filepath.Rel(top, path) // both are absolute
	content, err := git.Call{Dir: top, GitDir: filepath.Join(top, ".git")}.Run(ctx, "cat-file", "blob", ":"+filepath.ToSlash(name))
	if err != nil || !w.Sandbox.CanRead(path) {
		return nil
	}
	return source.New(path, []byte(content))
}

func (e edit) path() string {
	if e.now != nil {
		return e.now.Path
	}
	return e.before.Path
}

// isGone reports whether the file was deleted or moved.
func (e edit) isGone() bool { return e.before != nil && e.before.Path != e.pathNow() }

func (e edit) pathNow() string {
	if e.now == nil {
		return ""
	}
	return e.now.Path
}

// stemOf returns the name under which other files import one.
func stemOf(path string) string {
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if name == "index" || name == "__init__" {
		return filepath.Base(filepath.Dir(path))
	}
	return name
}

// changedNames returns the names whose users the edit may have broken.
func (e edit) changedNames() (names []string) {
	before, now := declarations(e.before), declarations(e.now)
	for _, pair := range [][2]map[declaration]bool{{before, now}, {now, before}} {
		for d := range pair[0] {
			if !pair[1][d] {
				names = append(names, d.name, d.owner)
			}
		}
	}
	if e.isGone() {
		names = append(names, stemOf(e.before.Path))
	}
	return names
}

// declaration is what other files see of a definition or a re-export.
type declaration struct{ name, owner, text string }

func declarations(file *source.File) map[declaration]bool {
	all := map[declaration]bool{}
	if file == nil {
		return all
	}
	for _, d := range symbols.Of(file).Definitions {
		text := file.Lines(d.Line-1, d.EndLine-1)
		hasBody := symbols.IsFunction(d) || d.Kind == outline.Class
		if hasBody && !strings.HasSuffix(d.Signature, "…") {
			text = file.Lines(d.Line-1, d.Line-1) + d.Signature
		}
		all[declaration{d.Name, d.Container[strings.LastIndexByte(d.Container, '.')+1:], text}] = true
	}
	for _, i := range language.Of(file).Imports(file) {
		if i.Name != "" {
			all[declaration{name: i.Local, text: i.Module}] = true
		}
	}
	return all
}
