// Package edit applies replacements to source files: to all of them or to none,
// and only where the caller could write.
package edit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/codex"
	"omx/shared/fault"
	"omx/shared/project"
	"omx/shared/safefile"
)

// Replacement puts Text in the place of the bytes from Start to End.
type Replacement struct {
	Start, End int
	Text       string
}

// Change is the new text of one file.
type Change struct {
	File  *source.File
	Count int // of replacements
	text  []byte
}

// NewChange works out a file's new text. New lines end as the file's first does.
func NewChange(file *source.File, replacements []Replacement) (Change, error) {
	slices.SortStableFunc(replacements, func(a, b Replacement) int { return cmp.Compare(a.Start, b.Start) })
	replacements = slices.Compact(replacements)
	firstLine, _, _ := bytes.Cut(file.Text, []byte("\n"))
	isCRLF := bytes.HasSuffix(firstLine, []byte("\r"))
	change := Change{File: file, Count: len(replacements)}
	done := 0
	for _, r := range replacements {
		if r.Start < done || r.End < r.Start || r.End > len(file.Text) {
			return Change{}, fmt.Errorf("the edits for %s overlap or lie outside it; nothing was changed", file.Path)
		}
		if isCRLF {
			r.Text = strings.ReplaceAll(strings.ReplaceAll(r.Text, "\r\n", "\n"), "\n", "\r\n")
		}
		change.text = append(append(change.text, file.Text[done:r.Start]...), r.Text...)
		done = r.End
	}
	change.text = append(change.text, file.Text[done:]...)
	return change, nil
}

// Diff returns the change as a unified diff of the file called name.
func (c Change) Diff(name string) string {
	const contextLines = 1
	before, after := string(c.File.Text), string(c.text)
	diff, _ := udiff.ToUnified("a/"+name, "b/"+name, before, udiff.Lines(before, after), contextLines) // its own edits are consistent
	return strings.ToValidUTF8(strings.ReplaceAll(diff, "\r\n", "\n"), "\uFFFD")
}

// Confine refuses a real path that no tool may edit.
func Confine(w *workspace.Workspace, path string) error {
	inProject := project.Contains(w.Project.Root, path)
	switch {
	case !inProject && (!project.RootsSet() || project.Confine(path) != nil):
		return fault.New(fault.NotAllowed, "%s is outside the project %s; set workingDirectory to its own project", path, w.Project.Root)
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

// Apply writes the changes. If one write fails, it undoes the others.
func Apply(w *workspace.Workspace, changes []Change) error {
	for _, c := range changes {
		if err := errors.Join(Confine(w, c.File.Path), Writable(w, c.File.Path), c.checkDisk()); err != nil {
			return err
		}
	}
	for i, c := range changes {
		err := c.write(w, c.text)
		if err == nil {
			continue
		}
		var undoErr error
		for _, written := range changes[:i] {
			undoErr = errors.Join(undoErr, written.write(w, written.File.Text))
		}
		if undoErr != nil {
			return fmt.Errorf("%w; undoing the earlier files failed too, so check them with git diff: %w", err, undoErr)
		}
		return fmt.Errorf("%w; nothing was changed", err)
	}
	return nil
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

// write goes through the project's folder, so that a link planted meanwhile leads nowhere outside.
func (c Change) write(w *workspace.Workspace, text []byte) error {
	root := w.Project.Root
	if !project.Contains(root, c.File.Path) {
		root = filepath.Dir(c.File.Path)
	}
	name, err := filepath.Rel(root, c.File.Path)
	if err != nil {
		return err
	}
	dir, err := safefile.Open(root)
	if err != nil {
		return err
	}
	defer dir.Close()
	if c.File.HasBOM {
		text = append([]byte(source.BOM), text...)
	}
	return dir.Replace(filepath.ToSlash(name), text, 0o644)
}
