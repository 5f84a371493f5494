package store

import (
	"bytes"
	"errors"
	"io/fs"
	"unicode/utf8"

	"omx/mcp-memory/internal/conflict"
	"omx/mcp-memory/internal/entry"
	"omx/mcp-memory/internal/memoryfile"
	"omx/mcp-memory/internal/notepad"
	"omx/shared/fault"
	"omx/shared/safefile"
	"omx/shared/textfile"
)

// Memory returns the project memory. Without a file it is empty, and exists is false.
// Of a file in conflict it has both sides, and Conflicts says so.
func (s *Store) Memory() (file *memoryfile.File, exists bool, err error) {
	from := s.source(memoryName)
	text, _, err := s.readText(from)
	if errors.Is(err, fs.ErrNotExist) {
		return new(memoryfile.File), false, nil
	}
	if err != nil {
		return nil, false, err
	}
	file, err = s.parseMemory(text)
	if err != nil {
		file, _, err = mergeSides(s, from, text, err, conflict.Sides.Memory, leaveOpen)
	}
	return file, err == nil, err
}

// Notepad returns a copy of the notepad and the size of its file. Without a file it
// is empty, and the size is -1. A conflict is read as in Memory.
func (s *Store) Notepad() (pad *notepad.Pad, size int, err error) {
	from := s.source(notepadName)
	pad, size, err = s.readPad(from)
	if err != nil || from.project == s.own {
		return pad, size, err
	}
	own, ownSize, err := s.readPad(s.ownPriority())
	if err != nil || ownSize < 0 {
		return pad, size, err
	}
	pad.Clear(entry.Priority)
	for _, priority := range own.Entries() {
		pad.Append(priority)
	}
	return pad, max(size, 0) + ownSize, nil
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

// padToEdit returns a change that has the part of the notepad which holds a kind of entry.
func (s *Store) padToEdit(kind entry.Kind) (change, error) {
	c := change{to: s.padTarget(kind)}
	if !c.to.isPrivate() {
		pad, _, err := s.readPad(s.source(notepadName))
		return change{to: c.to, pad: pad}, err
	}
	whole, _, err := s.Notepad()
	if err != nil {
		return change{}, err
	}
	c.pad = new(notepad.Pad)
	if priority := whole.Section(kind); priority != "" {
		c.pad.Append(&entry.Entry{Kind: kind, Text: priority})
	}
	return c, nil
}

func (s *Store) readPad(from document) (pad *notepad.Pad, size int, err error) {
	text, size, err := s.readText(from)
	if errors.Is(err, fs.ErrNotExist) {
		return new(notepad.Pad), -1, nil
	}
	if err != nil {
		return nil, 0, err
	}
	pad, err = s.parsePad(text)
	if err != nil {
		pad, _, err = mergeSides(s, from, text, err, conflict.Sides.Notepad, leaveOpen)
	}
	return pad, size, err
}

func (s *Store) parseMemory(text []byte) (*memoryfile.File, error) {
	return s.cache.memory.Parse(text, func(text []byte) (*memoryfile.File, error) { return memoryfile.Parse(string(text)) })
}

func (s *Store) parsePad(text []byte) (*notepad.Pad, error) {
	pad, err := s.cache.pad.Parse(text, func(text []byte) (*notepad.Pad, error) { return notepad.Parse(string(text)) })
	if err != nil {
		return nil, err
	}
	return pad.Clone(), nil
}

// entriesIn returns the entries in a version of the document that has a name.
func entriesIn(name, text string) ([]*entry.Entry, error) {
	if name == memoryName {
		file, err := memoryfile.Parse(text)
		if err != nil {
			return nil, err
		}
		return file.Entries(), nil
	}
	pad, err := notepad.Parse(text)
	if err != nil {
		return nil, err
	}
	return pad.Entries(), nil
}

// readText returns a document's text, and the size of its file.
func (s *Store) readText(d document) (text []byte, size int, err error) {
	dir, err := s.open(d.project)
	if err != nil {
		return nil, 0, err
	}
	return readText(dir, d.name)
}

func readText(dir *safefile.Dir, name string) (text []byte, size int, err error) {
	data, err := dir.Read(name, maxFileSize)
	if err != nil {
		return nil, 0, err
	}
	text = textfile.Decode(data)
	if !isText(text) {
		return nil, 0, fault.New(fault.Damaged, "%s: line %d is not UTF-8 text, or has a NUL; save the file as plain UTF-8",
			dir.Path(name), firstBadLine(text))
	}
	return text, len(data), nil
}

func isText(data []byte) bool { return utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 }

func firstBadLine(text []byte) int {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if !isText(line) {
			break
		}
	}
	return number
}
