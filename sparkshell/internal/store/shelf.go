package store

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path"
	"time"

	"omx/shared/safefile"
	"omx/shared/sparkshell"
)

// Shelf is a folder of small files that hold no output. Files that have not
// changed for its time are removed when a new one is made.
type Shelf struct {
	// folders are tried in order.
	folders []folder
	days    int
}

// savingsDays is how long counts are kept.
const savingsDays = 366

// Savings returns the shelf for this project's counts.
func Savings() Shelf {
	p := findPlaces()
	return p.savings(p.projectKey)
}

// Savings returns the shelf for the counts of the project in which the command ran.
func (s Stored) Savings() Shelf { return findPlaces().savings(s.ProjectKey) }

func (p places) savings(projectKey string) Shelf {
	shelf := Shelf{days: savingsDays}
	if projectKey == p.projectKey {
		shelf.folders = []folder{{p.project, sparkshell.Savings}}
	}
	for _, home := range p.temps {
		shelf.folders = append(shelf.folders, folder{home, sparkshell.SavingsOutside(projectKey)})
	}
	return shelf
}

// Panes returns the shelf for what was seen of tmux panes, which belong to no project.
func Panes() Shelf {
	const name = sparkshell.Version1 + "/panes"
	p := findPlaces()
	return Shelf{days: keptDays, folders: []folder{{p.temps[0], name}, {p.project, name}}}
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
	for _, f := range s.folders {
		err = s.writeIn(f, name, write)
		if err == nil {
			break
		}
	}
	return err
}

func (s Shelf) writeIn(f folder, name string, write func(dir *safefile.Dir, name string) error) error {
	dir, err := f.open(true)
	if err != nil {
		return err
	}
	defer dir.Close()
	file := path.Join(f.name, name)
	if _, missing := dir.Root().Lstat(file); missing != nil {
		if err := s.prepare(dir, f.name); err != nil {
			return err
		}
	}
	return write(dir, file)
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
	return cmp.Or(dir.MkdirPrivate(sparkshell.Version1), dir.MkdirPrivate(folder))
}

// Each visits the files whose names match a glob, in every place. It creates nothing.
func (s Shelf) Each(glob string, visit func(name string, content io.Reader) error) error {
	for _, f := range s.folders {
		if err := f.each(glob, visit); err != nil {
			return err
		}
	}
	return nil
}

func (f folder) each(glob string, visit func(name string, content io.Reader) error) error {
	dir, err := f.open(false)
	if err != nil {
		return nil // nothing can have been written here
	}
	defer dir.Close()
	entries, err := dir.List(f.name)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if matches, _ := path.Match(glob, entry.Name()); !matches {
			continue
		}
		file, err := dir.OpenFile(path.Join(f.name, entry.Name()), os.O_RDONLY, 0)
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
