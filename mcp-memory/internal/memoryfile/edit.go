package memoryfile

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-memory/internal/entry"
	"omx/shared/fault"
	"omx/shared/jsondoc"
)

const space = " \t\r\n"

// NewNote returns a note as the file will hold it.
func NewNote(category, content, time string) (entry.Entry, error) {
	return newEntry(entry.Note, content, struct {
		Category string `json:"category"`
		Content  string `json:"content"`
		Time     string `json:"timestamp"`
	}{category, content, time})
}

// NewDirective returns a directive as the file will hold it.
func NewDirective(directive, priority, context, time string) (entry.Entry, error) {
	return newEntry(entry.Directive, directive, struct {
		Directive string `json:"directive"`
		Priority  string `json:"priority"`
		Context   string `json:"context,omitempty"`
		Time      string `json:"timestamp"`
	}{directive, priority, context, time})
}

func newEntry(kind entry.Kind, text string, fields any) (entry.Entry, error) {
	value, err := jsondoc.Marshal(fields)
	if err != nil {
		return entry.Entry{}, err
	}
	e, err := EntryOf(kind, "", string(value))
	if err != nil {
		return e, err
	}
	e.Text = text
	return e, e.Check()
}

// Merge returns the file with patch merged in at every depth, as RFC 7386 says.
func (f *File) Merge(patch *jsondoc.Object) (*File, error) {
	merged := f.object()
	merged.Merge(patch)
	return f.Replace(merged)
}

// Replace returns a file that holds just content. Keys that stay keep their
// places, and values that stay keep their layout.
func (f *File) Replace(content *jsondoc.Object) (*File, error) {
	next, style := f.copy()
	old := next.members
	next.members = nil
	placed := make(map[string]bool)
	for _, m := range old {
		value := content.Get(m.name)
		if value == nil {
			continue
		}
		if string(value) != m.value && !jsondoc.Equal(value, []byte(m.value)) {
			if err := m.setValue(style.format(string(value), 1)); err != nil {
				return nil, err
			}
		}
		next.members, placed[m.name] = append(next.members, m), true
	}
	for name, value := range content.All() {
		if placed[name] {
			continue
		}
		m := style.member(name)
		if err := m.setValue(style.format(string(value), 1)); err != nil {
			return nil, err
		}
		next.members = append(next.members, m)
	}
	return next, nil
}

// Add returns the file with notes and directives appended and facts set, and how
// many of the entries it did not have.
func (f *File) Add(entries ...*entry.Entry) (*File, int, error) {
	fresh := make(map[entry.Identity]bool, len(entries))
	for _, e := range entries {
		fresh[e.Identity()] = true
	}
	for _, e := range f.Entries() {
		if len(entries) > 1 || len(entries) == 1 && e.Text == entries[0].Text { // spares a single add the hashing
			delete(fresh, e.Identity())
		}
	}
	added := len(fresh)
	byKind := make(map[entry.Kind][]*entry.Entry)
	for _, e := range entries {
		if fresh[e.Identity()] {
			byKind[e.Kind] = append(byKind[e.Kind], e)
			delete(fresh, e.Identity())
		}
	}
	next, err := f.withFacts(byKind[entry.Fact])
	for _, kind := range []entry.Kind{entry.Note, entry.Directive} {
		if err == nil && len(byKind[kind]) > 0 {
			next, err = next.appended(kind, byKind[kind])
		}
	}
	return next, added, err
}

func (f *File) withFacts(facts []*entry.Entry) (*File, error) {
	if len(facts) == 0 {
		return f, nil
	}
	content := f.object()
	for _, fact := range facts {
		content.Set(fact.Label, jsontext.Value(fact.JSON))
	}
	return f.Replace(content)
}

func (f *File) appended(kind entry.Kind, entries []*entry.Entry) (*File, error) {
	next, style := f.copy()
	name := string(kind) + "s"
	i := next.index(name)
	if i < 0 {
		i, next.members = len(next.members), append(next.members, style.member(name))
	}
	m := &next.members[i]
	switch {
	case m.value == "" || m.value == "null":
		m.list, m.entries = kind, nil
	case m.list != kind:
		return nil, fault.New(fault.Damaged, "%q in the project memory is not a list; put [ ] around its value, or rename the key", m.name)
	}
	parts := []string{"[", style.line(2)}
	end := style.line(1) + "]"
	if len(m.entries) > 0 {
		elements := strings.TrimRight(strings.TrimSuffix(m.value, "]"), space)
		parts = []string{elements, "," + style.line(2)}
	}
	m.entries = slices.Clip(m.entries)
	for _, e := range entries {
		added := *e
		added.JSON = style.format(e.JSON, 2)
		m.entries = append(m.entries, &added)
		parts = append(parts, added.JSON, ","+style.line(2))
	}
	parts[len(parts)-1] = end
	m.value = strings.Join(parts, "")
	return next, nil
}

// Remove returns the file without the entries that match, and those entries.
func (f *File) Remove(match func(*entry.Entry) bool) (*File, []*entry.Entry) {
	next, style := f.copy()
	old := next.members
	next.members = nil
	var removed []*entry.Entry
	for _, m := range old {
		kept := make([]*entry.Entry, 0, len(m.entries))
		for _, e := range m.entries {
			if match(e) {
				removed = append(removed, e)
			} else {
				kept = append(kept, e)
			}
		}
		if len(kept) < len(m.entries) {
			if m.list == "" {
				continue
			}
			m.entries, m.value = kept, style.list(kept)
		}
		next.members = append(next.members, m)
	}
	return next, removed
}

func (m *member) setValue(value string) error {
	parsed, err := newScanner(value).member(m.name)
	parsed.lead = m.lead
	*m = parsed
	return err
}
