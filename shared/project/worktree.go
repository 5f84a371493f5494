package project

import (
	"path/filepath"
	"slices"
	"strings"

	"omx/shared/safefile"
)

// FindShared is Find for data that all checkouts of a repository share. In a
// linked worktree it returns the project at the same place in the main checkout. A
// bare repository has none, so its own folder stands in.
func FindShared(dir string) (Project, error) {
	own, err := Find(dir)
	if err != nil {
		return Project{}, err
	}
	top, ok := Checkout(own.Root)
	if !ok {
		return own, nil
	}
	if repository, isLinked := linkedRepository(top); isLinked && IsBare(repository) {
		return Project{repository}, nil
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
// to, or top itself if there is none.
func MainCheckout(top string) string {
	if repository, isLinked := linkedRepository(top); isLinked && filepath.Base(repository) == ".git" {
		return filepath.Dir(repository)
	}
	return top
}

// IsBare reports whether dir is a repository that no folder around it belongs to.
func IsBare(dir string) bool {
	if filepath.Base(dir) == ".git" || !exists(filepath.Join(dir, "HEAD")) {
		return false
	}
	// "git sparse-checkout" moves the setting to the second file.
	return slices.ContainsFunc([]string{"config", "config.worktree"}, func(name string) bool {
		config, _ := readSmall(dir, name)
		return strings.Contains(strings.Join(strings.Fields(config), ""), "bare=true")
	})
}

// linkedRepository returns the git folder that the worktree at top is linked to.
//
// An agent can write a .git file, so that pointer alone proves nothing. It counts
// only if it leads into REPOSITORY/worktrees, and the record there points back.
// REPOSITORY comes from where the record really lies, never from its commondir file.
func linkedRepository(top string) (string, bool) {
	record, ok := readPointer(top, ".git", "gitdir:")
	if !ok || filepath.Base(filepath.Dir(record)) != "worktrees" {
		return "", false
	}
	back, ok := readPointer(record, "gitdir", "")
	return filepath.Dir(filepath.Dir(record)), ok && back == filepath.Join(top, ".git")
}

func readSmall(folder, name string) (string, error) {
	dir, err := safefile.Open(folder)
	if err != nil {
		return "", err
	}
	defer dir.Close()
	content, err := dir.Read(name, 1<<20)
	return string(content), err
}

// readPointer returns the real path that a file of git's names after prefix.
func readPointer(folder, name, prefix string) (string, bool) {
	content, err := readSmall(folder, name)
	path, found := strings.CutPrefix(content, prefix)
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
