package store

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"omx/shared/project"
	"omx/shared/safefile"
	"omx/shared/sparkshell"
)

// home opens a folder below which things are stored. It makes the folder only if create is set.
type home func(create bool) (*safefile.Dir, error)

// places is where things are stored for the project of the working directory.
type places struct {
	projectKey string
	// project is its .omx folder.
	project home
	// homes take logs, the preferred one first. temps are those in a temp folder.
	homes, temps []home
}

func findPlaces() places {
	found, notFound := project.Find(".")
	p := places{projectKey: sparkshell.ProjectKey(found.Root)}
	p.project = func(create bool) (*safefile.Dir, error) {
		switch {
		case notFound != nil:
			return nil, notFound
		case create:
			return found.Create()
		}
		return found.Open()
	}
	// A cache or temp folder that someone has moved into the project is the last choice.
	var inside, outside []home
	for _, path := range sparkshell.Homes() {
		if project.Contains(found.Root, project.RealPrefix(path)) {
			inside = append(inside, private(path))
		} else {
			outside = append(outside, private(path))
		}
	}
	p.homes = slices.Concat(outside, inside)
	for _, path := range sparkshell.TempHomes() {
		p.temps = append(p.temps, private(path))
	}
	return p
}

// logs names the project's folder of logs in a home.
func (p places) logs() string { return path.Join(sparkshell.Logs, p.projectKey) }

// private returns the home at path, which has to belong to this user.
func private(path string) home {
	return func(create bool) (*safefile.Dir, error) {
		if create {
			if err := safefile.MkdirAll(path, 0o700); err != nil {
				return nil, err
			}
		}
		dir, err := safefile.Open(path)
		if err != nil {
			return nil, err
		}
		// In a temp folder anyone can make one of this name, to read our logs or plant their own.
		if info, err := dir.Root().Stat("."); err != nil || !isOurs(info) {
			dir.Close()
			return nil, fmt.Errorf("%s belongs to another user", path)
		}
		return dir, nil
	}
}

// folder is a folder in a home.
type folder struct {
	open home
	name string
}

func (f folder) openFile(name string) (*os.File, error) {
	dir, err := f.open(false)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.OpenFile(path.Join(f.name, name), os.O_RDONLY, 0)
}

// list returns the folder's entries, or none if it cannot be read.
func (f folder) list() []fs.DirEntry {
	dir, err := f.open(false)
	if err != nil {
		return nil
	}
	defer dir.Close()
	entries, _ := dir.List(f.name)
	return entries
}
