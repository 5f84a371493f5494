package workspace

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"omx/mcp-team/internal/repo"
)

// Work is what a worker has done since the worktree's last commit.
type Work struct {
	Head    string   // the worktree's
	Branch  string   // that is checked out there
	Paths   []string // to commit
	Nested  []string // folders that are repositories of their own, which no commit can hold
	LeftOut []string // the files that it made or changed and that are not to be committed
	// InSubmodule are the files that it changed or deleted in a submodule, and that are not ignored there.
	InSubmodule []string

	unstage []string
	stamps  stamps // of LeftOut
}

// Scan finds the work in the worktree.
func (w Workspace) Scan() (Work, error) {
	inv, err := w.inventory()
	if err != nil {
		return Work{}, err
	}
	status, err := w.Status()
	if err != nil {
		return Work{}, err
	}
	inSubmodules, err := w.SubmoduleStatus()
	if err != nil {
		return Work{}, err
	}
	work := Work{Head: status.Head, Branch: status.Branch, Paths: status.Changed, stamps: stamps{}}
	others := slices.Concat(status.Ignored, inSubmodules.Ignored)
	caches := cachesAmong(others)
	for _, name := range status.New {
		switch {
		case !w.isWork(inv, name) || caches.hold(name):
			others = append(others, name)
			if slices.Contains(status.Staged, name) {
				work.unstage = append(work.unstage, name)
			}
		case strings.HasSuffix(name, "/"):
			others, work.Nested = append(others, name), append(work.Nested, name)
		default:
			work.Paths = append(work.Paths, name)
		}
	}
	leaveOut := func(name string, info fs.FileInfo) error {
		switch now := stampOf(info); {
		case info.IsDir() && isCacheFolder(w.Dir, name):
			return fs.SkipDir
		case !info.IsDir() && inv.Setup[name] != now && inv.Saved[name] != now && !caches.hold(name):
			work.LeftOut, work.stamps[name] = append(work.LeftOut, name), now
		}
		return nil
	}
	if err := walk(w.Dir, inSubmodules.Changed, leaveOut); err != nil {
		return work, err
	}
	deleted := slices.DeleteFunc(inSubmodules.Changed, func(name string) bool {
		_, err := os.Lstat(w.path(name))
		return err == nil || strings.HasSuffix(name, "/")
	})
	work.InSubmodule = slices.Concat(work.LeftOut, deleted)
	return work, walk(w.Dir, others, leaveOut)
}

// isWork reports whether a new file that git does not ignore belongs in the commit.
func (w Workspace) isWork(inv inventory, name string) bool {
	if IsOurData(name) || inv.supplies(name) {
		return false
	}
	made, bySetup := inv.Setup[strings.TrimSuffix(name, "/")]
	if !bySetup {
		return true
	}
	info, err := os.Lstat(w.path(name))
	return err != nil || stampOf(info) != made
}

// Commit commits the work, and returns the worktree's HEAD.
func (w Workspace) Commit(work Work, message string) (string, error) {
	return w.Worktree.Commit(work.Head, message, work.Paths, work.unstage)
}

// Diffstat measures the work of the present task, given the team's head. It writes nothing.
func (w Workspace) Diffstat(head string) (repo.Diffstat, error) {
	const largestCounted = 1 << 20
	stat, untracked, err := w.Worktree.Diffstat(head)
	if err != nil || len(untracked) == 0 {
		return stat, err
	}
	inv, err := w.inventory()
	for _, name := range untracked {
		info, err := os.Lstat(w.path(name))
		if err != nil || !w.isWork(inv, name) || caches(nil).hold(name) {
			continue
		}
		stat.Files++
		if info.Mode().IsRegular() && info.Size() <= largestCounted {
			text, _ := os.ReadFile(w.path(name)) // it may have gone just now
			stat.Added += bytes.Count(text, []byte("\n"))
		}
	}
	return stat, err
}

// How many files are named one by one: in all, in one folder of a longer list, and at the very most.
const (
	shortList = 40
	perFolder = 10
	longList  = 100
)

// Names returns files as a list that a person can read. In a long one, a folder stands for its many files.
func Names(files []string) []string {
	if len(files) <= shortList {
		return files
	}
	counts := make(map[string]int)
	for _, file := range files {
		for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
			counts[folder]++
		}
	}
	var names []string
	for _, file := range slices.Sorted(slices.Values(files)) {
		name, count := file, 0
		for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
			if counts[folder] > max(perFolder, 2*count) { // of two folders with much the same files, the inner says more
				name, count = fmt.Sprintf("%s/ (%d files)", folder, counts[folder]), counts[folder]
			}
		}
		names = append(names, name)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	if len(names) > longList {
		names = append(names[:longList], fmt.Sprintf("and %d more", len(names)-longList))
	}
	return names
}
