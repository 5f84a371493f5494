package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// Save copies the files that are left out of the commit into a folder.
func (w Workspace) Save(work Work, folder string) error {
	if len(work.LeftOut) == 0 {
		return nil
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	unsaved := slices.DeleteFunc(slices.Clone(work.LeftOut), func(name string) bool {
		info, err := os.Lstat(filepath.Join(folder, name))
		return err == nil && stampOf(info) == work.stamps[name]
	})
	return copyAll(w.Dir, folder, unsaved)
}

// Retire makes way for another task once the work is committed and saved: its files are
// not named again. It deletes the nested repositories, and what is new in a submodule.
func (w Workspace) Retire(work Work) error {
	if len(work.LeftOut)+len(work.Nested) == 0 {
		return nil
	}
	inv, err := w.inventory()
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range slices.Concat(work.Nested, work.InSubmodule) {
		if err := root.RemoveAll(filepath.Clean(name)); err != nil {
			return err
		}
	}
	maps.Copy(inv.Saved, work.stamps)
	return w.store(inv)
}

// Restore brings back the files that Save has put in a folder, but for those that have been committed since.
func (w Workspace) Restore(folder string) error {
	files, err := FilesIn(folder)
	if err != nil || len(files) == 0 {
		return err
	}
	tracked, err := w.Tracked()
	if err != nil {
		return err
	}
	inv, err := w.inventory()
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(files, func(name string) bool {
		_, isTracked := slices.BinarySearch(tracked, name)
		return isTracked
	})
	for _, name := range files {
		delete(inv.Saved, name)
	}
	return errors.Join(w.store(inv), copyAll(folder, w.Dir, files))
}

// FilesIn lists the files below a folder, which need not exist.
func FilesIn(folder string) (files []string, err error) {
	err = walk(folder, []string{"."}, func(name string, info fs.FileInfo) error {
		if !info.IsDir() {
			files = append(files, name)
		}
		return nil
	})
	return files, err
}

// HasSaved reports whether the checkout at top has files as they are in the folder of Save.
// A file that the folder lacks was deleted, and has to be missing from the checkout too.
func HasSaved(top, folder string, files []string) bool {
	return !slices.ContainsFunc(files, func(name string) bool {
		saved, savedErr := os.ReadFile(filepath.Join(folder, name))
		present, err := os.ReadFile(filepath.Join(top, name))
		return (savedErr == nil) != (err == nil) || !bytes.Equal(saved, present)
	})
}

func copyAll(source, target string, names []string) error {
	from, err := os.OpenRoot(source)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenRoot(target)
	if err != nil {
		return err
	}
	defer to.Close()
	for _, name := range names {
		if err := copyInto(from, name, to, name, nil); err != nil {
			return fmt.Errorf("copying %s to %s: %w", name, target, err)
		}
	}
	return nil
}
