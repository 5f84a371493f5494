package memoryfile

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-memory/internal/entry"
	"omx/shared/jsondoc"
)

// Text returns the file as it is stored.
func (f *File) Text() string {
	if f.source != "" {
		return f.source
	}
	if len(f.members) == 0 {
		return "{}\n"
	}
	parts := make([]string, 0, 3*len(f.members)+1)
	for _, m := range f.members {
		parts = append(parts, ",", m.lead, m.value)
	}
	parts[0] = "{"
	return strings.Join(append(parts, f.tail), "")
}

// Entries returns all that the file holds, in its order.
func (f *File) Entries() []*entry.Entry {
	var entries []*entry.Entry
	for _, m := range f.members {
		entries = slices.Grow(entries, len(m.entries))
		for i := range m.entries {
			entries = append(entries, &m.entries[i])
		}
	}
	return entries
}

// Count returns the number of notes or of directives.
func (f *File) Count(kind entry.Kind) int {
	count := 0
	for _, m := range f.members {
		if m.list == kind {
			count += len(m.entries)
		}
	}
	return count
}

// Compact returns the whole file as compact JSON. It is kept for the next page.
func (f *File) Compact() string {
	f.compactOnce.Do(func() { f.compact = compact(f.Text()) })
	return f.compact
}

// Section returns the value of a top-level key as compact JSON, or "" if there is none.
func (f *File) Section(name string) string {
	if i := f.index(name); i >= 0 {
		return compact(f.members[i].value)
	}
	return ""
}

// index finds a key as it is spelled, or else in another letter case or spacing.
func (f *File) index(name string) int {
	if i := slices.IndexFunc(f.members, func(m member) bool { return m.name == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(f.members, func(m member) bool { return foldKey(m.name) == foldKey(name) })
}

func (f *File) object() *jsondoc.Object {
	object := new(jsondoc.Object)
	for _, m := range f.members {
		object.Set(m.name, jsontext.Value(m.value))
	}
	return object
}

// Missing returns the entries of f that other lacks, or has in another form.
func (f *File) Missing(other *File) []*entry.Entry {
	theirs := make(map[string]member, len(other.members))
	for _, m := range other.members {
		theirs[m.name] = m
	}
	var missing []*entry.Entry
	for _, m := range f.members {
		twin := theirs[m.name]
		if twin.value == m.value {
			continue
		}
		kept := make(map[string]bool, len(twin.entries))
		for _, e := range twin.entries {
			kept[compact(e.JSON)] = twin.list == m.list
		}
		for i, e := range m.entries {
			if !kept[compact(e.JSON)] {
				missing = append(missing, &m.entries[i])
			}
		}
	}
	return missing
}
