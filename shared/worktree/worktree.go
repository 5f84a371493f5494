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
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"omx/shared/files"
	"omx/shared/project"
)

// Tree is the content of a working tree at one moment.
type Tree struct {
	Hash     string
	Modified time.Time // when a file was last written
	files    []file    // sorted by name
}

type file struct {
	name string
	kind byte // 'f' for a file, 'x' for a program, 'l' for a link, 0 for one that is gone
	sum  [sha256.Size]byte
}

// Read hashes the git checkout that holds the folder root. Outside git, and in a
// folder that the checkout ignores, it hashes root itself.
func Read(ctx context.Context, root string) (Tree, error) {
	if top, inGit := project.Checkout(root); inGit {
		root = top
	}
	names, err := List(ctx, root)
	if err != nil {
		return Tree{}, err
	}
	hashed, times, err := hashAll(ctx, root, names)
	if err != nil {
		return Tree{}, fmt.Errorf("hashing the working tree: %w", err)
	}
	tree := Tree{
		Modified: slices.MaxFunc(append(times, time.Time{}), time.Time.Compare),
		files:    slices.DeleteFunc(hashed, func(f file) bool { return f.kind == 0 }),
	}
	hash := sha256.New()
	for _, f := range tree.files {
		fmt.Fprintf(hash, "%c %x %s\x00", f.kind, f.sum, f.name)
	}
	tree.Hash = fmt.Sprintf("%x", hash.Sum(nil))
	return tree, nil
}

// List returns the sorted names of the files and links below root. It passes over a
// folder that cannot be read, since no check can read that either.
func List(ctx context.Context, root string) ([]string, error) {
	listed, err := files.List(ctx, root, nil)
	if err != nil {
		return nil, err
	}
	for _, name := range listed.Unreadable {
		if path.Base(name) == ".git" {
			return nil, fmt.Errorf("git cannot list the files of %s; `git status` there says why", filepath.Join(root, path.Dir(name)))
		}
	}
	return slices.Sorted(slices.Values(slices.Concat(listed.Files, listed.Links))), nil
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

func hashAll(ctx context.Context, root string, names []string) ([]file, []time.Time, error) {
	hashed, times := make([]file, len(names)), make([]time.Time, len(names))
	errs := make([]error, runtime.GOMAXPROCS(0))
	var next atomic.Int64
	var workers sync.WaitGroup
	for w := range errs {
		workers.Go(func() {
			buffer := make([]byte, 128<<10)
			for errs[w] == nil && ctx.Err() == nil {
				i := next.Add(1) - 1
				if i >= int64(len(names)) {
					return
				}
				info, err := os.Lstat(filepath.Join(root, names[i]))
				if err == nil {
					times[i] = info.ModTime()
					hashed[i], err = hashFile(root, names[i], info, buffer)
				}
				if !errors.Is(err, fs.ErrNotExist) {
					errs[w] = err
				}
			}
		})
	}
	workers.Wait()
	return hashed, times, cmp.Or(append(errs, ctx.Err())...)
}

func hashFile(root, name string, info fs.FileInfo, buffer []byte) (file, error) {
	f, location := file{name: name}, filepath.Join(root, name)
	switch {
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
