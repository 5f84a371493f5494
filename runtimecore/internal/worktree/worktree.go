// Package worktree hashes the content of a working tree: its tracked and untracked
// files, without ignored ones and without .omx. It writes nothing, in .git or
// elsewhere, and staging or committing does not change the hash.
package worktree

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"omx/shared/git"
	"omx/shared/project"
	"omx/shared/walk"
)

// Tree is the content of a working tree at one moment.
type Tree struct {
	Hash  string
	files []file // sorted by name
}

type file struct {
	name string
	kind byte // 'f' for a file, 'x' for a program, 'l' for a link, 'd' for a folder, 0 for anything else
	sum  [sha256.Size]byte
}

// Read hashes the git checkout that holds the folder root, or outside git root itself.
func Read(ctx context.Context, root string) (Tree, error) {
	var files []file
	var err error
	if top, inGit := project.GitTop(root); inGit {
		files, err = readCheckout(ctx, top, "")
	} else {
		files, err = readFolder(ctx, root)
	}
	if err != nil {
		return Tree{}, fmt.Errorf("hashing the working tree: %w", err)
	}
	files = slices.DeleteFunc(files, func(f file) bool { return f.kind == 0 || f.kind == 'd' })
	slices.SortFunc(files, func(a, b file) int { return strings.Compare(a.name, b.name) })
	files = slices.Compact(files) // git lists a file with a conflict several times
	hash := sha256.New()
	for _, f := range files {
		fmt.Fprintf(hash, "%c %x %s\x00", f.kind, f.sum, f.name)
	}
	return Tree{fmt.Sprintf("%x", hash.Sum(nil)), files}, nil
}

// Changed returns the names of the files that differ between two trees.
func Changed(before, after Tree) []string {
	count := make(map[file]int)
	for _, f := range slices.Concat(before.files, after.files) {
		count[f]++
	}
	var names []string
	for f, n := range count {
		if n == 1 {
			names = append(names, f.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func readFolder(ctx context.Context, root string) ([]file, error) {
	tree, err := walk.Files(ctx, root, nil)
	if err != nil {
		return nil, err
	}
	if len(tree.Unreadable) > 0 {
		return nil, fmt.Errorf("the folder %s cannot be read", filepath.Join(root, tree.Unreadable[0]))
	}
	return hashAll(ctx, root, tree.Files)
}

// readCheckout hashes the checkout at top/sub, and the checkouts nested in it.
func readCheckout(ctx context.Context, top, sub string) ([]file, error) {
	names, err := listCheckout(ctx, top, sub)
	if err != nil {
		return nil, err
	}
	files, err := hashAll(ctx, top, names)
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		if f.kind != 'd' {
			continue
		}
		if _, err := os.Lstat(filepath.Join(top, f.name, ".git")); err != nil {
			continue
		}
		nested, err := readCheckout(ctx, top, f.name)
		if err != nil {
			return nil, err
		}
		files = append(files, nested...)
	}
	return files, nil
}

// listCheckout asks git, because only its index knows which ignored files are tracked.
func listCheckout(ctx context.Context, top, sub string) ([]string, error) {
	dir := filepath.Join(top, sub)
	listing, err := git.Call{Dir: dir, GitDir: filepath.Join(dir, ".git")}.Run(ctx,
		"ls-files", "-z", "--cached", "--others", "--exclude-standard", "--exclude=.omx/")
	if err != nil {
		return nil, fmt.Errorf("in %s: %w", dir, err)
	}
	var names []string
	for _, name := range git.SplitNul(listing) {
		if !strings.Contains("/"+name, "/.omx/") {
			names = append(names, path.Join(sub, name))
		}
	}
	return names, nil
}

func hashAll(ctx context.Context, root string, names []string) ([]file, error) {
	files := make([]file, len(names))
	errs := make([]error, runtime.GOMAXPROCS(0))
	var next atomic.Int64
	var workers sync.WaitGroup
	for w := range errs {
		workers.Go(func() {
			buffer := make([]byte, 128<<10)
			for i := next.Add(1) - 1; i < int64(len(names)) && errs[w] == nil && ctx.Err() == nil; i = next.Add(1) - 1 {
				files[i], errs[w] = hashFile(root, names[i], buffer)
			}
		})
	}
	workers.Wait()
	return files, cmp.Or(append(errs, ctx.Err())...)
}

func hashFile(root, name string, buffer []byte) (file, error) {
	f, location := file{name: name}, filepath.Join(root, name)
	info, err := os.Lstat(location)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return f, nil // tracked, and deleted
	case err != nil:
		return f, err
	case info.IsDir():
		f.kind = 'd'
		return f, nil
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(location)
		f.kind, f.sum = 'l', sha256.Sum256([]byte(target))
		return f, err
	case !info.Mode().IsRegular():
		return f, nil
	case info.Mode()&0o100 != 0:
		f.kind = 'x'
	default:
		f.kind = 'f'
	}
	content, err := os.OpenFile(location, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return f, err
	}
	defer content.Close()
	hash := sha256.New()
	_, err = io.CopyBuffer(hash, io.LimitReader(content, info.Size()), buffer)
	hash.Sum(f.sum[:0])
	return f, err
}
