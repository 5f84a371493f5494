// Package trace gathers a project's or a session's activity from all its logs,
// and answers questions about it.
package trace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omx/mcp-trace/internal/rollout"
	"omx/shared/project"
)

// Scope says which activity a question is about.
type Scope struct {
	Project      project.Project
	AllProjects  bool
	Session      string // empty for all of the project's
	OwnSession   bool   // Session is the caller, and is its own wherever it began
	Since, Until time.Time
	Progress     func(message string)
}

func (s Scope) covers(millis int64) bool {
	return (s.Since.IsZero() || millis >= s.Since.UnixMilli()) && (s.Until.IsZero() || millis < s.Until.UnixMilli())
}

// log is a rollout whose head has been read.
type log struct {
	rollout.File
	rollout.Head
}

// candidates leaves out, by name alone, the logs that began well before the
// session, and so cannot be its subagents'.
func (s Scope) candidates(files []rollout.File) []rollout.File {
	own := slices.IndexFunc(files, func(f rollout.File) bool { return f.IsThread(s.Session) })
	if s.Session == "" || own < 0 {
		return files
	}
	day, err := time.Parse(time.DateOnly, files[own].Day())
	if err != nil {
		return files
	}
	earliest := day.AddDate(0, 0, -1).Format(time.DateOnly) // names are in local time, which can change
	return slices.DeleteFunc(files, func(f rollout.File) bool { return f.Day() != "" && f.Day() < earliest })
}

// choose returns the logs that are in scope, with their subagents' at any depth.
func (s Scope) choose(logs []log) []log {
	home := newHome(s.Project)
	children := make(map[string][]log)
	var chosen []log
	for _, l := range logs {
		inSession := s.Session == "" || l.Thread == s.Session || l.Session == s.Session
		if inSession && (s.AllProjects || s.OwnSession || home.holds(l.Dir)) {
			chosen = append(chosen, l)
		} else if l.Parent != "" {
			children[l.Parent] = append(children[l.Parent], l)
		}
	}
	for i := 0; i < len(chosen); i++ {
		thread := chosen[i].Thread
		chosen = append(chosen, children[thread]...)
		delete(children, thread)
	}
	return chosen
}

// home decides which working directories belong to a project.
type home struct {
	root      string
	top       string // of the git checkout; empty outside git
	main      string // the same for the repository's main checkout
	checkouts []string
	known     map[string]bool
}

func newHome(p project.Project) *home {
	h := &home{root: p.Root, known: make(map[string]bool)}
	if top, ok := project.GitTop(p.Root); ok {
		h.top, h.main = top, project.MainCheckout(top)
		h.checkouts = []string{h.main}
		// These links outlive a worktree that was deleted without telling git.
		entries, _ := os.ReadDir(filepath.Join(h.main, ".git", "worktrees"))
		for _, entry := range entries {
			if link, err := os.ReadFile(filepath.Join(h.main, ".git", "worktrees", entry.Name(), "gitdir")); err == nil {
				h.checkouts = append(h.checkouts, filepath.Dir(strings.TrimSpace(string(link))))
			}
		}
	}
	return h
}

func (h *home) holds(dir string) bool {
	held, ok := h.known[dir]
	if !ok {
		held = filepath.IsAbs(dir) && h.decide(dir)
		h.known[dir] = held
	}
	return held
}

func (h *home) decide(dir string) bool {
	resolved, err := project.RealPath(dir)
	if err != nil {
		// The folder is gone, so only its name can tell.
		return h.isBelowRoot(dir) || slices.ContainsFunc(h.checkouts, func(tree string) bool { return h.isInCheckout(tree, dir) })
	}
	if top, ok := project.GitTop(resolved); ok {
		return project.MainCheckout(top) == h.main && h.isInCheckout(top, resolved)
	}
	return h.isBelowRoot(resolved)
}

// isInCheckout reports whether dir lies in the project's part of another checkout.
func (h *home) isInCheckout(top, dir string) bool {
	part, err := filepath.Rel(h.top, h.root)
	return err == nil && project.Contains(filepath.Join(top, part), dir)
}

// isBelowRoot does not count what lies below a home folder: that is every project.
func (h *home) isBelowRoot(dir string) bool {
	userHome, _ := os.UserHomeDir()
	return dir == h.root || project.Contains(h.root, dir) && !project.Contains(h.root, userHome)
}
