// Package walk lists and reads the files of a source tree, leaving out what git
// would ignore. It starts no program, follows no symbolic link, and holds one
// descriptor for each processor.
package walk

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"omx/shared/project"
)

// maxWorkers bounds the descriptors that are open at once on a large machine.
const maxWorkers = 16

// Tree is the result of a walk. Paths are relative to Root, with slashes, and sorted.
type Tree struct {
	Root       string   // absolute, with links resolved
	Files      []string // regular files only
	Unreadable []string // folders that could not be listed
}

// Files lists the files below the folder root, hidden ones too, at any depth.
//
// It leaves out .git, .omx and node_modules, and what is matched by the
// .gitignore files in and above root, by info/exclude or by the user's own
// ignore file. Git's index is not read, so those rules also hide tracked files.
// A root that is itself ignored was asked for by name, and is walked.
//
// keep, unless nil, chooses among the files by path. It is called concurrently.
func Files(ctx context.Context, root string, keep func(path string) bool) (Tree, error) {
	root, err := project.RealPath(root)
	if err != nil {
		return Tree{}, err
	}
	w := &walker{tree: Tree{Root: root}, keep: keep, spare: make(chan struct{}, workers()-1), userRules: userRules()}
	if err := w.list(ctx, w.rootFolder()); err != nil {
		return Tree{}, fmt.Errorf("listing files: %w", err)
	}
	w.running.Wait()
	slices.Sort(w.tree.Files)
	slices.Sort(w.tree.Unreadable)
	return w.tree, ctx.Err()
}

func workers() int { return min(runtime.GOMAXPROCS(0), maxWorkers) }

type walker struct {
	keep      func(path string) bool
	userRules []rule
	spare     chan struct{} // one slot for each goroutine beside the caller's
	running   sync.WaitGroup

	mu   sync.Mutex
	tree Tree
}

// folder is a folder that is still to be listed.
type folder struct {
	prefix string   // its path from the root: empty, or with a closing slash
	names  []string // its path from the top of its checkout
	rules  *ruleSet
}

func (w *walker) list(ctx context.Context, f folder) error {
	dir := filepath.Join(w.tree.Root, f.prefix)
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	if hasEntry(entries, ".git") {
		f.names, f.rules = nil, w.checkoutRules(dir)
	}
	if hasEntry(entries, ignoreFile) {
		f.rules = f.rules.with(folderRules(dir), len(f.names))
	}
	var files []string
	names := slices.Concat(f.names, []string{""})
	for _, entry := range entries {
		name := entry.Name()
		names[len(names)-1] = name
		if name == ".git" || name == ".omx" || name == "node_modules" || f.rules.ignores(names, entry.IsDir()) {
			continue
		}
		path := f.prefix + name
		if entry.IsDir() {
			w.descend(ctx, folder{prefix: path + "/", names: slices.Clone(names), rules: f.rules})
		} else if entry.Type().IsRegular() && (w.keep == nil || w.keep(path)) {
			files = append(files, path)
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tree.Files = append(w.tree.Files, files...)
	return nil
}

// descend lists a folder on a spare goroutine if there is one, else on this one.
func (w *walker) descend(ctx context.Context, f folder) {
	visit := func() {
		if ctx.Err() != nil || w.list(ctx, f) == nil {
			return
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		w.tree.Unreadable = append(w.tree.Unreadable, f.prefix[:len(f.prefix)-1])
	}
	select {
	case w.spare <- struct{}{}:
		w.running.Go(func() {
			visit()
			<-w.spare
		})
	default:
		visit()
	}
}

func hasEntry(entries []fs.DirEntry, name string) bool {
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
}
