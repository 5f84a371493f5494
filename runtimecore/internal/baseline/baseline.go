// Package baseline records the files that decide what a check proves, such as tests
// and check scripts, and says later how they have changed.
package baseline

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"omx/shared/worktree"
)

// maxScanned is how much of a file is searched for tests, in bytes.
const maxScanned = 4 << 20

// Baseline holds files by their paths from the project's root. A check script outside
// the project has its absolute path.
type Baseline map[string]File

// File is what is kept of a file.
type File struct {
	Sum   string   `json:"sum"`
	Tests []string `json:"tests,omitempty"`
	// Skips names a test once for each mark that skips it.
	Skips []string `json:"skips,omitempty"`
}

// Scope says which files a baseline covers besides tests and the runners' settings.
type Scope struct {
	Checks  []string // the scripts that these run
	Protect []string // what these patterns match
}

// Take reads the files in scope, and those that an earlier baseline has.
func Take(ctx context.Context, root string, scope Scope, earlier Baseline) (Baseline, error) {
	names, err := worktree.List(ctx, root)
	if err != nil {
		return nil, err
	}
	protected := matcherOf(scope.Protect)
	whole := make(map[string]bool) // false for a source file that may hold tests
	for name := range earlier {
		whole[name] = !mayHoldTests(name)
	}
	for _, name := range names {
		if isWatched(name) || protected(name) {
			whole[name] = true
		} else if mayHoldTests(name) {
			whole[name] = false
		}
	}
	for _, name := range slices.Concat(scriptsOf(root, scope.Checks, names), literalPaths(scope.Protect)) {
		whole[name] = true
	}

	taken := make(Baseline)
	for name, isWhole := range whole {
		file, exists, err := readFile(locate(root, name), isWhole)
		if err != nil {
			return nil, err
		}
		if exists {
			taken[name] = file
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return taken, nil
}

// Widen returns b, and as they are now, the files that come into scope when it
// changes. What is recorded already stays as it was.
func (b Baseline) Widen(ctx context.Context, root string, from, to Scope) (Baseline, error) {
	covered, err := Take(ctx, root, from, b)
	if err != nil {
		return nil, err
	}
	wider, err := Take(ctx, root, to, b)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(wider, func(name string, _ File) bool { return covered[name].Sum != "" })
	maps.Copy(wider, b)
	return wider, nil
}

func locate(root, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(root, name)
}

// mayHoldTests reports whether a source file may have its tests at its end.
func mayHoldTests(name string) bool { return path.Ext(name) == ".rs" }

// readFile reads a whole file, or only the tests at its end. A file without such
// tests counts as missing.
func readFile(location string, whole bool) (file File, exists bool, err error) {
	info, err := os.Lstat(location)
	if err != nil {
		return File{}, false, nil
	}
	hash := sha256.New()
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(location)
		return File{Sum: "link to " + target}, true, err
	}
	if !info.Mode().IsRegular() {
		return File{}, false, nil
	}
	opened, err := os.OpenFile(location, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return File{}, false, err
	}
	defer opened.Close()
	content := make([]byte, min(info.Size(), maxScanned))
	if _, err := io.ReadFull(opened, content); err != nil {
		return File{}, false, fmt.Errorf("reading %s: %w", location, err)
	}
	if !whole {
		start := startOfRustTests(content)
		if start < 0 {
			return File{}, false, nil
		}
		content = content[start:]
	}
	hash.Write(content)
	if info.Size() > maxScanned {
		_, err = io.Copy(hash, opened)
	}
	file = findTests(location, content)
	file.Sum = fmt.Sprintf("%.16x", hash.Sum(nil))
	return file, true, err
}

func startOfRustTests(content []byte) int {
	if start := bytes.Index(content, []byte("#[cfg(test)]")); start >= 0 {
		return start
	}
	return bytes.Index(content, []byte("#[test]"))
}
