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
// that is on disk. An existing file keeps its mode, its owner and its hard links.
// A new one gets perm.
func (d *Dir) Replace(name string, data []byte, perm fs.FileMode) error {
	return d.ReplaceWith(name, perm, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// ReplaceWith is Replace for content that write produces piece by piece.
func (d *Dir) ReplaceWith(name string, perm fs.FileMode, write func(io.Writer) error) error {
	err := d.replace(name, perm, func(file *os.File) error {
		if err := write(file); err != nil {
			return err
		}
		return file.Sync()
	})
	if err != nil {
		return err
	}
	return d.SyncDir(path.Dir(name))
}

// ReplaceUnsynced is Replace for a private cache or copy. It does not wait for the
// disk, so after a power cut the file may be old or empty.
func (d *Dir) ReplaceUnsynced(name string, content io.Reader) error {
	return d.replace(name, 0o600, func(file *os.File) error {
		_, err := io.Copy(file, content)
		return err
	})
}

func (d *Dir) replace(name string, perm fs.FileMode, write func(*os.File) error) error {
	if err := d.mkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	temp := d.tempName(name, ".tmp")
	file, err := d.root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return d.explain("writing", name, err)
	}
	old, statErr := d.root.Stat(name)
	if statErr == nil {
		giveOwner(file, old)
		err = file.Chmod(old.Mode().Perm())
	} else {
		d.giveFolderOwner(file, name)
	}
	if err == nil {
		err = write(file)
	}
	err = errors.Join(err, file.Close())
	if err == nil {
		err = d.rename(temp, name)
	}
	if err != nil {
		_ = d.root.Remove(temp)
		return d.explain("writing", name, err)
	}
	return nil
}

// tempName returns a free name beside a file. Under a lock it is always the same
// one, so that the next write clears away what a killed one left.
func (d *Dir) tempName(name, suffix string) string {
	temp := path.Join(path.Dir(name), "."+path.Base(name)+suffix)
	if !d.locked {
		return temp + rand.Text()
	}
	_ = d.root.Remove(temp)
	return temp
}

// rename puts temp in the place of name. If name has other hard links, they get the
// new content too. That takes a write in place, during which temp stands in for the
// file, so that name is whole at every moment.
func (d *Dir) rename(temp, name string) error {
	if info, err := d.root.Lstat(name); err != nil || !hasOtherLinks(info) {
		return d.root.Rename(temp, name)
	}
	linked, err := d.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return d.root.Rename(temp, name) // its other names are not ours to change
	}
	defer linked.Close()
	content, err := d.root.Open(temp)
	if err != nil {
		return err
	}
	defer content.Close()
	aside := d.tempName(name, ".link")
	if err := d.root.Link(name, aside); err != nil {
		return err
	}
	err = d.root.Rename(temp, name)
	if err == nil {
		err = errors.Join(d.SyncDir(path.Dir(name)), overwrite(linked, content))
	}
	if err != nil {
		return errors.Join(err, d.root.Remove(aside))
	}
	return d.root.Rename(aside, name)
}

func overwrite(file *os.File, content io.Reader) error {
	size, err := io.Copy(file, content)
	if err != nil {
		return err
	}
	return errors.Join(file.Truncate(size), file.Sync())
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

// giveFolderOwner hands a file that root has just made, under name, to the owner of
// its folder. That user could otherwise not use it.
func (d *Dir) giveFolderOwner(made *os.File, name string) {
	if !isRoot() {
		return
	}
	if folder, err := d.root.Stat(path.Dir(name)); err == nil {
		giveOwner(made, folder)
	}
}

func isRoot() bool { return os.Geteuid() == 0 }

// mkdirAll gives perm to the last folder only, and syncs each one that it makes.
func (d *Dir) mkdirAll(name string, perm fs.FileMode) error {
	if _, err := d.root.Stat(name); !errors.Is(err, fs.ErrNotExist) || name == "." {
		return nil // any other trouble shows when the folder is used
	}
	if err := d.mkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	if err := d.root.Mkdir(name, perm); errors.Is(err, fs.ErrExist) {
		return d.SyncDir(path.Dir(name)) // another process was first, and may not have synced yet
	} else if err != nil {
		return d.explain("creating", name, err)
	}
	if made, err := d.root.Open(name); err == nil {
		d.giveFolderOwner(made, name)
		made.Close()
	}
	return d.SyncDir(path.Dir(name))
}
