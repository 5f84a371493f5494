package store

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"io"
	"os"
	"path"
	"time"

	"omx/shared/project"
	"omx/shared/safefile"
)

// Shelf is a folder of small files beside the logs. Files that have not changed
// for its time are removed when a new one is made.
type Shelf struct {
	spots []spot
	days  int
}

// spot is a folder in a place.
type spot struct {
	open   place
	folder string
}

// Savings returns the shelf for this project's counts.
func Savings() Shelf {
	const folder = logDir + "/savings"
	found, _ := project.Find(".") // without a project, only the temp folder is left
	root := fnv.New64a()
	root.Write([]byte(found.Root))
	return Shelf{days: 366, spots: []spot{{inProject, folder}, {inTemp, fmt.Sprintf("%s-%x", folder, root.Sum64())}}}
}

// Panes returns the shelf for what was seen of tmux panes, which belong to no project.
func Panes() Shelf {
	const folder = logDir + "/panes"
	return Shelf{days: keptDays, spots: []spot{{inTemp, folder}, {inProject, folder}}}
}

// Append adds data to the end of a file, in one piece even beside other writers.
func (s Shelf) Append(name string, data []byte) error {
	return s.write(name, func(dir *safefile.Dir, name string) error {
		file, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = file.Write(data)
		return err
	})
}

// Replace gives a file new content.
func (s Shelf) Replace(name string, data []byte) error {
	return s.write(name, func(dir *safefile.Dir, name string) error { return dir.Replace(name, data, 0o600) })
}

func (s Shelf) write(name string, write func(dir *safefile.Dir, name string) error) (err error) {
	for _, spot := range s.spots {
		var dir *safefile.Dir
		if dir, err = spot.open(true); err != nil {
			continue
		}
		file := path.Join(spot.folder, name)
		if _, missing := dir.Root().Lstat(file); missing != nil {
			err = s.prepare(dir, spot.folder)
		}
		if err == nil {
			err = write(dir, file)
		}
		dir.Close()
		if err == nil {
			break
		}
	}
	return err
}

// prepare makes the folder, and removes what has expired in it.
func (s Shelf) prepare(dir *safefile.Dir, folder string) error {
	expiry := time.Now().AddDate(0, 0, -s.days)
	entries, _ := dir.List(folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && entry.Name() != ".gitignore" && info.ModTime().Before(expiry) {
			_ = dir.Root().Remove(path.Join(folder, entry.Name()))
		}
	}
	return cmp.Or(dir.MkdirPrivate(logDir), dir.MkdirPrivate(folder))
}

// Each visits the files whose names match a glob, in every place. It creates nothing.
func (s Shelf) Each(glob string, visit func(name string, content io.Reader) error) error {
	for _, spot := range s.spots {
		if err := spot.each(glob, visit); err != nil {
			return err
		}
	}
	return nil
}

func (s spot) each(glob string, visit func(name string, content io.Reader) error) error {
	dir, err := s.open(false)
	if err != nil {
		return nil // nothing can have been written here
	}
	defer dir.Close()
	entries, err := dir.List(s.folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if matches, _ := path.Match(glob, entry.Name()); !matches {
			continue
		}
		file, err := dir.OpenFile(path.Join(s.folder, entry.Name()), os.O_RDONLY, 0)
		if err != nil {
			return err
		}
		err = visit(entry.Name(), file)
		file.Close()
		if err != nil {
			return fmt.Errorf("reading %s: %w", file.Name(), err)
		}
	}
	return nil
}
