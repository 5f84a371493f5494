// Package safefile reads and writes files inside one folder, safely against
// concurrent writers, crashes and links that lead out of the folder.
package safefile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"omx/shared/fault"
)

// Dir is an open folder. Its methods take slash-separated names relative to it.
type Dir struct {
	root   *os.Root
	locked bool // the caller holds the lock for whatever it writes
}

// Open opens an existing folder. The folder itself may not be a link: our
// servers run outside the sandbox of the agent that could plant one.
func Open(path string) (*Dir, error) {
	named, err := os.Lstat(path)
	if err != nil {
		return nil, err
	}
	if !named.IsDir() {
		return nil, fault.New(fault.NotAllowed, "%s is a link or a file; replace it with a real folder", path)
	}
	root, err := os.OpenRoot(path)
	if err != nil {
		return nil, err
	}
	if opened, err := root.Stat("."); err != nil || !os.SameFile(named, opened) {
		root.Close()
		return nil, fault.New(fault.Busy, "%s was replaced while it was being opened; try again", path)
	}
	return &Dir{root: root}, nil
}

// Create is Open, but first makes the folder and its parents if they are missing.
func Create(path string) (*Dir, error) {
	dir, err := Open(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return dir, err
	}
	if err := MkdirAll(path, 0o755); err != nil {
		return nil, err
	}
	return Open(path)
}

// MkdirAll is os.MkdirAll for folders that have to last. What root makes in a user's
// folder belongs to that user.
func MkdirAll(path string, perm fs.FileMode) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || path == filepath.Dir(path) {
		return err
	}
	path = filepath.Clean(path)
	if err := MkdirAll(filepath.Dir(path), perm); err != nil {
		return err
	}
	parent, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer parent.Close()
	return (&Dir{root: parent}).mkdirAll(filepath.Base(path), perm)
}

// Close releases the folder.
func (d *Dir) Close() error { return d.root.Close() }

// Root gives confined access for what Dir has no method for.
func (d *Dir) Root() *os.Root { return d.root }

// Path returns the full path of name, for messages and results.
func (d *Dir) Path(name string) string {
	return filepath.Join(d.root.Name(), filepath.FromSlash(name))
}

// OpenFile opens a regular file, and refuses a pipe or device without blocking on it.
func (d *Dir) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	file, err := d.open(name, flag|syscall.O_NONBLOCK, perm)
	if err != nil {
		if target, linkErr := d.root.Readlink(name); linkErr == nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fault.New(fault.NotAllowed, "%s is a link to %s; replace it with a real file", d.Path(name), target)
		}
		return nil, d.explain("opening", name, err)
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, fault.New(fault.Damaged, "%s is not a regular file; move it away", d.Path(name))
	}
	return file, nil
}

// open is os.Root's OpenFile, but gives a file that root creates to its folder's owner.
func (d *Dir) open(name string, flag int, perm fs.FileMode) (*os.File, error) {
	if flag&os.O_CREATE != 0 && isRoot() {
		if made, err := d.root.OpenFile(name, flag|os.O_EXCL, perm); err == nil {
			d.giveFolderOwner(made, name)
			return made, nil
		}
	}
	return d.root.OpenFile(name, flag, perm)
}

// Read returns a file's bytes. It refuses a file over limit without reading it.
func (d *Dir) Read(name string, limit int64) ([]byte, error) {
	file, err := d.OpenFile(name, os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > limit {
		return nil, fault.New(fault.TooLarge, "%s has %d bytes, and the limit is %d; shorten it or move it away",
			d.Path(name), info.Size(), limit)
	}
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = content.ReadFrom(io.LimitReader(file, limit))
	return content.Bytes(), err
}

// List returns a subfolder's entries by name. A missing folder has none.
func (d *Dir) List(name string) ([]fs.DirEntry, error) {
	info, err := d.root.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, d.explain("listing", name, err)
	}
	if !info.IsDir() {
		return nil, fault.New(fault.Damaged, "%s is not a folder; move it away", d.Path(name))
	}
	return fs.ReadDir(d.root.FS(), name)
}

// Unparsable returns the error for a file whose content makes no sense.
func (d *Dir) Unparsable(name string, cause error) error {
	return fault.New(fault.Damaged, "%s: %w; repair the file or move it away", d.Path(name), cause)
}

// IsUnwritable reports whether err comes from a sandbox or file permissions.
func IsUnwritable(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

// explain puts the full path where os.Root's errors have only the relative name.
func (d *Dir) explain(doing, name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s %s: %w", doing, d.Path(name), err)
}
