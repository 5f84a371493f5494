// Package modes stores the state of workflow modes under .omx/state, for each
// session and for the project as a whole, and records how that state changes.
package modes

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"omx/shared/jsondoc"
	"omx/shared/project"
	"omx/shared/safefile"
)

const (
	// maxFile is the size of the largest state file, in bytes.
	maxFile        = 16 << 20
	fileSuffix     = "-state.json"
	sessionsFolder = "state/sessions"
	rootScope      = ""
)

// Cache is what a server's stores share.
type Cache = safefile.Memo[*jsondoc.Object]

// Store is a project's modes as one caller sees them.
type Store struct {
	project project.Project
	data    *safefile.Dir // nil while the project has no .omx
	cache   *Cache
	session string // rootScope, or the session that writes go to
	named   bool   // the caller named the session, so the root scope does not show through
}

// Entry is one mode's file.
type Entry struct {
	Mode  string
	Path  string
	State *jsondoc.Object // nil if there is none; other calls may share it, so clone it to change it
	Err   error           // the file is there, but cannot be read
}

// Active reports whether the mode is running.
func (e Entry) Active() bool { return e.State != nil && e.State.IsTrue("active") }

func (e Entry) exists() bool { return e.State != nil || e.Err != nil }

// Open opens the store for the named session or, if that is empty, for the caller.
func Open(p project.Project, cache *Cache, namedSession, callerSession string) (*Store, error) {
	store := &Store{project: p, cache: cache, session: callerSession, named: namedSession != ""}
	if store.named {
		store.session = namedSession
	}
	if store.session != rootScope {
		if err := project.CheckName("session_id", store.session); err != nil {
			return nil, err
		}
	}
	data, err := p.Open()
	if errors.Is(err, fs.ErrNotExist) {
		return store, nil
	}
	if err != nil {
		return nil, err
	}
	store.data = data
	if !store.named {
		store.session, err = project.Session(data, callerSession)
		if err != nil {
			data.Close()
			return nil, err
		}
	}
	return store, nil
}

// Close releases the store.
func (s *Store) Close() {
	if s.data != nil {
		s.data.Close()
	}
}

// Read returns the state of a mode: the session's own, else the root scope's.
func (s *Store) Read(mode string) (Entry, error) {
	if err := project.CheckName("mode", mode); err != nil {
		return Entry{}, err
	}
	return s.visible(mode), nil
}

// List returns every mode that Read would find, by name.
func (s *Store) List() ([]Entry, error) {
	var names []string
	for _, scope := range s.scopes() {
		found, err := s.modesIn(scope)
		if err != nil {
			return nil, err
		}
		names = append(names, found...)
	}
	slices.Sort(names)
	var entries []Entry
	for _, mode := range slices.Compact(names) {
		if entry := s.visible(mode); entry.exists() && !isBookkeeping(entry) {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// scopes returns where reads look, nearest first.
func (s *Store) scopes() []string {
	if s.named || s.session == rootScope {
		return []string{s.session}
	}
	return []string{s.session, rootScope}
}

func (s *Store) visible(mode string) Entry {
	for _, scope := range s.scopes() {
		entry := s.load(scope, mode)
		if isMarker(entry) {
			break
		}
		if entry.exists() {
			return entry
		}
	}
	return Entry{Mode: mode}
}

func (s *Store) load(scope, mode string) Entry {
	entry := Entry{Mode: mode, Path: s.pathOf(scope, mode)}
	if s.data == nil {
		return entry
	}
	name := fileOf(scope, mode)
	if content, err := s.data.Read(name, maxFile); err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			entry.Err = err
		}
	} else if state, err := s.cache.Parse(content, jsondoc.Parse); err != nil {
		entry.Err = s.data.Unparsable(name, err)
	} else {
		entry.State = state
	}
	return entry
}

func (s *Store) modesIn(scope string) ([]string, error) {
	if s.data == nil {
		return nil, nil
	}
	files, err := s.data.List(folderOf(scope))
	var names []string
	for _, file := range files {
		if mode, ok := strings.CutSuffix(file.Name(), fileSuffix); ok && project.CheckName("mode", mode) == nil {
			names = append(names, mode)
		}
	}
	return names, err
}

func (s *Store) pathOf(scope, mode string) string {
	return filepath.Join(s.project.DataPath(), filepath.FromSlash(fileOf(scope, mode)))
}

func folderOf(scope string) string {
	if scope == rootScope {
		return "state"
	}
	return path.Join(sessionsFolder, scope)
}

func fileOf(scope, mode string) string { return path.Join(folderOf(scope), mode+fileSuffix) }

// isBookkeeping tells the files that upstream's hooks keep for themselves from
// modes. A real mode of the same name has "active" and no "version".
func isBookkeeping(e Entry) bool {
	switch e.Mode {
	case "hud", "notify-hook", "notify-fallback", "tmux-hook", "auto-nudge", "skill-active", "run":
		return e.State != nil && (e.State.Get("active") == nil || e.State.Get("version") != nil)
	}
	return false
}
