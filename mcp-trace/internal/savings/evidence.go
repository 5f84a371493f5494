package savings

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"omx/shared/hold"
	"omx/shared/jsonl"
	"omx/shared/project"
	"omx/shared/sparkshell"
)

// Evidence is what the hooks recorded of their work. It is safe for several goroutines.
type Evidence struct {
	holds map[string][]hold.Record // by thread, oldest first

	mu      sync.Mutex
	digests map[string]map[string]sparkshell.Saving // by project root, then by id
}

// LoadEvidence returns usable evidence even with an error.
func LoadEvidence() (*Evidence, error) {
	e := &Evidence{holds: make(map[string][]hold.Record), digests: make(map[string]map[string]sparkshell.Saving)}
	holds, err := hold.Read()
	for _, record := range holds {
		e.holds[record.Thread] = append(e.holds[record.Thread], record)
	}
	return e, err
}

// digest returns the sizes of a digest that was made in one of the folders' projects.
func (e *Evidence) digest(id string, dirs ...string) (sparkshell.Saving, bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, dir := range dirs {
		if !filepath.IsAbs(dir) {
			continue
		}
		if found, err := project.Find(dir); err == nil {
			dir = found.Root
		}
		if e.digests[dir] == nil {
			e.digests[dir] = make(map[string]sparkshell.Saving)
			all, _ := Digests(dir, "*") // a digest that cannot be read is reported as left out
			for _, saving := range all {
				e.digests[dir][saving.ID] = saving
			}
		}
		if saving, ok := e.digests[dir][id]; ok {
			return saving, true
		}
	}
	return sparkshell.Saving{}, false
}

// Digests returns the digests that were made in a project on the days that a pattern matches.
func Digests(root, days string) (digests []sparkshell.Saving, problem error) {
	for _, folder := range sparkshell.SavingsFolders(root) {
		names, _ := fs.Glob(os.DirFS(folder), days+".jsonl") // the pattern is valid
		for _, name := range names {
			savings, err := jsonl.ReadAll[sparkshell.Saving](filepath.Join(folder, name))
			problem = errors.Join(problem, err)
			for _, saving := range savings {
				if saving.Family != "" {
					digests = append(digests, saving)
				}
			}
		}
	}
	return digests, problem
}
