package workspace

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/source"
	"omx/shared/files"
	"omx/shared/project"
)

// Files lists the files below root that the caller may read and that keep chooses.
// keep sees a script without an extension as if it had one. A call lists a root only once.
func (w *Workspace) Files(ctx context.Context, root string, keep func(name string) bool) (files.Tree, error) {
	all, err := w.listing(ctx, root)
	if err != nil {
		return files.Tree{}, err
	}
	tree := files.Tree{Root: all.Root, Unreadable: all.Unreadable}
	for _, name := range all.Files {
		typed := name
		if filepath.Ext(name) == "" {
			typed += filepath.Ext(source.TypedName(filepath.Join(all.Root, name)))
		}
		if keep(typed) {
			tree.Files = append(tree.Files, name)
		}
	}
	return tree, nil
}

func (w *Workspace) listing(ctx context.Context, root string) (files.Tree, error) {
	if tree, ok := w.listings[root]; ok {
		return tree, nil
	}
	readsAll := w.Sandbox.CanReadAll(root)
	tree, err := files.List(ctx, root, func(name string) bool { return readsAll || w.Sandbox.CanRead(filepath.Join(root, name)) })
	if err != nil {
		return files.Tree{}, err
	}
	// Where git cannot run, a walk lists the files. It misses only those that are tracked though ignored.
	if !slices.ContainsFunc(tree.Files, func(name string) bool { return filepath.Base(name) == ".gitignore" }) {
		tree.Unreadable = slices.DeleteFunc(tree.Unreadable, func(name string) bool { return name == ".git" })
	}
	if w.listings == nil {
		w.listings = map[string]files.Tree{}
	}
	w.listings[root] = tree
	return tree, nil
}

// Owner says whose a file is. It reads as the end of "PATH is ...".
type Owner string

// The owners. Only the project's own files are ever edited.
const (
	Own        Owner = ""
	Dependency Owner = "in a dependency"
	Submodule  Owner = "in a submodule or another repository"
	Copy       Owner = "in another checkout" // a worktree, or a repository that git ignores
	Ignored    Owner = "ignored by git"
)

// OwnerOf judges a real path, which need not exist, from the code base at root.
func (w *Workspace) OwnerOf(ctx context.Context, root, path string) Owner {
	if !project.Contains(root, path) {
		return Dependency
	}
	name := filepath.ToSlash(strings.TrimPrefix(path, root+string(filepath.Separator)))
	tree, _ := w.listing(ctx, root) // without a list, no file is shown to be the project's own
	_, isListed := slices.BinarySearch(tree.Files, name)
	if info, err := os.Lstat(path); err != nil || info.IsDir() {
		isListed = true
		name += "/"
	}
	top, _ := project.GitTop(filepath.Join(root, name))
	isNested := top != root && project.Contains(root, top)
	switch {
	case isNested && (!isListed || isWorktree(top)):
		return Copy
	case isNested:
		return Submodule
	case files.RoleOf(name) == files.Vendored:
		return Dependency
	case !isListed:
		return Ignored
	default:
		return Own
	}
}

// isWorktree tells a linked worktree from a submodule. The .git of both is a file that names a folder.
func isWorktree(top string) bool {
	pointer, _ := os.ReadFile(filepath.Join(top, ".git")) // a repository of its own has a folder there
	return filepath.Base(filepath.Dir(strings.TrimSpace(string(pointer)))) == "worktrees"
}

// EditRoot returns the code base whose own files an edit at path may change. That is the
// call's project, unless this is a plain folder that holds repositories, or lies elsewhere.
func (w *Workspace) EditRoot(path string) string {
	top, inGit := project.Checkout(w.Project.Root)
	if home, _ := os.UserHomeDir(); inGit && top != home && project.Contains(w.Project.Root, path) {
		return w.Project.Root
	}
	return w.RootOf(path)
}
