package history

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omx/shared/codex/rollout"
	"omx/shared/git"
	"omx/shared/project"
)

// home decides which sessions belong to a project.
type home struct {
	root      string
	top       string // of the git checkout; empty outside git
	main      string // the same for the repository's main checkout
	checkouts []string
	places    map[string]place
}

// place is what a folder's name leads to today.
type place struct {
	real string // empty if the folder is gone
	top  string // of its checkout, if it is in one
}

func newHome(p project.Project) *home {
	h := &home{root: p.Root, places: make(map[string]place)}
	top, ok := project.Checkout(p.Root)
	if !ok {
		return h
	}
	h.top, h.main = top, project.MainCheckout(top)
	h.checkouts = []string{h.main}
	// These links outlive a worktree that was deleted without telling git.
	entries, _ := os.ReadDir(filepath.Join(h.main, ".git", "worktrees"))
	for _, entry := range entries {
		if link, err := os.ReadFile(filepath.Join(h.main, ".git", "worktrees", entry.Name(), "gitdir")); err == nil {
			h.checkouts = append(h.checkouts, filepath.Dir(strings.TrimSpace(string(link))))
		}
	}
	return h
}

func (h *home) placeOf(dir string) place {
	found, known := h.places[dir]
	if known || !filepath.IsAbs(dir) {
		return found
	}
	if resolved, err := project.RealPath(dir); err == nil {
		found.real = resolved
		found.top, _ = project.Checkout(resolved)
	}
	h.places[dir] = found
	return found
}

// homeDir returns the folder that places a log: for a worker, its team's project.
func (l Log) homeDir() string {
	if l.Launch != nil {
		return l.Launch.Project
	}
	return l.Dir
}

// own returns the logs that are the project's.
func (h *home) own(ctx context.Context, logs []*Log) (own []*Log) {
	var lost []*Log
	held := make(map[string]bool)
	for _, log := range logs {
		dir := log.homeDir()
		if _, known := held[dir]; !known {
			held[dir] = h.holds(dir)
		}
		if held[dir] {
			own = append(own, log)
		} else if h.top != "" && h.placeOf(dir).real == "" {
			lost = append(lost, log)
		}
	}
	return append(own, h.fromRemovedWorktrees(ctx, lost)...)
}

func (h *home) holds(dir string) bool {
	switch found := h.placeOf(dir); {
	case found.real == "": // only its name can tell
		return h.isBelowRoot(dir) || slices.ContainsFunc(h.checkouts, func(tree string) bool { return h.isInCheckout(tree, dir) })
	case found.top != "":
		return project.MainCheckout(found.top) == h.main && h.isInCheckout(found.top, found.real)
	default:
		return h.isBelowRoot(found.real)
	}
}

// isInCheckout reports whether dir lies in the project's part of another checkout.
func (h *home) isInCheckout(top, dir string) bool {
	part, err := filepath.Rel(h.top, h.root)
	return err == nil && project.Contains(filepath.Join(top, part), dir)
}

// isBelowRoot does not count what lies below a home folder: that is every project.
func (h *home) isBelowRoot(dir string) bool {
	userHome, _ := os.UserHomeDir()
	return dir == h.root || (project.Contains(h.root, dir) && !project.Contains(h.root, userHome))
}

// fromRemovedWorktrees finds the project's among logs whose folder is gone, and
// which git has forgotten. Codex noted the checkout's remote and commit in each.
func (h *home) fromRemovedWorktrees(ctx context.Context, lost []*Log) []*Log {
	part := strings.TrimPrefix(h.root, h.top) + string(filepath.Separator)
	lost = slices.DeleteFunc(lost, func(log *Log) bool { return !strings.Contains(log.Dir+string(filepath.Separator), part) })
	if len(lost) == 0 {
		return nil
	}
	remotes := remotesOf(h.main)
	reader := new(rollout.Reader)
	var commits strings.Builder
	for _, log := range lost {
		log.complete(reader)
		// Without a remote, only the commit can tell. With one, a fork's commits would mislead.
		if log.Repository == "" && log.Commit != "" {
			commits.WriteString(log.Commit + "\n")
		}
	}
	var known string
	if commits.Len() > 0 {
		known, _ = git.Call{Dir: h.main, Input: commits.String()}.Run(ctx, "cat-file", "--batch-check") // without git, none is known
	}
	answers := make(map[string]bool)
	for line := range strings.Lines(known) {
		commit, _, isCommit := strings.Cut(line, " commit ")
		answers[commit] = isCommit
	}
	return slices.DeleteFunc(lost, func(log *Log) bool {
		if log.Repository != "" {
			return !slices.Contains(remotes, log.Repository)
		}
		return !answers[log.Commit]
	})
}

func (l *Log) complete(reader *rollout.Reader) {
	if !l.Peeked {
		return
	}
	if head, err := reader.ReadHead(l.Path); err == nil {
		l.Head, l.Peeked = head, false
	}
}

func remotesOf(checkout string) (remotes []string) {
	config, _ := os.ReadFile(filepath.Join(checkout, ".git", "config")) // without it there are none
	for line := range strings.Lines(string(config)) {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "url" {
			remotes = append(remotes, rollout.RepositoryName(strings.TrimSpace(value)))
		}
	}
	return remotes
}

// ProjectOf names a folder's project: its repository's main checkout, or else the folder.
func (s *Selection) ProjectOf(dir string) string {
	if !s.AllProjects {
		return s.Project.Root
	}
	found := s.home.placeOf(dir)
	if found.top != "" {
		return project.MainCheckout(found.top)
	}
	return cmp.Or(found.real, dir, "unknown")
}

// Holds reports whether a folder is in scope.
func (s *Selection) Holds(dir string) bool { return s.AllProjects || s.home.holds(dir) }

// Projects names the project of each log, by the log's name. A log whose folder is
// gone goes with the others of its repository.
func (s *Selection) Projects() map[string]string {
	names, byRepository := make(map[string]string), make(map[string]string)
	reader := new(rollout.Reader)
	for i := range s.Logs {
		log := &s.Logs[i]
		if !s.AllProjects {
			names[log.Name] = s.Project.Root
			continue
		}
		log.complete(reader)
		if s.home.placeOf(log.homeDir()).real != "" {
			names[log.Name] = s.ProjectOf(log.homeDir())
			byRepository[log.Repository] = names[log.Name]
		}
	}
	delete(byRepository, "")
	for _, log := range s.Logs {
		names[log.Name] = cmp.Or(names[log.Name], byRepository[log.Repository], log.Repository, log.homeDir(), "unknown")
	}
	return names
}
