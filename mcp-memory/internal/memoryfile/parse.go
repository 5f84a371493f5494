// Package memoryfile reads and edits project-memory.json. An edit leaves every
// byte that it is not about as it was.
package memoryfile

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"
	"sync"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-memory/internal/entry"
	"omx/shared/jsondoc"
)

// File is the content of project-memory.json. It never changes: an edit returns a
// new one. The zero value is empty.
type File struct {
	members []member
	tail    string // what follows the last value

	compactOnce sync.Once
	compact     string
}

// member is one top-level key.
type member struct {
	name    string
	lead    string // the white space, key and colon before the value
	value   string
	entries []*entry.Entry // a list's elements, or else the one fact; shared by the files that edits make
	list    entry.Kind     // empty for a fact
}

// Parse reads a file's text, in one pass, and keeps data, which must not change
// afterwards. The error names the line and the cause.
func Parse(data []byte) (*File, error) {
	s := scannerOf(data, unsafe.String(unsafe.SliceData(data), len(data)))
	file, err := s.file()
	if err != nil {
		_, explained := jsondoc.Parse(data)
		return nil, cmp.Or(explained, err)
	}
	return file, nil
}

// EntryOf reads one value of the file: an element of a list, or the fact called name.
func EntryOf(kind entry.Kind, name, value string) (entry.Entry, error) {
	return newScanner(value).entry(kind, name)
}

// scanner hands out values as pieces of its text, so that they cost no copy.
type scanner struct {
	*jsontext.Decoder
	text string
}

func newScanner(text string) scanner { return scannerOf([]byte(text), text) }

// scannerOf takes the same text in two forms, to spare a large one another copy.
func scannerOf(data []byte, text string) scanner {
	// JavaScript writes a lone surrogate when it cuts a string.
	return scanner{jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowInvalidUTF8(true)), text}
}

func (s scanner) file() (*File, error) {
	if open, err := s.ReadToken(); err != nil || open.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	file := new(File)
	end := s.offset()
	for s.PeekKind() != '}' {
		name, err := s.value()
		if err != nil {
			return nil, err
		}
		m, err := s.member(unquote(name))
		if err != nil {
			return nil, err
		}
		m.lead = s.text[end : s.offset()-len(m.value)]
		if len(file.members) > 0 {
			_, m.lead, _ = strings.Cut(m.lead, ",")
		}
		file.members, end = append(file.members, m), s.offset()
	}
	if _, err := s.ReadToken(); err != nil {
		return nil, err
	}
	if _, err := s.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("more text follows the object")
	}
	file.tail = s.text[end:]
	return file, nil
}

func (s scanner) member(name string) (member, error) {
	m := member{name: name, list: listKind(name)}
	if m.list == "" || s.PeekKind() != '[' {
		fact, err := s.entry(entry.Fact, name)
		return member{name: name, value: fact.JSON, entries: []*entry.Entry{&fact}}, err
	}
	if _, err := s.ReadToken(); err != nil {
		return m, err
	}
	start := s.offset() - 1
	elements := make([]entry.Entry, 0, strings.Count(s.text[start:], "},")+1) // one allocation for all
	for s.PeekKind() != ']' {
		element, err := s.entry(m.list, "")
		if err != nil {
			return m, err
		}
		elements = append(elements, element)
	}
	m.entries = make([]*entry.Entry, len(elements))
	for i := range elements {
		m.entries[i] = &elements[i]
	}
	_, err := s.ReadToken()
	m.value = s.text[start:s.offset()]
	return m, err
}

func (s scanner) entry(kind entry.Kind, name string) (entry.Entry, error) {
	e := entry.Entry{Kind: kind, Label: name}
	var err error
	if kind != entry.Fact && s.PeekKind() == '{' {
		err = s.fields(&e)
	} else {
		e.JSON, err = s.value()
	}
	if err != nil {
		return e, err
	}
	if e.Text == "" {
		e.Text = plain(e.JSON)
	}
	if kind == entry.Directive {
		e.Label = cmp.Or(strings.ToLower(strings.TrimSpace(e.Label)), "normal")
	}
	return e, nil
}

func (s scanner) fields(e *entry.Entry) error {
	if _, err := s.ReadToken(); err != nil {
		return err
	}
	start := s.offset() - 1
	for s.PeekKind() != '}' {
		name, err := s.value()
		if err != nil {
			return err
		}
		value, err := s.value()
		if err != nil {
			return err
		}
		if field := fieldOf(e, unquote(name)); field != nil && value != "null" {
			*field = plain(value)
		}
	}
	_, err := s.ReadToken()
	e.JSON = s.text[start:s.offset()]
	return err
}

func fieldOf(e *entry.Entry, name string) *string {
	isNote := e.Kind == entry.Note
	switch {
	case isNote && name == "content", !isNote && name == "directive":
		return &e.Text
	case isNote && name == "category", !isNote && name == "priority":
		return &e.Label
	case name == "timestamp":
		return &e.Time
	case name == "context":
		return &e.Context
	case name != foldKey(name):
		return fieldOf(e, foldKey(name))
	}
	return nil
}

// value reads a name or a whole value, and returns its text.
func (s scanner) value() (string, error) {
	value, err := s.ReadValue()
	if err != nil {
		return "", err
	}
	if kind := value.Kind(); kind == '{' || kind == '[' {
		// Only a value with many brackets can be nested too deeply.
		if bytes.Count(value, []byte("{"))+bytes.Count(value, []byte("[")) >= jsondoc.MaxDepth-3 {
			if _, err := jsondoc.Parse([]byte(`{"":` + string(value) + `}`)); err != nil {
				return "", err
			}
		}
	}
	return s.text[s.offset()-len(value) : s.offset()], nil
}

func (s scanner) offset() int { return int(s.InputOffset()) }

func listKind(name string) entry.Kind {
	switch foldKey(name) {
	case "notes":
		return entry.Note
	case "directives":
		return entry.Directive
	}
	return ""
}

// foldKey spells "techStack", "tech_stack" and "Tech Stack" alike.
func foldKey(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// plain returns a string's text, and any other value as compact JSON.
func plain(value string) string {
	if value[0] == '"' {
		return unquote(value)
	}
	return compact(value)
}

// compact may overwrite a value that it is given as bytes.
func compact[T string | []byte](value T) string {
	text := jsontext.Value(value)
	_ = text.Compact() // it was read as valid
	return string(text)
}

func unquote(quoted string) string {
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, quoted) // a lone surrogate becomes U+FFFD
	return string(text)
}
