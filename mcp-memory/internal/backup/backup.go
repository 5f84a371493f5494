// Package backup keeps a copy of a project's private memory files in the user's state
// folder, where "git clean -fdx" does not reach.
package backup

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"omx/shared/project"
	"omx/shared/safefile"
	"omx/shared/userdir"
)

// Folder returns the folder for a project's copy. It is laid out like .omx.
func Folder(p project.Project) (string, error) {
	all, err := userdir.State("memory")
	sum := sha256.Sum256([]byte(p.Root))
	return filepath.Join(all, fmt.Sprintf("%x", sum[:8])), err
}

// Create opens a project's copy, and makes its folder if need be.
func Create(p project.Project) (*safefile.Dir, error) {
	folder, err := Folder(p)
	if err == nil {
		err = safefile.MkdirAll(folder, 0o700)
	}
	if err != nil {
		return nil, err
	}
	return safefile.Open(folder)
}

// Open opens a project's copy. The error is fs.ErrNotExist if there is none.
func Open(p project.Project) (*safefile.Dir, error) {
	folder, err := Folder(p)
	if err != nil {
		return nil, err
	}
	return safefile.Open(folder)
}

// CopyFolder makes a subfolder of to hold the same files as that of from.
func CopyFolder(to, from *safefile.Dir, folder string) error {
	files, err := from.List(folder)
	if err == nil {
		err = to.MkdirPrivate(folder)
	}
	if err != nil {
		return err
	}
	var failures []error
	for _, file := range files {
		if name := path.Join(folder, file.Name()); !strings.HasPrefix(file.Name(), ".") && IsBehind(to, from, name) {
			failures = append(failures, copyFile(to, from, name))
		}
	}
	copies, err := to.List(folder)
	for _, file := range copies {
		name := path.Join(folder, file.Name())
		if _, err := from.Root().Lstat(name); errors.Is(err, fs.ErrNotExist) {
			failures = append(failures, to.Remove(name))
		}
	}
	return errors.Join(append(failures, err)...)
}

// IsBehind reports whether a file of from may have changed since it was copied.
func IsBehind(to, from *safefile.Dir, name string) bool {
	original, err := from.Root().Stat(name)
	if err != nil {
		return false
	}
	copied, err := to.Root().Stat(name)
	return err != nil || !copied.ModTime().After(original.ModTime())
}

func copyFile(to, from *safefile.Dir, name string) error {
	original, err := from.OpenFile(name, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer original.Close()
	return to.ReplaceUnsynced(name, original)
}

// CopyLog copies a file that grows at its end. If it can, it adds only what is new.
func CopyLog(to, from *safefile.Dir, name string) error {
	original, err := from.OpenFile(name, os.O_RDONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		defer original.Close()
		err = to.MkdirPrivate(path.Dir(name))
	}
	if err != nil {
		return err
	}
	copied, err := to.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	size, _ := copied.Seek(0, io.SeekEnd)
	if !bytes.Equal(bytesBefore(copied, size), bytesBefore(original, size)) {
		copied.Close()
		return to.ReplaceUnsynced(name, original)
	}
	if _, err = original.Seek(size, io.SeekStart); err == nil {
		_, err = io.Copy(copied, original)
	}
	return errors.Join(err, copied.Close())
}

// bytesBefore returns enough bytes before an offset to tell one log from another.
func bytesBefore(file *os.File, offset int64) []byte {
	start := max(offset-4<<10, 0)
	tail, _ := io.ReadAll(io.NewSectionReader(file, start, offset-start))
	return tail
}
