// Package project decides where a project's data lives: its root, the paths
// that a tool may be pointed at, and the session that a call belongs to.
package project

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"omx/shared/git"
	"omx/shared/gitignore"
	"omx/shared/safefile"
)

const dataFolder = ".omx"

// Project is a folder that holds, or will hold, a .omx folder.
type Project struct {
	Root string // absolute, with links resolved
}

// Find returns the project that dir belongs to: the nearest folder with .omx at or
// below the top of its [Checkout], else that top. Without a checkout it is dir itself,
// since a .omx further up, such as the one in a home folder, is someone else's.
func Find(dir string) (Project, error) {
	start, err := RealPath(dir)
	if err != nil {
		return Project{}, fmt.Errorf("finding the project: %w", err)
	}
	top, ok := Checkout(start)
	if !ok {
		return Project{start}, nil
	}
	root := start
	for root != top && !exists(filepath.Join(root, dataFolder)) {
		root = filepath.Dir(root)
	}
	return Project{root}, nil
}

// Checkout is [GitTop], except for a folder that the checkout ignores and tracks nothing in.
// Such a folder is outside git: a project, say, in a home folder whose dotfiles are a repository.
func Checkout(dir string) (top string, ok bool) {
	top, ok = GitTop(dir)
	if !ok || !gitignore.Covers(top, dir) {
		return top, ok
	}
	call := git.Call{Dir: top, GitDir: filepath.Join(top, ".git"), Env: []string{"GIT_LITERAL_PATHSPECS=1"}}
	if tracked, _ := call.Run(context.Background(), "ls-files", "--", dir); tracked == "" { // without git, the rules decide
		return "", false
	}
	return top, true
}

// GitTop returns the top level of the nearest git checkout at or above the absolute path dir.
func GitTop(dir string) (string, bool) {
	for !isCheckout(dir) {
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
	return dir, true
}

// DataPath returns the path of the project's .omx folder.
func (p Project) DataPath() string { return filepath.Join(p.Root, dataFolder) }

// Open opens .omx for a read. The error is fs.ErrNotExist if there is none.
func (p Project) Open() (*safefile.Dir, error) { return safefile.Open(p.DataPath()) }

// Create opens .omx for a write. If need be, it makes the folder, and the files that keep
// its private parts out of git and all of it out of npm's packages.
func (p Project) Create() (*safefile.Dir, error) {
	data, err := safefile.Create(p.DataPath())
	if err != nil {
		return nil, err
	}
	if err := addRules(data); err != nil {
		data.Close()
		return nil, err
	}
	return data, nil
}

// isCheckout passes over the empty .git and .codex folders that Codex's sandbox
// puts in each writable folder, /tmp included, for as long as a command runs.
func isCheckout(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, ".git"))
	if err != nil {
		return false
	}
	return !info.IsDir() || exists(filepath.Join(dir, ".git", "HEAD")) || !exists(filepath.Join(dir, ".codex"))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
