// Package watch says which files of a tree have changed since it was last asked.
//
// It is asked, and never calls back, so an edit that was finished before a
// question is always in the answer. It does not read .gitignore, because
// language servers analyse generated code too.
package watch

import (
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/source"
	"omx/shared/fault"
)

// maxEntries bounds the files and folders of a tree.
const maxEntries = 500_000

// Kind has the values of the Language Server Protocol's FileChangeType.
type Kind int

// The kinds of change.
const (
	Created Kind = iota + 1
	Changed
	Deleted
)

// Change is what became of one file.
type Change struct {
	Path string
	Kind Kind
}

// Tree follows the files below one folder.
type Tree struct {
	root     string
	keep     func(name string) bool
	known    map[string]source.Stamp
	notifier *notifier // nil where the system has none; each question then scans the tree
}

// New starts to follow the files below root whose names keep chooses.
func New(root string, keep func(name string) bool) (*Tree, error) {
	t := &Tree{root: root, keep: keep, notifier: newNotifier()}
	var err error
	t.known, err = t.scan()
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Close releases what the system holds for the tree.
func (t *Tree) Close() {
	if t.notifier != nil {
		t.notifier.close()
		t.notifier = nil
	}
}

// Follows reports whether Changes would tell of an edit to an existing file.
func (t *Tree) Follows(path string) bool {
	_, known := t.known[path]
	return known
}

// Files returns the paths that are followed, in no order.
func (t *Tree) Files() iter.Seq[string] { return maps.Keys(t.known) }

// Changes returns what has changed since the last call, by path.
func (t *Tree) Changes() ([]Change, error) {
	var touched []string
	needsScan := true
	if t.notifier != nil {
		touched, needsScan = t.notifier.drain()
	}
	touched = slices.DeleteFunc(touched, func(path string) bool { return !t.keep(filepath.Base(path)) })
	if needsScan {
		now, err := t.scan()
		if err != nil {
			return nil, err
		}
		for path, stamp := range now {
			if stamp != t.known[path] {
				touched = append(touched, path)
			}
		}
		for path := range t.known {
			if _, exists := now[path]; !exists {
				touched = append(touched, path)
			}
		}
	}
	slices.Sort(touched)
	var changes []Change
	for _, path := range slices.Compact(touched) {
		if kind := t.update(path); kind != 0 {
			changes = append(changes, Change{path, kind})
		}
	}
	return changes, nil
}

func (t *Tree) update(path string) Kind {
	_, existed := t.known[path]
	stamp, exists := source.StampOf(path)
	switch {
	case !exists && !existed:
		return 0
	case !exists:
		delete(t.known, path)
		return Deleted
	}
	t.known[path] = stamp
	if existed {
		return Changed
	}
	return Created
}

func (t *Tree) scan() (map[string]source.Stamp, error) {
	stamps := make(map[string]source.Stamp, len(t.known))
	seen := 0
	for folders := []string{t.root}; len(folders) > 0; {
		folder := folders[len(folders)-1]
		folders = folders[:len(folders)-1]
		if t.notifier != nil && !t.notifier.add(folder) { // before the listing, so that nothing falls between
			t.Close()
		}
		entries, _ := os.ReadDir(folder) // a server cannot read it either
		seen += len(entries)
		if seen > maxEntries {
			return nil, fault.New(fault.TooLarge, "%s holds over %d files, too many to follow for a language server", t.root, maxEntries)
		}
		if folder != t.root && slices.ContainsFunc(entries, marksToolFolder) {
			continue
		}
		for _, entry := range entries {
			name := entry.Name()
			if entry.IsDir() && !isPassedOver(name) {
				folders = append(folders, filepath.Join(folder, name))
			} else if !entry.IsDir() && t.keep(name) {
				if stamp, ok := source.StampOf(filepath.Join(folder, name)); ok {
					stamps[filepath.Join(folder, name)] = stamp
				}
			}
		}
	}
	return stamps, nil
}

func isPassedOver(folder string) bool {
	return strings.HasPrefix(folder, ".") || folder == "node_modules" || folder == "__pycache__"
}

// marksToolFolder recognises build caches and Python's virtual environments.
func marksToolFolder(entry fs.DirEntry) bool {
	return entry.Name() == "CACHEDIR.TAG" || entry.Name() == "pyvenv.cfg"
}
