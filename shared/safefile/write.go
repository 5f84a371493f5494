package safefile

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
)

// Replace gives name the content data, whole or not at all, and returns once
// that is on disk. An existing file keeps its mode; a new one gets perm.
func (d *Dir) Replace(name string, data []byte, perm fs.FileMode) error {
	return d.ReplaceWith(name, perm, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// ReplaceWith is Replace for content that write produces piece by piece.
func (d *Dir) ReplaceWith(name string, perm fs.FileMode, write func(io.Writer) error) error {
	folder, base := path.Dir(name), path.Base(name)
	if err := d.mkdirAll(folder, 0o755); err != nil {
		return err
	}
	// Under a lock the temporary name is fixed, so that the next write clears
	// away what a killed one left.
	temp := path.Join(folder, "."+base+".tmp")
	if d.locked {
		_ = d.root.Remove(temp)
	} else {
		temp += rand.Text()
	}
	file, err := d.root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return d.explain("writing", name, err)
	}
	if old, statErr := d.root.Stat(name); statErr == nil {
		err = file.Chmod(old.Mode().Perm())
	}
	if err == nil {
		err = write(file)
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = d.root.Rename(temp, name)
	}
	if err != nil {
		_ = d.root.Remove(temp)
		return d.explain("writing", name, err)
	}
	return d.SyncDir(folder)
}

// Remove deletes a file for good. A missing file is no error.
func (d *Dir) Remove(name string) error {
	err := d.root.Remove(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return d.explain("removing", name, err)
	}
	return d.SyncDir(path.Dir(name))
}

// MkdirPrivate makes a folder for logs or caches: closed to other users, and
// ignored by git through a .gitignore of its own.
func (d *Dir) MkdirPrivate(name string) error {
	ignore := path.Join(name, ".gitignore")
	if _, err := d.root.Lstat(ignore); err == nil {
		return nil
	}
	if err := d.mkdirAll(name, 0o700); err != nil {
		return err
	}
	// No lock covers this file: two products may share the folder.
	return (&Dir{root: d.root}).Replace(ignore, []byte("*\n"), 0o600)
}

// SyncDir makes the entries of a subfolder durable.
func (d *Dir) SyncDir(name string) error {
	if err := syncDir(d.root.Open(name)); err != nil {
		return d.explain("syncing", name, err)
	}
	return nil
}

// mkdirAll gives perm to the last folder only, and syncs each one that it makes.
func (d *Dir) mkdirAll(name string, perm fs.FileMode) error {
	if _, err := d.root.Stat(name); !errors.Is(err, fs.ErrNotExist) || name == "." {
		return nil // any other trouble shows when the folder is used
	}
	if err := d.mkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	if err := d.root.Mkdir(name, perm); err != nil && !errors.Is(err, fs.ErrExist) {
		return d.explain("creating", name, err)
	}
	return d.SyncDir(path.Dir(name))
}
