package conflict

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-memory/internal/entry"
	"omx/mcp-memory/internal/memoryfile"
	"omx/mcp-memory/internal/notepad"
	"omx/shared/jsondoc"
)

// Memory merges the sides of project-memory.json. It also returns every entry that
// either side had, so that the caller can keep those that the merge left out.
func (s Sides) Memory(answer Answer) (*memoryfile.File, []*entry.Entry, error) {
	ours, oursErr := memoryfile.Parse(s.ours)
	theirs, theirsErr := memoryfile.Parse(s.theirs)
	if err := errors.Join(oursErr, theirsErr); err != nil {
		return nil, nil, err
	}
	base, err := memoryfile.Parse(s.base)
	if err != nil {
		base = new(memoryfile.File)
	}
	facts := mergeObjects("", factsOf(base), factsOf(ours), factsOf(theirs), answer)
	content := jsondoc.AsObject([]byte(ours.Text()))
	for name := range factsOf(ours).All() {
		content.Delete(name)
	}
	for name, value := range facts.All() {
		content.Set(name, value)
	}
	var marked []*entry.Entry
	for _, text := range s.marked {
		if file, err := memoryfile.Parse(text); err == nil {
			marked = append(marked, file.Entries()...)
		}
	}
	added, isDropped := mergeLists(base.Entries(), ours.Entries(), theirs.Entries(), marked)
	merged, err := ours.Replace(content)
	if err == nil {
		merged, _, err = merged.Remove(isDropped)
	}
	if err == nil {
		merged, err = merged.Add(added...)
	}
	return merged, slices.Concat(ours.Entries(), theirs.Entries(), marked), err
}

// Notepad is Memory for notepad.md.
func (s Sides) Notepad(answer Answer) (*notepad.Pad, []*entry.Entry, error) {
	merged, oursErr := notepad.Parse(s.ours)
	theirs, theirsErr := notepad.Parse(s.theirs)
	base, baseErr := notepad.Parse(s.base)
	if err := errors.Join(oursErr, theirsErr, baseErr); err != nil {
		return nil, nil, err
	}
	ours := merged.Entries()
	var marked []*entry.Entry
	for _, text := range s.marked {
		if pad, err := notepad.Parse(text); err == nil {
			marked = append(marked, pad.Entries()...)
		}
	}
	added, isDropped := mergeLists(base.Entries(), ours, theirs.Entries(), marked)
	merged.Remove(isDropped)
	for _, e := range added {
		merged.Append(e)
	}

	q := Question{string(entry.Priority), merged.Section(entry.Priority), theirs.Section(entry.Priority)}
	priority := q.Ours
	switch q.decide(base.Section(entry.Priority), answer) {
	case Theirs:
		priority = q.Theirs
	case "":
		priority = notepad.Clean(q.Ours + "\n\n" + q.Theirs)
	}
	if priority != q.Ours {
		merged.Clear(entry.Priority)
	}
	if priority != q.Ours && priority != "" {
		merged.Append(&entry.Entry{Kind: entry.Priority, Text: priority})
	}
	return merged, slices.Concat(ours, theirs.Entries(), marked), nil
}

// decide returns the side that changed a value, and asks only if both did.
func (q Question) decide(base string, answer Answer) Side {
	switch {
	case q.Theirs == base, q.Theirs == q.Ours:
		return Ours
	case q.Ours == base:
		return Theirs
	}
	return answer(q)
}

// mergeLists returns the entries that their side added or a person has since typed into the
// marked file, and a test for those that their side removed. Facts and the priority note are
// values, and are merged as such.
func mergeLists(base, ours, theirs, marked []*entry.Entry) (added []*entry.Entry, isDropped func(*entry.Entry) bool) {
	isValue := func(e *entry.Entry) bool { return e.Kind == entry.Fact || e.Kind == entry.Priority }
	dropped := make(map[entry.Identity]bool)
	for _, e := range slices.DeleteFunc(entry.Without(base, theirs), isValue) {
		dropped[e.Identity()] = true
	}
	known := make(map[string]bool)
	for _, e := range slices.Concat(base, ours, theirs) {
		known[e.Text] = true
	}
	typed := slices.DeleteFunc(slices.Clone(marked), func(e *entry.Entry) bool { return known[e.Text] })
	added = slices.DeleteFunc(entry.Without(slices.Concat(theirs, typed), slices.Concat(base, ours)), isValue)
	return added, func(e *entry.Entry) bool { return dropped[e.Identity()] }
}

func factsOf(file *memoryfile.File) *jsondoc.Object {
	facts := new(jsondoc.Object)
	for _, e := range file.Entries() {
		if e.Kind == entry.Fact {
			facts.Set(e.Label, jsontext.Value(e.JSON))
		}
	}
	return facts
}

// mergeObjects merges key by key, at every depth. path leads to the objects, for questions.
func mergeObjects(path string, base, ours, theirs *jsondoc.Object, answer Answer) *jsondoc.Object {
	merged, all := new(jsondoc.Object), ours.Clone()
	for name, value := range theirs.All() {
		all.Set(name, value)
	}
	for name := range all.All() {
		if value := mergeValues(path+name, base.Get(name), ours.Get(name), theirs.Get(name), answer); value != nil {
			merged.Set(name, value)
		}
	}
	return merged
}

// mergeValues returns nil for a key that is to be removed.
func mergeValues(key string, base, ours, theirs jsontext.Value, answer Answer) jsontext.Value {
	if ours.Kind() == '{' && theirs.Kind() == '{' {
		return mergeObjects(key+".", jsondoc.AsObject(base), jsondoc.AsObject(ours), jsondoc.AsObject(theirs), answer).Value()
	}
	q := Question{key, jsondoc.Compact(string(ours)), jsondoc.Compact(string(theirs))}
	switch q.decide(jsondoc.Compact(string(base)), answer) {
	case Ours:
		return ours
	case Theirs:
		return theirs
	}
	both := []string{`"ours":` + cmp.Or(q.Ours, "null"), `"theirs":` + cmp.Or(q.Theirs, "null")}
	return jsontext.Value("{" + strings.Join(both, ",") + "}")
}
