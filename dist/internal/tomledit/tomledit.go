// Package tomledit sets and deletes keys in a TOML document and keeps every other byte.
// It follows the document's own spelling of a table: header, dotted keys or inline.
// Deleting a key that was just added gives back the same bytes.
package tomledit

import (
	"fmt"
	"slices"
	"strings"

	"omx/dist/internal/lines"
)

// Document is a TOML text under edit. The keys that it adds must be bare keys.
type Document struct {
	text  string
	items []*item
}

// Parse checks the syntax of text. It does not look for keys that are defined twice.
func Parse(text string) (*Document, error) {
	d := &Document{}
	return d, d.update(text)
}

// String returns the text as edited so far.
func (d *Document) String() string { return d.text }

// Get returns the value at path as it is written, or "" if no key-value pair has that path.
func (d *Document) Get(path ...string) string {
	if it := d.pair(path); it != nil {
		return d.text[it.value:it.end]
	}
	return ""
}

// Set gives path, which names a key inside a table, a value written in TOML.
func (d *Document) Set(path []string, value string) error {
	if it := d.pair(path); it != nil {
		return d.update(d.text[:it.value] + value + d.text[it.end:])
	}
	return d.update(d.withPair(path, value))
}

// Delete removes the key or table at path, and everything below it.
// Comments on lines of their own stay.
func (d *Document) Delete(path ...string) error {
	// Going backwards leaves the items still to visit where they are, and under their headers.
	for i := range slices.Backward(d.items) {
		if !within(d.items[i].path, path) {
			continue
		}
		if err := d.update(d.without(d.items[i])); err != nil {
			return err
		}
	}
	return nil
}

func (d *Document) update(text string) error {
	items, err := index(text)
	if err != nil {
		return fmt.Errorf("invalid TOML: %w", err)
	}
	d.text, d.items = text, items
	return nil
}

func (d *Document) pair(path []string) *item {
	for _, it := range d.items {
		if !it.header && slices.Equal(it.path, path) {
			return it
		}
	}
	return nil
}

// withPair returns the text with a new pair, put where TOML allows its table to grow.
func (d *Document) withPair(path []string, value string) string {
	table := path[:len(path)-1]
	spell := func(depth int) string { return strings.Join(path[depth:], ".") + " = " + value }

	// An inline table is closed to the rest of the document: the pair goes in the innermost one.
	for _, it := range slices.Backward(d.items) {
		if it.inline && within(table, it.path) {
			at, pair := it.value+len("{"), spell(len(it.path))
			if members := d.members(it); len(members) > 0 {
				at, pair = members[len(members)-1].end, ", "+pair
			}
			return d.text[:at] + pair + d.text[at:]
		}
	}
	for _, it := range slices.Backward(d.items) {
		switch {
		case it.header && slices.Equal(it.path, table):
			return lines.Insert(d.text, lines.End(d.text, it.end), spell(len(table)))
		case !it.header && it.depth <= len(table) && it.parent == nil && within(it.path, table):
			return lines.Insert(d.text, lines.End(d.text, it.end), spell(it.depth))
		}
	}
	return lines.AppendParagraph(d.text, "["+strings.Join(table, ".")+"]", spell(len(table)))
}

// without returns the text with one item taken out.
func (d *Document) without(it *item) string {
	if it.header {
		return lines.RemoveParagraph(d.text, it.start, it.end)
	}
	if it.parent == nil {
		return lines.Remove(d.text, it.start, it.end)
	}
	// A member of an inline table takes one comma with it.
	members := d.members(it.parent)
	switch i := slices.Index(members, it); {
	case i > 0:
		return d.text[:members[i-1].end] + d.text[it.end:]
	case len(members) > 1:
		return d.text[:it.start] + d.text[members[1].start:]
	}
	rest := d.text[it.end:]
	if after, found := strings.CutPrefix(strings.TrimLeft(rest, " \t\r\n"), ","); found {
		rest = after
	}
	return d.text[:it.start] + rest
}

func (d *Document) members(inline *item) []*item {
	var members []*item
	for _, it := range d.items {
		if it.parent == inline {
			members = append(members, it)
		}
	}
	return members
}
