package memoryfile

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-memory/internal/entry"
	"omx/shared/fault"
	"omx/shared/jsondoc"
)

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
	value, err := jsondoc.Read(string(content.Value()))
	if err != nil {
		return nil, err
	}
	return Parse(f.spread().root.Set(value))
}

// Add returns the file with notes and directives appended, and facts set.
func (f *File) Add(entries ...*entry.Entry) (*File, error) {
	byKind := make(map[entry.Kind][]*entry.Entry)
	for _, e := range entries {
		byKind[e.Kind] = append(byKind[e.Kind], e)
	}
	next, err := f.withFacts(byKind[entry.Fact])
	for _, kind := range []entry.Kind{entry.Note, entry.Directive} {
		if err == nil && len(byKind[kind]) > 0 {
			next, err = next.appended(byKind[kind])
		}
	}
	return next, err
}

func (f *File) appended(entries []*entry.Entry) (*File, error) {
	text, err := f.Insert(len(f.List(entries[0].Kind)), entries...)
	if err != nil {
		return nil, err
	}
	return Parse(text)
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

// Insert returns the text of the file with notes, or with directives, at an index of their List.
func (f *File) Insert(index int, entries ...*entry.Entry) (string, error) {
	values := make([]string, len(entries))
	for i, e := range entries {
		values[i] = e.JSON
	}
	f = f.spread()
	name := listName(entries[0].Kind)
	i := f.index(name)
	if i < 0 {
		return f.root.Insert(f.placeOfNewList(), name, "["+strings.Join(values, ",")+"]"), nil
	}
	switch m := f.members[i]; {
	case m.list != "":
		return m.node.Insert(index, "", values...), nil
	case m.node.Kind() != 'n':
		return "", fault.New(fault.Damaged, "%q in the project memory is not a list; put [ ] around its value, or rename the key", m.name)
	}
	withList, err := Parse(f.members[i].node.Respell("[]"))
	if err != nil {
		return "", err
	}
	return withList.Insert(0, entries...)
}

// placeOfNewList returns the end of the file, or the place before a list that is last. A
// comma after that list would conflict in git with a teammate's addition to it.
func (f *File) placeOfNewList() int {
	if last := len(f.members) - 1; last >= 0 && f.members[last].list != "" {
		return last
	}
	return len(f.members)
}

// Remove returns the file without the entries that match, and those entries.
func (f *File) Remove(match func(*entry.Entry) bool) (*File, []*entry.Entry, error) {
	content := f.object()
	var removed []*entry.Entry
	for _, m := range f.members {
		var kept []string
		for _, e := range m.entries {
			if match(e) {
				removed = append(removed, e)
			} else {
				kept = append(kept, e.JSON)
			}
		}
		switch {
		case len(kept) == len(m.entries):
		case m.list == "":
			content.Delete(m.name)
		default:
			content.Set(m.name, jsontext.Value("["+strings.Join(kept, ",")+"]"))
		}
	}
	if len(removed) == 0 {
		return f, nil, nil
	}
	next, err := f.Replace(content)
	return next, removed, err
}

func (f *File) object() *jsondoc.Object {
	object := new(jsondoc.Object)
	for _, m := range f.members {
		object.Set(m.name, jsontext.Value(m.node.Raw()))
	}
	return object
}

// spread returns a file to edit. One that is all on a line is laid out anew, since each
// change would otherwise be a diff of the whole.
func (f *File) spread() *File {
	if strings.Contains(f.root.Raw(), "\n") {
		return f
	}
	blank, _ := Parse(empty)
	if !f.root.Exists() {
		return blank
	}
	spread, _ := Parse(blank.root.Set(f.root)) // the same values were read before
	return spread
}
