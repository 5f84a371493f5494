// Package files says which files belong to a source tree, and what role each
// one plays. In a git checkout the list is git's; elsewhere the folders are walked.
package files

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"omx/shared/gitignore"
	"omx/shared/project"
)

// maxWorkers bounds the descriptors that are open at once on a large machine.
const maxWorkers = 16

// Tree is a list of files. Paths are relative to Root, with slashes, and sorted.
type Tree struct {
	Root  string   // absolute, with links resolved
	Files []string // regular files
	Links []string // symbolic links, which are never followed
	// Unreadable names what could not be listed: a folder, or the .git of a
	// checkout for which git failed. The list is complete only if it is empty.
	Unreadable []string
}

// List returns the files below the folder root, hidden ones too.
//
// In a checkout these are the tracked files that exist, and the untracked ones
// that git does not ignore. Submodules and nested repositories are included, each
// by its own rules. Outside git, and in a folder that the enclosing repository
// ignores, the folders are walked and their .gitignore files applied.
// .git, .omx and untracked node_modules are always left out.
//
// keep, unless nil, chooses among the files by path. It is called concurrently.
func List(ctx context.Context, root string, keep func(path string) bool) (Tree, error) {
	root, err := project.RealPath(root)
	if err != nil {
		return Tree{}, err
	}
	l := &lister{tree: Tree{Root: root}, keep: keep, spare: make(chan struct{}, workers()-1), userRules: gitignore.User()}
	err = l.listRoot(ctx)
	l.running.Wait()
	if err != nil {
		return Tree{}, fmt.Errorf("listing files: %w", err)
	}
	for _, paths := range []*[]string{&l.tree.Files, &l.tree.Links, &l.tree.Unreadable} {
		slices.Sort(*paths)
		*paths = slices.Compact(*paths)
	}
	return l.tree, ctx.Err()
}

func workers() int { return min(runtime.GOMAXPROCS(0), maxWorkers) }

type lister struct {
	keep      func(path string) bool
	userRules *gitignore.Rules
	spare     chan struct{} // one slot for each goroutine beside the caller's
	running   sync.WaitGroup

	mu   sync.Mutex
	tree Tree
}

func (l *lister) listRoot(ctx context.Context) error {
	top, inGit := project.GitTop(l.tree.Root)
	if inGit && top != l.tree.Root && !l.isIgnored(top) && l.askGit(ctx, top, "") > 0 {
		return nil
	}
	return l.walk(ctx, folder{rules: l.userRules})
}

// isIgnored reports whether git's list of the checkout at top leaves the root out.
func (l *lister) isIgnored(top string) bool {
	names := strings.Split(strings.TrimPrefix(l.tree.Root, top), string(filepath.Separator))
	return slices.Contains(names, dataFolder) || slices.Contains(names, packagesFolder) || gitignore.Covers(top, l.tree.Root)
}

// add records a file or a link, and passes over anything else.
func (l *lister) add(path string, mode fs.FileMode) {
	isLink := mode&fs.ModeSymlink != 0
	if !mode.IsRegular() && !isLink {
		return
	}
	if l.keep != nil && !l.keep(path) {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if isLink {
		l.tree.Links = append(l.tree.Links, path)
	} else {
		l.tree.Files = append(l.tree.Files, path)
	}
}

func (l *lister) addUnreadable(path string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tree.Unreadable = append(l.tree.Unreadable, path)
}

// spawn runs work on a spare goroutine if there is one, else on this one.
func (l *lister) spawn(work func()) {
	select {
	case l.spare <- struct{}{}:
		l.running.Go(func() {
			work()
			<-l.spare
		})
	default:
		work()
	}
}
