package store

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"omx/mcp-memory/internal/checkout"
	"omx/mcp-memory/internal/entry"
	"omx/shared/project"
)

// document is a memory file in one project's .omx.
type document struct {
	project project.Project
	name    string
}

func (d document) path() string {
	return filepath.Join(d.project.DataPath(), filepath.FromSlash(d.name))
}

func (d document) exists() bool { return d.stamp() != "" }

// stamp changes when the file is written. It is empty if there is none.
func (d document) stamp() string {
	info, err := os.Lstat(d.path())
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.ModTime().UnixNano(), "-", info.Size())
}

// isPrivate reports whether git never sees the document.
func (d document) isPrivate() bool { return path.Dir(d.name) == checkoutsFolder }

func (d document) checkout() checkout.Checkout { return checkout.Of(d.project.Root) }

// findProjects returns the project that dir belongs to, and the one that it shares with
// the repository's other checkouts.
func findProjects(dir string) (own, home project.Project, err error) {
	own, err = project.Find(dir)
	if err == nil {
		home, err = project.FindShared(dir)
	}
	if err != nil || own == home {
		return own, home, err
	}
	homeTop := checkout.Of(home.Root).Top
	if !isCheckout(home) && (document{own, historyName}).exists() {
		return own, own, nil // a bare repository's worktree that has a history of its own keeps it
	}
	// The main checkout may have a .omx in a subfolder where this one has none yet.
	if isCheckout(home) {
		twin := checkout.Of(own.Root).Top + home.Root[len(homeTop):]
		if project.Contains(own.Root, twin) {
			own = project.Project{Root: twin}
		}
	}
	return own, home, project.Confine(home.Root)
}

// isCheckout is false for the home that the worktrees of a bare repository share.
func isCheckout(home project.Project) bool { return !project.IsBare(home.Root) }

// source returns the document to read. A linked worktree has its own if git carries that
// from branch to branch, and otherwise uses the shared one.
func (s *Store) source(name string) document {
	own := document{s.own, name}
	if s.own != s.home && own.exists() && (!isCheckout(s.home) || s.travelsWithBranch(name)) {
		return own
	}
	return document{s.home, name}
}

// target returns the document to write. It differs from the source on a branch that began
// before the document was tracked: a write there must not dirty the main checkout.
func (s *Store) target(name string) document {
	if s.own != s.home && s.travelsWithBranch(name) {
		return document{s.own, name}
	}
	return s.source(name)
}

func (s *Store) travelsWithBranch(name string) bool {
	return s.isTracked(document{s.own, name}) || (isCheckout(s.home) && s.isTracked(document{s.home, name}))
}

// isTracked asks git once about both documents of a project.
func (s *Store) isTracked(d document) bool {
	names, isKnown := s.tracked[d.project]
	if !isKnown {
		names = d.checkout().Tracked(d.project.DataPath(), memoryName, notepadName)
		s.tracked[d.project] = names
	}
	return slices.Contains(names, d.name)
}

// padTarget returns the document that an entry of the notepad is written to.
func (s *Store) padTarget(kind entry.Kind) document {
	to := s.target(notepadName)
	if kind == entry.Priority && to.project != s.own {
		return s.ownPriority()
	}
	return to
}

// ownPriority holds the priority note of a worktree that shares its notepad.
func (s *Store) ownPriority() document {
	return document{s.home, privateName(s.own.Root, "priority.md")}
}

// privateName names a file that belongs to one checkout, or to one of its documents.
func privateName(owner, base string) string {
	sum := sha256.Sum256([]byte(owner))
	return fmt.Sprintf("%s/%x-%s", checkoutsFolder, sum[:6], base)
}
