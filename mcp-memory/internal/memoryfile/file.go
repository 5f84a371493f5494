package memoryfile

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-memory/internal/entry"
	"omx/shared/jsondoc"
)

// Bytes returns the file as it is to be stored.
func (f *File) Bytes() []byte {
	if len(f.members) == 0 {
		return []byte("{}\n")
	}
	size := len(f.tail)
	for _, m := range f.members {
		size += 1 + len(m.lead) + len(m.value)
	}
	text := make([]byte, 0, size)
	for _, m := range f.members {
		text = append(append(append(text, ','), m.lead...), m.value...)
	}
	text[0] = '{'
	return append(text, f.tail...)
}

// Entries returns all that the file holds, in its order.
func (f *File) Entries() []*entry.Entry {
	var entries []*entry.Entry
	for _, m := range f.members {
		entries = append(entries, m.entries...)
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
	f.compactOnce.Do(func() { f.compact = compact(f.Bytes()) })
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
		for _, e := range m.entries {
			if !kept[compact(e.JSON)] {
				missing = append(missing, e)
			}
		}
	}
	return missing
}
