package workspace

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// copyInto copies a file, link or folder to a place whose folder need not exist. No
// link leads it out of either root. With a relocation it adapts the copy to its new place.
func copyInto(from *os.Root, source string, to *os.Root, target string, moved *relocation) error {
	if err := to.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	return copyEntry(from, source, to, target, moved)
}

func copyEntry(from *os.Root, source string, to *os.Root, target string, moved *relocation) error {
	info, err := from.Lstat(source)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.IsDir():
		return copyFolder(from, source, to, target, moved)
	case info.Mode()&fs.ModeSymlink != 0:
		link, err := from.Readlink(source)
		if err != nil {
			return err
		}
		_ = to.Remove(target) // it is usually missing
		return to.Symlink(moved.link(filepath.Join(from.Name(), source), link), target)
	case info.Mode().IsRegular():
		return copyFile(from, source, to, target, info, moved)
	}
	return nil // a socket or a pipe holds nothing
}

func copyFolder(from *os.Root, source string, to *os.Root, target string, moved *relocation) error {
	if err := to.MkdirAll(target, 0o755); err != nil {
		return err
	}
	from, err := from.OpenRoot(source)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err = to.OpenRoot(target)
	if err != nil {
		return err
	}
	defer to.Close()
	entries, err := fs.ReadDir(from.FS(), ".")
	for _, entry := range entries {
		if err == nil {
			err = copyEntry(from, entry.Name(), to, entry.Name(), moved)
		}
	}
	return err
}

// copyFile keeps the modification time, by which caches of compiled code stay valid.
// On a file system that can share blocks between files, the copy takes no space.
func copyFile(from *os.Root, source string, to *os.Root, target string, info fs.FileInfo, moved *relocation) error {
	in, err := from.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	const create = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	out, err := to.OpenFile(target, create, info.Mode().Perm())
	if errors.Is(err, fs.ErrExist) {
		if err = to.RemoveAll(target); err == nil {
			out, err = to.OpenFile(target, create, info.Mode().Perm())
		}
	}
	if err != nil {
		return err
	}
	if moved.rewrites(filepath.Join(from.Name(), source), info) {
		text, err := io.ReadAll(in)
		if err == nil {
			_, err = out.WriteString(moved.text(string(text)))
		}
		return errors.Join(err, out.Close())
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close(), to.Chtimes(target, time.Time{}, info.ModTime()))
}
