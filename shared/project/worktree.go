package project

import (
	"path/filepath"
	"strings"

	"omx/shared/safefile"
)

// FindShared is Find for data that all checkouts of a repository share. In a
// linked worktree it returns the project at the same place in the main checkout.
func FindShared(dir string) (Project, error) {
	own, err := Find(dir)
	if err != nil {
		return Project{}, err
	}
	top, ok := Checkout(own.Root)
	if !ok {
		return own, nil
	}
	main := MainCheckout(top)
	if main == top {
		return own, nil
	}
	start, err := RealPath(dir)
	if err != nil {
		return Project{}, err
	}
	// The main checkout may lack the folder, or have a link or a repository there.
	for twin := main + strings.TrimPrefix(start, top); twin != main; twin = filepath.Dir(twin) {
		if real, err := RealPath(twin); err != nil || real != twin {
			continue
		}
		if twinTop, _ := GitTop(twin); twinTop == main && exists(filepath.Join(twin, dataFolder)) {
			return Project{twin}, nil
		}
	}
	return Project{main}, nil
}

// MainCheckout returns the checkout that the worktree at the real path top is linked
// to, or top itself if it is no linked worktree.
//
// An agent can write a .git file, so that pointer alone proves nothing. It counts
// only if it leads into MAIN/.git/worktrees, and the record there points back.
// MAIN comes from where the record really lies, never from its commondir file.
func MainCheckout(top string) string {
	record, ok := readPointer(top, ".git", "gitdir:")
	if !ok {
		return top
	}
	records := filepath.Dir(record)
	gitDir := filepath.Dir(records)
	if filepath.Base(records) != "worktrees" || filepath.Base(gitDir) != ".git" {
		return top // a submodule, or a worktree of a bare repository
	}
	if back, ok := readPointer(record, "gitdir", ""); !ok || back != filepath.Join(top, ".git") {
		return top
	}
	return filepath.Dir(gitDir)
}

// readPointer returns the real path that a file of git's names after prefix.
func readPointer(folder, name, prefix string) (string, bool) {
	dir, err := safefile.Open(folder)
	if err != nil {
		return "", false
	}
	defer dir.Close()
	content, err := dir.Read(name, 8<<10)
	path, found := strings.CutPrefix(string(content), prefix)
	if err != nil || !found {
		return "", false
	}
	path = strings.TrimSpace(path)
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	path, err = RealPath(path)
	return path, err == nil
}
