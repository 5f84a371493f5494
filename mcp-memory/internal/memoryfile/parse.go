// Package memoryfile reads and edits project-memory.json. An edit leaves every
// byte that it is not about as it was.
package memoryfile

import (
	"cmp"
	"errors"
	"strings"
	"sync"

	"omx/mcp-memory/internal/entry"
	"omx/shared/jsondoc"
)

// File is the content of project-memory.json. It never changes: an edit returns a
// new one. The zero value is empty.
type File struct {
	text    string
	root    jsondoc.Node
	members []member

	compactOnce sync.Once
	compact     string
}

// member is one top-level key.
type member struct {
	node    jsondoc.Node
	name    string
	entries []*entry.Entry // a list's elements, or else the one fact
	list    entry.Kind     // empty for a fact
}

// Parse reads a file's text. The error names the line and the cause.
func Parse(text string) (*File, error) {
	root, err := jsondoc.Read(text)
	if err != nil {
		return nil, err
	}
	if root.Kind() != '{' {
		return nil, errors.New("line 1: it is not a JSON object")
	}
	file := &File{text: text, root: root}
	for node := range root.Children() {
		file.members = append(file.members, memberOf(node))
	}
	return file, nil
}

// EntryOf reads one value of the file: an element of a list, or the fact called name.
func EntryOf(kind entry.Kind, name, value string) (entry.Entry, error) {
	node, err := jsondoc.Read(value)
	if err != nil {
		return entry.Entry{}, err
	}
	return entryOf(kind, name, node), nil
}

func memberOf(node jsondoc.Node) member {
	m := member{node: node, name: node.Name()}
	if listKind(m.name) == "" || node.Kind() != '[' {
		m.entries = []*entry.Entry{new(entryOf(entry.Fact, m.name, node))}
		return m
	}
	m.list = listKind(m.name)
	values := make([]entry.Entry, node.Len()) // one allocation for all
	m.entries = make([]*entry.Entry, 0, len(values))
	for element := range node.Children() {
		e := &values[len(m.entries)]
		*e = entryOf(m.list, "", element)
		m.entries = append(m.entries, e)
	}
	return m
}

func entryOf(kind entry.Kind, name string, node jsondoc.Node) entry.Entry {
	e := entry.Entry{Kind: kind, Label: name, JSON: node.Raw()}
	if kind != entry.Fact {
		for value := range node.Children() {
			if field := fieldOf(&e, value.Name()); field != nil && value.Kind() != 'n' {
				*field = plain(value)
			}
		}
	}
	if e.Text == "" {
		e.Text = plain(node)
	}
	if kind == entry.Directive {
		e.Label = cmp.Or(strings.ToLower(strings.TrimSpace(e.Label)), "normal")
	}
	return e
}

func fieldOf(e *entry.Entry, name string) *string {
	textName, labelName := "directive", "priority"
	if e.Kind == entry.Note {
		textName, labelName = "content", "category"
	}
	switch name {
	case textName:
		return &e.Text
	case labelName:
		return &e.Label
	case "timestamp":
		return &e.Time
	case "context":
		return &e.Context
	case foldKey(name):
		return nil
	}
	return fieldOf(e, foldKey(name))
}

// listKind returns the kind of the entries in the list that has a key, or "" for any other key.
func listKind(key string) entry.Kind {
	switch foldKey(key) {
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
func plain(value jsondoc.Node) string {
	if value.Kind() == '"' {
		return value.Text()
	}
	return jsondoc.Compact(value.Raw())
}
