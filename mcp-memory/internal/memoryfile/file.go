package memoryfile

import (
	"cmp"
	"slices"

	"omx/mcp-memory/internal/entry"
	"omx/shared/jsondoc"
)

// Text returns the file as it is to be stored.
func (f *File) Text() string { return cmp.Or(f.text, empty) }

const empty = "{}\n"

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

// List returns the list that new notes, or new directives, go into.
func (f *File) List(kind entry.Kind) []*entry.Entry {
	if i := f.index(listName(kind)); i >= 0 && f.members[i].list != "" {
		return f.members[i].entries
	}
	return nil
}

func listName(kind entry.Kind) string { return string(kind) + "s" }

// Compact returns the whole file as compact JSON. It is kept for the next page.
func (f *File) Compact() string {
	f.compactOnce.Do(func() { f.compact = jsondoc.Compact(f.Text()) })
	return f.compact
}

// Section returns the value of a top-level key as compact JSON, or "" if there is none.
func (f *File) Section(name string) string {
	if i := f.index(name); i >= 0 {
		return jsondoc.Compact(f.members[i].node.Raw())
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

// Missing returns the entries of f that other lacks, or has in another form.
func (f *File) Missing(other *File) []*entry.Entry {
	theirs := make(map[string]member, len(other.members))
	for _, m := range other.members {
		theirs[m.name] = m
	}
	var missing []*entry.Entry
	for _, m := range f.members {
		twin := theirs[m.name]
		if twin.node.Raw() == m.node.Raw() {
			continue
		}
		kept := make(map[string]bool, len(twin.entries))
		for _, e := range twin.entries {
			kept[jsondoc.Compact(e.JSON)] = twin.list == m.list
		}
		for _, e := range m.entries {
			if !kept[jsondoc.Compact(e.JSON)] {
				missing = append(missing, e)
			}
		}
	}
	return missing
}
