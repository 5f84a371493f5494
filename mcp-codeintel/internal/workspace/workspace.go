// Package workspace turns the paths of one call into real ones that its caller
// may read, and finds the project that each belongs to.
package workspace

import (
	"os"
	"path/filepath"

	"omx/mcp-codeintel/internal/source"
	"omx/shared/codex"
	"omx/shared/fault"
	"omx/shared/files"
	"omx/shared/project"
)

// Unsupported is the code of an error about a language that nothing here reads.
const Unsupported fault.Code = "unsupported_language"

// MissingProgram is the code of an error about a program that is not installed.
const MissingProgram fault.Code = "missing_program"

// Workspace is the view of one call.
type Workspace struct {
	Dir     string // where relative paths start
	Project project.Project
	Sandbox codex.Sandbox
	ByCodex bool // Codex's command rules apply
	// SandboxID differs between callers whose sandboxes differ.
	SandboxID string
	Speller

	listings map[string]files.Tree // by root
}

// Speller names a tool or a parameter in a message, as the caller would type it.
type Speller interface {
	Spell(tool string) string
	SpellParam(name string) string
}

// Resolve returns the real path of a file or folder that the caller may read.
func (w *Workspace) Resolve(path string) (string, error) {
	resolved, err := project.Resolve(w.Dir, path)
	if fault.CodeOf(err) == fault.NotFound && w.Project.Root != w.Dir {
		// Workspace symbols are listed from the root.
		if fromRoot, rootErr := project.Resolve(w.Project.Root, path); rootErr == nil {
			resolved, err = fromRoot, nil
		}
	}
	if err != nil {
		return "", err
	}
	if !w.Sandbox.CanRead(resolved) {
		return "", fault.New(fault.NotAllowed, "the caller's sandbox does not allow reading %s", path)
	}
	return resolved, nil
}

// CanRead reports whether an absolute path leads to something that the caller may read.
func (w *Workspace) CanRead(path string) bool {
	_, err := w.Resolve(path)
	return err == nil
}

// Read resolves and reads a source file.
func (w *Workspace) Read(path string) (*source.File, error) {
	resolved, err := w.Resolve(path)
	if err != nil {
		return nil, err
	}
	return source.Read(resolved)
}

// Show returns a real path as replies give it: relative if it is below Dir.
func (w *Workspace) Show(path string) string {
	if relative, err := filepath.Rel(w.Dir, path); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return path
}

// RootOf returns the top of the code base that a real path belongs to: its git
// checkout, else the call's project, else the nearest folder with a manifest.
func (w *Workspace) RootOf(path string) string {
	dir := path
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		dir = filepath.Dir(path)
	}
	top, _ := project.Checkout(dir)
	manifest, _ := Nearest(dir, "", "go.mod", "package.json", "pyproject.toml", "Cargo.toml")
	roots := []string{top, w.Project.Root, manifest}
	if home, _ := os.UserHomeDir(); top == home || (top == "" && w.Project.Root == home) {
		roots = []string{manifest, w.Project.Root} // a home folder holds many code bases
	}
	for _, root := range roots {
		isFolder := root != "" && root != filepath.Dir(root)
		if isFolder && project.Contains(root, dir) && project.Confine(root) == nil {
			return root
		}
	}
	return dir
}

// Nearest returns the closest folder, from dir up to top, that holds one of names.
func Nearest(dir, top string, names ...string) (string, bool) {
	for {
		for _, name := range names {
			if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
				return dir, true
			}
		}
		parent := filepath.Dir(dir)
		if dir == top || parent == dir {
			return "", false
		}
		dir = parent
	}
}
