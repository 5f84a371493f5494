package files

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omx/shared/gitignore"
)

// folder is a folder that is still to be walked.
type folder struct {
	prefix string   // its path from the root: empty, or with a closing slash
	names  []string // its path from where the rules start
	rules  *gitignore.Rules
}

// walk lists a folder and all below it. It leaves each checkout to git.
func (l *lister) walk(ctx context.Context, f folder) error {
	dir := filepath.Join(l.tree.Root, f.prefix)
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	if hasEntry(entries, ".git") && isCheckout(dir) {
		if l.askGit(ctx, dir, f.prefix) > 0 {
			return nil
		}
		f.names, f.rules = nil, l.userRules.InCheckout(dir)
	}
	if hasEntry(entries, gitignore.FileName) {
		f.rules = f.rules.InFolder(dir, len(f.names))
	}
	names := slices.Concat(f.names, []string{""})
	for _, entry := range entries {
		name := entry.Name()
		names[len(names)-1] = name
		switch {
		case name == ".git", name == dataFolder, name == packagesFolder, f.rules.Ignores(names, entry.IsDir()):
		case entry.IsDir():
			l.descend(ctx, folder{prefix: f.prefix + name + "/", names: slices.Clone(names), rules: f.rules})
		default:
			l.add(f.prefix+name, entry.Type())
		}
	}
	return nil
}

func (l *lister) descend(ctx context.Context, f folder) {
	l.spawn(func() {
		if ctx.Err() == nil && l.walk(ctx, f) != nil {
			l.addUnreadable(strings.TrimSuffix(f.prefix, "/"))
		}
	})
}

func hasEntry(entries []fs.DirEntry, name string) bool {
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
}
