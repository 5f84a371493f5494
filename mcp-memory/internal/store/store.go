// Package store keeps one project's memory and notepad. Each change is made under
// one lock, and whatever it takes out of a file goes to the history first.
package store

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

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

// Store is the memory of one project.
type Store struct {
	project project.Project
	data    *safefile.Dir // nil while the project has no .omx
	cache   *Cache
}

// Open opens a project's memory, and creates nothing.
func Open(p project.Project, cache *Cache) (*Store, error) {
	data, err := p.Open()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return &Store{p, data, cache}, nil
}

// Close releases the store.
func (s *Store) Close() {
	if s.data != nil {
		s.data.Close()
	}
}

// Memory returns the project memory. Without a file it is empty, and exists is false.
func (s *Store) Memory() (file *memoryfile.File, exists bool, err error) {
	data, _, err := s.readText(memoryName)
	if errors.Is(err, fs.ErrNotExist) {
		return new(memoryfile.File), false, nil
	}
	if err != nil {
		return nil, false, err
	}
	if file, err = s.cache.memory.Parse(data, memoryfile.Parse); err != nil {
		return nil, false, s.data.Unparsable(memoryName, err)
	}
	return file, true, nil
}

// Notepad returns a copy of the notepad and the size of its file. Without a file it
// is empty, and the size is -1.
func (s *Store) Notepad() (pad *notepad.Pad, size int, err error) {
	data, size, err := s.readText(notepadName)
	if errors.Is(err, fs.ErrNotExist) {
		return new(notepad.Pad), -1, nil
	}
	if err != nil {
		return nil, 0, err
	}
	pad, err = s.cache.pad.Parse(data, func(data []byte) (*notepad.Pad, error) { return notepad.Parse(string(data)) })
	if err != nil {
		return nil, 0, s.data.Unparsable(notepadName, err)
	}
	return pad.Clone(), size, nil
}

// Entries returns what both files hold. If one cannot be read, the error says why,
// and the entries of the other are still there.
func (s *Store) Entries() ([]*entry.Entry, error) {
	var entries []*entry.Entry
	memory, _, memoryErr := s.Memory()
	if memoryErr == nil {
		entries = memory.Entries()
	}
	pad, _, padErr := s.Notepad()
	if padErr == nil {
		entries = append(entries, pad.Entries()...)
	}
	return entries, errors.Join(memoryErr, padErr)
}

func (s *Store) readText(name string) (text []byte, size int, err error) {
	if s.data == nil {
		return nil, 0, fs.ErrNotExist
	}
	if text, err = s.data.Read(name, maxFileSize); err != nil {
		return nil, 0, err
	}
	size = len(text)
	if size > 0 && text[0] >= utf8.RuneSelf { // only then can there be a byte order mark
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return nil, 0, fault.New(fault.Damaged, "%s: line %d is not UTF-8 text, or has a NUL; save the file as plain UTF-8",
			s.data.Path(name), firstBadLine(text))
	}
	return text, size, nil
}

func firstBadLine(text []byte) int {
	number := 0
	for line := range bytes.Lines(text) {
		if number++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			break
		}
	}
	return number
}

// change is the outcome of an edit to one of the files, not yet stored.
type change struct {
	action  string // the type of the history's event
	removed []*entry.Entry
	memory  *memoryfile.File // nil if unchanged
	pad     *notepad.Pad     // likewise
}

// update stores the change that edit makes from the files as they are under the
// lock. It returns the number of the event that has what was removed, or 0.
func (s *Store) update(ctx context.Context, edit func() (change, error)) (event int64, err error) {
	if s.data == nil {
		// An edit that fails or changes nothing leaves no .omx behind.
		if c, err := edit(); err != nil || c.memory == nil && c.pad == nil {
			return 0, err
		}
		if s.data, err = s.project.Create(); err != nil {
			return 0, err
		}
	}
	err = s.history().Update(ctx, func(tx *eventlog.Tx) error {
		c, err := edit()
		if err == nil {
			event, err = s.commit(tx, c)
		}
		return err
	})
	return event, err
}

func (s *Store) commit(tx *eventlog.Tx, c change) (event int64, err error) {
	var name string
	var text []byte
	switch {
	case c.memory != nil:
		name, text = memoryName, c.memory.Bytes()
		s.cache.memory.Keep(text, c.memory)
	case c.pad != nil:
		name, text = notepadName, []byte(c.pad.Text())
	default:
		return 0, nil
	}
	if len(text) > maxFileSize {
		return 0, fault.New(fault.TooLarge, "%s would have %d bytes, and the limit is %d; forget or prune entries first",
			s.data.Path(name), len(text), maxFileSize)
	}
	if len(c.removed) > 0 {
		if event, err = archive(tx, c.action, c.removed); err != nil {
			return 0, err
		}
	}
	return event, tx.Dir.Replace(name, text, 0o644)
}
