package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"omx/shared/git"
)

const (
	dataFolder     = ".omx"
	packagesFolder = "node_modules"
	batchSize      = 512 // of git's names, which one goroutine looks up on disk
)

// askGit lists what the checkout at top has in the root's folder prefix, and
// returns how many names git gave. With none, the caller walks the folder.
func (l *lister) askGit(ctx context.Context, top, prefix string) int {
	below, err := filepath.Rel(top, filepath.Join(l.tree.Root, prefix))
	if err != nil {
		return 0
	}
	below = filepath.ToSlash(below)
	var warnings strings.Builder
	call := git.Call{Dir: top, GitDir: filepath.Join(top, ".git"), Stderr: &warnings, Env: []string{"LC_ALL=C", "GIT_LITERAL_PATHSPECS=1"}}
	listing, err := call.Run(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard",
		"--exclude="+dataFolder, "--exclude="+packagesFolder, "--", below)
	if err != nil {
		l.addUnreadable(prefix + ".git")
		return 0
	}
	fromRoot := func(name string) string { return prefix + strings.TrimPrefix(path.Clean(name), below+"/") }
	for line := range strings.Lines(warnings.String()) {
		if rest, found := strings.CutPrefix(line, "warning: could not open directory '"); found {
			name, _, _ := strings.Cut(rest, "': ")
			l.addUnreadable(fromRoot(name))
		}
	}
	names := git.SplitNul(listing)
	names = slices.DeleteFunc(names, func(name string) bool {
		return path.Clean(name) == below // a submodule that is not checked out
	})
	for i, name := range names {
		names[i] = fromRoot(name)
	}
	for batch := range slices.Chunk(slices.Compact(names), batchSize) {
		l.spawn(func() { l.addExisting(ctx, batch) })
	}
	return len(names)
}

// addExisting adds those of git's names that are on disk.
func (l *lister) addExisting(ctx context.Context, names []string) {
	folders := map[string]bool{".": true}
	for _, name := range names {
		if ctx.Err() != nil || !l.isPlainFolder(path.Dir(name), folders) {
			continue
		}
		mode, exists := l.modeOf(name)
		if !exists {
			continue
		}
		if !mode.IsDir() {
			l.add(name, mode)
		} else if isCheckout(filepath.Join(l.tree.Root, name)) {
			l.descend(ctx, folder{prefix: name + "/"})
		}
	}
}

// isPlainFolder reports whether a folder is reached without a link. Git goes on
// listing the tracked files of a folder that a link has replaced.
func (l *lister) isPlainFolder(name string, known map[string]bool) bool {
	isPlain, isKnown := known[name]
	if isKnown {
		return isPlain
	}
	if path.Base(name) != dataFolder && l.isPlainFolder(path.Dir(name), known) {
		mode, _ := l.modeOf(name)
		isPlain = mode.IsDir()
	}
	known[name] = isPlain
	return isPlain
}

func (l *lister) modeOf(name string) (mode fs.FileMode, exists bool) {
	info, err := os.Lstat(filepath.Join(l.tree.Root, name))
	if err == nil {
		return info.Mode(), true
	}
	if !errors.Is(err, fs.ErrNotExist) {
		l.addUnreadable(path.Dir(name))
	}
	return 0, false
}

// isCheckout passes over an empty .git folder, such as Codex's sandbox makes.
func isCheckout(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, ".git"))
	if err != nil {
		return false
	}
	_, err = os.Lstat(filepath.Join(dir, ".git", "HEAD"))
	return err == nil || !info.IsDir()
}
