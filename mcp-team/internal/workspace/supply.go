package workspace

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// dependencyNames are the ignored files and folders into which package managers install.
// A Python environment is known by its pyvenv.cfg, whatever its name.
func dependencyNames() []string {
	return []string{
		"node_modules", "bower_components", "jspm_packages", ".yarn", ".pnp.cjs", ".pnp.loader.mjs", ".pnp.data.json",
		".venv", "venv", "__pypackages__", "vendor", ".bundle", "deps", "Pods", ".dart_tool", "lua_modules",
	}
}

// dependencyRoot returns the dependency folder that an ignored path is or lies in, or "".
func dependencyRoot(top, ignored string) string {
	ignored = strings.TrimSuffix(ignored, "/")
	names := strings.Split(ignored, "/")
	for i := range names {
		// An environment may ignore itself from the inside, and then git lists each of its entries.
		folder := path.Join(names[:i+1]...)
		if isVirtualEnv(filepath.Join(top, folder)) {
			return folder
		}
	}
	installed := func(name string) bool {
		return slices.Contains(dependencyNames(), name) || strings.HasSuffix(name, ".egg-info")
	}
	if slices.ContainsFunc(names, installed) {
		return ignored
	}
	return ""
}

// IsInstalled reports whether an untracked folder holds dependencies, though git was not told to ignore it.
func IsInstalled(top, untracked string) bool {
	return path.Base(untracked) == "node_modules" || isVirtualEnv(filepath.Join(top, untracked))
}

// supplies sorts what the leader's checkout has beyond its HEAD into what a worktree gets, and the rest.
func (w Workspace) supplies() (supplied, lacking []string, err error) {
	status, err := w.Repo.Status()
	supplied = slices.Clone(w.Copy)
	for _, entry := range status.Ignored {
		if root := dependencyRoot(w.Repo.Top, entry); root != "" {
			supplied = append(supplied, root)
		}
	}
	for _, entry := range status.New {
		if IsInstalled(w.Repo.Top, entry) {
			supplied = append(supplied, strings.TrimSuffix(entry, "/"))
		}
	}
	slices.Sort(supplied)
	var outermost inventory
	for _, root := range supplied {
		if !outermost.supplies(root) {
			outermost.Supplied = append(outermost.Supplied, root)
		}
	}
	caches := cachesAmong(status.Ignored)
	for _, entry := range slices.Concat(status.New, status.Ignored) {
		entry = strings.TrimSuffix(entry, "/")
		if !outermost.supplies(entry) && !IsOurData(entry) && !caches.hold(entry) && !isCacheFolder(w.Repo.Top, entry) {
			lacking = append(lacking, entry)
		}
	}
	return outermost.Supplied, lacking, err
}

// Lacking returns the untracked and ignored files and folders of the leader's checkout that no worktree gets.
func (w Workspace) Lacking() ([]string, error) {
	_, lacking, err := w.supplies()
	return lacking, err
}

// Prepare supplies a worktree that has just been created, and then calls setup. What
// the setup changes in tracked files is undone, and what it adds is never committed.
func (w Workspace) Prepare(setup func() error) error {
	supplied, _, err := w.supplies()
	if err == nil {
		err = w.Supply(supplied)
	}
	if err == nil && setup != nil {
		if err = setup(); err == nil {
			err = w.Reset(w.Repo.Base)
		}
	}
	if err != nil {
		return err
	}
	return w.record(supplied)
}

// RecordSetup takes all untracked files for the setup's, after it has run again.
func (w Workspace) RecordSetup() error {
	inv, err := w.inventory()
	if err != nil {
		return err
	}
	return w.record(inv.Supplied)
}

func (w Workspace) record(supplied []string) error {
	inv := inventory{Version: inventoryVersion, Supplied: supplied, Setup: stamps{}}
	untracked, err := w.AllUntracked()
	if err != nil {
		return err
	}
	err = walk(w.Dir, untracked, func(name string, info fs.FileInfo) error {
		inv.Setup[name] = stampOf(info)
		return nil
	})
	if err != nil {
		return err
	}
	return w.store(inv)
}

// Supply copies files and folders from the leader's checkout. They are copies and no
// links, so that nothing done in the worktree reaches the originals.
func (w Workspace) Supply(names []string) error {
	for _, name := range names {
		if err := w.supply(name); err != nil {
			return fmt.Errorf("copying %s into the worktree: %w", name, err)
		}
	}
	return nil
}

func (w Workspace) supply(name string) error {
	source, err := filepath.EvalSymlinks(filepath.Join(w.Repo.Top, name))
	if os.IsNotExist(err) {
		return nil
	}
	if err != nil {
		return err
	}
	from, err := os.OpenRoot(filepath.Dir(source))
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenRoot(w.Dir)
	if err != nil {
		return err
	}
	defer to.Close()
	moved := &relocation{top: w.Repo.Top, worktree: w.Dir, source: source, copy: w.path(name)}
	return copyInto(from, filepath.Base(source), to, name, moved)
}

// SmallerThan returns those of the checkout's files and folders that fit into a number of bytes together.
func (w Workspace) SmallerThan(limit int64, names []string) (fitting []string) {
	const blockSize = 4096
	for _, name := range names {
		var size int64
		err := walk(w.Repo.Top, []string{name}, func(_ string, info fs.FileInfo) error {
			size += info.Size() + blockSize
			if size > limit {
				return fs.SkipAll
			}
			return nil
		})
		holdsWorktree := isIn(filepath.ToSlash(w.Dir), filepath.ToSlash(filepath.Join(w.Repo.Top, name)))
		if err == nil && size <= limit && !holdsWorktree {
			fitting, limit = append(fitting, name), limit-size
		}
	}
	return fitting
}
