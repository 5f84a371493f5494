package edit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/codex"
	"omx/shared/fault"
	"omx/shared/project"
	"omx/shared/safefile"
	"omx/shared/textfile"
)

// Plan is an edit of one code base. Files are created first, then changed, and then moved or deleted.
type Plan struct {
	Root       string
	Changes    []Change
	Operations []Operation
}

// Confine refuses a real path that no tool may edit.
func Confine(w *workspace.Workspace, path string) error {
	inProject := project.Contains(w.Project.Root, path)
	switch {
	case !inProject && (!project.RootsSet() || project.Confine(path) != nil):
		return fault.New(fault.NotAllowed, "%s is outside the project %s; set %s to its own project", path, w.Project.Root, w.SpellParam("workingDirectory"))
	case codex.IsProtected(strings.TrimPrefix(path, w.Project.Root)):
		return fault.New(fault.NotAllowed, "%s is in .git, .codex or .agents, which are never edited", path)
	default:
		return nil
	}
}

// Writable refuses a path that the caller's sandbox protects.
func Writable(w *workspace.Workspace, path string) error {
	if !w.Sandbox.CanWrite(path) {
		return fault.New(fault.NotAllowed, "%s is read-only in the caller's sandbox, so nothing was changed; a dry run still shows the diff", w.Show(path))
	}
	return nil
}

// Owned refuses a real path that is not the own of the code base at root.
func Owned(ctx context.Context, w *workspace.Workspace, root, path string) error {
	if err := Confine(w, path); err != nil {
		return err
	}
	if owner := w.OwnerOf(ctx, root, path); owner != workspace.Own {
		return fault.New(fault.NotAllowed, "%s is %s, and only the project's own files are edited; nothing was changed", w.Show(path), owner)
	}
	return nil
}

// step is one write, with what takes it back.
type step struct{ do, undo func() error }

// Apply carries out the plan. If one write fails, it undoes the others.
func (p Plan) Apply(ctx context.Context, w *workspace.Workspace) error {
	if err := p.check(ctx, w); err != nil {
		return err
	}
	steps := p.steps()
	for i, s := range steps {
		err := s.do()
		if err == nil {
			continue
		}
		var undoErr error
		for _, done := range slices.Backward(steps[:i]) {
			undoErr = errors.Join(undoErr, done.undo())
		}
		if undoErr != nil {
			return fmt.Errorf("%w; undoing the earlier files failed too, so check them with git diff: %w", err, undoErr)
		}
		return fmt.Errorf("%w; nothing was changed", err)
	}
	return nil
}

func (p Plan) check(ctx context.Context, w *workspace.Workspace) error {
	var paths []string
	for _, c := range p.Changes {
		paths = append(paths, c.File.Path)
	}
	for _, o := range p.Operations {
		paths = append(paths, o.paths()...)
	}
	for _, path := range paths {
		path = project.RealPrefix(path)
		if err := errors.Join(Owned(ctx, w, p.Root, path), Writable(w, path)); err != nil {
			return err
		}
	}
	for _, c := range p.Changes {
		if err := c.checkDisk(); err != nil && !p.Creates(c.File.Path) {
			return err
		}
	}
	return ctx.Err()
}

// Creates reports whether the plan makes a new file at path.
func (p Plan) Creates(path string) bool {
	return slices.Contains(p.Operations, Operation{Kind: Create, Path: path})
}

func (p Plan) steps() []step {
	var first, last []step
	for _, o := range p.Operations {
		if o.Kind == Create {
			first = append(first, p.stepOf(o))
		} else {
			last = append(last, p.stepOf(o))
		}
	}
	for _, c := range p.Changes {
		first = append(first, step{
			do:   func() error { return p.write(c.File, c.text) },
			undo: func() error { return p.write(c.File, c.File.Text) },
		})
	}
	return append(first, last...)
}

func (c Change) checkDisk() error {
	now, err := source.Read(c.File.Path)
	if err != nil {
		return err
	}
	if !bytes.Equal(now.Text, c.File.Text) {
		return fault.New(fault.Busy, "%s was edited meanwhile, so nothing was changed; ask again", c.File.Path)
	}
	if info, err := os.Stat(c.File.Path); err == nil && info.Mode().Perm()&0o200 == 0 {
		return fault.New(fault.NotAllowed, "%s is marked read-only, so nothing was changed", c.File.Path)
	}
	return nil
}

// write goes through the root's folder, so that a link planted meanwhile leads nowhere outside.
func (p Plan) write(file *source.File, text []byte) error {
	dir, err := safefile.Open(p.Root)
	if err != nil {
		return err
	}
	defer dir.Close()
	if file.HasBOM {
		text = append([]byte(textfile.BOM), text...)
	}
	return dir.Replace(p.relative(file.Path), text, 0o644)
}

func (p Plan) relative(path string) string {
	name, _ := filepath.Rel(p.Root, path) // both are absolute
	return filepath.ToSlash(name)
}
