// Package store keeps one project's memory and notepad. Each change is made under
// one lock, and whatever it adds to a file or takes out of one goes to the history first.
package store

import (
	"context"
	"errors"
	"io/fs"

	"omx/mcp-memory/internal/entry"
	"omx/mcp-memory/internal/erase"
	"omx/mcp-memory/internal/memoryfile"
	"omx/mcp-memory/internal/notepad"
	"omx/shared/eventlog"
	"omx/shared/fault"
	"omx/shared/project"
	"omx/shared/safefile"
)

const (
	memoryName    = "project-memory.json"
	notepadName   = "notepad.md"
	historyFolder = erase.HistoryFolder
	historyName   = historyFolder + "/memory.jsonl"
	maxFileSize   = 64 << 20
)

// Cache is what a server's stores share. The zero value is ready.
type Cache struct {
	memory safefile.Memo[*memoryfile.File]
	pad    safefile.Memo[*notepad.Pad]
}

// Store is the memory of one project, for the length of one call.
type Store struct {
	own   project.Project // where the caller works
	home  project.Project // where the history is: own, or what all worktrees share
	cache *Cache

	dirs      map[project.Project]*safefile.Dir // each .omx that has been opened
	backup    *safefile.Dir                     // set once it has stood in for a wiped .omx
	tracked   map[project.Project][]string      // the documents that git tracks, once it has been asked
	conflicts []Conflict                        // of the documents that have been read
}

// Open opens the memory of the project that dir belongs to, and creates nothing.
func Open(dir string, cache *Cache) (*Store, error) {
	own, home, err := findProjects(dir)
	if err != nil {
		return nil, err
	}
	s := &Store{own: own, home: home, cache: cache, dirs: map[project.Project]*safefile.Dir{}, tracked: map[project.Project][]string{}}
	if _, err := s.open(home); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return s, nil
}

// Project returns the project in which the caller works.
func (s *Store) Project() project.Project { return s.own }

// Close releases the store.
func (s *Store) Close() {
	for _, dir := range s.dirs {
		dir.Close()
	}
	if s.backup != nil {
		s.backup.Close()
	}
}

// open returns a project's .omx. The error is fs.ErrNotExist if there is none.
func (s *Store) open(p project.Project) (*safefile.Dir, error) {
	if dir := s.dirs[p]; dir != nil {
		return dir, nil
	}
	dir, err := p.Open()
	if err == nil {
		s.dirs[p] = dir
	}
	return dir, err
}

// create is open for a write.
func (s *Store) create(p project.Project) (*safefile.Dir, error) {
	dir, err := p.Create()
	if err != nil {
		return nil, err
	}
	if opened := s.dirs[p]; opened != nil {
		return opened, dir.Close()
	}
	s.dirs[p] = dir
	return dir, nil
}

// change is the outcome of an edit to one of the files, not yet stored.
type change struct {
	memory string       // its new text; empty if unchanged
	pad    *notepad.Pad // nil if unchanged
	to     document

	action   string // the type of the event that has the removed entries
	removed  []*entry.Entry
	added    []*entry.Entry
	resolves bool // it may replace a file that is in conflict
}

func (c change) isEmpty() bool { return c.memory == "" && c.pad == nil }

// update stores the change that edit makes from the files as they are under the
// lock. It returns the number of the event that has what was removed, or 0.
func (s *Store) update(ctx context.Context, edit func(*index) (change, error)) (event int64, err error) {
	if s.dirs[s.home] == nil {
		// An edit that fails or changes nothing leaves no .omx behind.
		if c, err := edit(s.reviewedIndex()); err != nil || c.isEmpty() {
			return 0, err
		}
	}
	err = s.locked(ctx, func(tx *eventlog.Tx, known *index) error {
		c, err := edit(known)
		if err == nil && !c.isEmpty() {
			event, err = s.commit(tx, known, c)
		}
		return err
	})
	return event, err
}

// locked runs work under the lock, with an index that is up to date, and stores that afterwards.
func (s *Store) locked(ctx context.Context, work func(*eventlog.Tx, *index) error) error {
	data, err := s.create(s.home)
	if err != nil {
		return err
	}
	return eventlog.Open(data, historyName).Update(ctx, func(tx *eventlog.Tx) error {
		if err := s.recoverBackup(tx.Dir); err != nil {
			return err
		}
		s.conflicts = nil
		known := s.reviewedIndex()
		if err := recordVanished(tx, known); err != nil {
			return err
		}
		err := work(tx, known)
		// The index and the backup only guard against git, and the write has happened
		// either way. Codex's sandbox denies the backup, which the next session makes up for.
		_ = known.save(tx.Dir)
		_ = s.updateBackup(tx.Dir)
		return err
	})
}

func (s *Store) commit(tx *eventlog.Tx, known *index, c change) (event int64, err error) {
	if conflict := s.conflictIn(s.source(c.to.name)); conflict != nil && !c.resolves {
		return 0, fault.New(fault.Damaged, "%w", conflict)
	}
	text := []byte(c.memory)
	if c.pad != nil {
		text = []byte(c.pad.Text())
	}
	if len(text) > maxFileSize {
		return 0, fault.New(fault.TooLarge, "%s would have %d bytes, and the limit is %d; forget or prune entries first",
			c.to.path(), len(text), maxFileSize)
	}
	dir := tx.Dir
	if c.to.project != s.home {
		dir, err = s.create(c.to.project)
	} else if c.to.isPrivate() {
		err = dir.MkdirPrivate(checkoutsFolder)
	}
	if err == nil {
		event, err = recordChange(tx, c)
	}
	if err == nil {
		err = dir.Replace(c.to.name, text, 0o644)
	}
	if err == nil {
		known.wrote(c, text)
		s.trackBoth(known)
	}
	return event, err
}
