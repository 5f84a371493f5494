package watch

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Whoever applies the changes has a true copy of the tree, with or without a notifier.
func TestChangesKeepACopyTrue(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		root := t.TempDir()
		tree, err := New(root, func(name string) bool { return strings.HasSuffix(name, ".go") })
		if err != nil {
			rt.Fatal(err)
		}
		defer tree.Close()
		if rapid.Bool().Draw(rt, "scans") {
			tree.Close()
		}
		folder := func(rt *rapid.T) string {
			return filepath.Join(root, rapid.SampledFrom([]string{"a", "b", "a/c"}).Draw(rt, "folder"))
		}
		file := func(rt *rapid.T) string {
			return filepath.Join(folder(rt), rapid.SampledFrom([]string{"x.go", "y.go", "z.txt"}).Draw(rt, "file"))
		}
		copied, writes := map[string]string{}, 0
		// An action that fails is one more way for nothing to change.
		rt.Repeat(map[string]func(*rapid.T){
			"write": func(rt *rapid.T) {
				path := file(rt)
				writes++
				_ = os.MkdirAll(filepath.Dir(path), 0o755)
				_ = os.WriteFile(path, []byte(strings.Repeat("x", writes)), 0o644)
			},
			"remove":      func(rt *rapid.T) { _ = os.Remove(file(rt)) },
			"move":        func(rt *rapid.T) { _ = os.Rename(file(rt), file(rt)) },
			"move folder": func(rt *rapid.T) { _ = os.Rename(folder(rt), folder(rt)) },
			"clear":       func(rt *rapid.T) { _ = os.RemoveAll(folder(rt)) },
			"ask": func(rt *rapid.T) {
				changes, err := tree.Changes()
				for _, change := range changes {
					content, _ := os.ReadFile(change.Path)
					copied[change.Path] = string(content)
					if change.Kind == Deleted {
						delete(copied, change.Path)
					}
				}
				if want := contents(root); err != nil || !maps.Equal(copied, want) {
					rt.Fatalf("got %v, %v, want %v", copied, err, want)
				}
			},
		})
	})
}

func contents(root string) map[string]string {
	all := map[string]string{}
	_ = filepath.WalkDir(root, func(path string, _ os.DirEntry, _ error) error {
		if content, err := os.ReadFile(path); err == nil && strings.HasSuffix(path, ".go") {
			all[path] = string(content)
		}
		return nil
	})
	return all
}
