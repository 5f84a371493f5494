// Package stale finds the files and symbols that notes name and the project no longer has.
package stale

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"time"

	"omx/mcp-memory/internal/checkout"
	"omx/mcp-memory/internal/entry"
	"omx/shared/jsondoc"
	"omx/shared/safefile"
	"omx/shared/userdir"
)

// smallIndex is the size of git's index up to which a search of all files takes a few
// milliseconds. That is about 400 files.
const smallIndex = 40 << 10

// state is what a check has found out about a note's reference.
type state string

const (
	present state = "present"
	gone    state = "gone"
	foreign state = "foreign" // the project never had it, so it is not looked for again
)

// Finder checks notes against one project.
type Finder struct {
	Root string
	// InHurry takes what is known about symbols from the last check, unless the project is small.
	InHurry bool
	// Skipped is set if it did so. A check without hurry then brings that up to date.
	Skipped bool
}

// mention is a reference in one note.
type mention struct {
	reference
	note    *entry.Entry
	written time.Time // zero if the note does not say
	key     string    // in the cache; a hash, so that the cache holds no text of a note
}

// Missing returns, for each note, the names in it that the project does not have any more.
func (f *Finder) Missing(notes []*entry.Entry) map[*entry.Entry][]string {
	var mentions []mention
	for _, note := range notes {
		written, _ := entry.ParseTime(note.Time)
		for _, ref := range referencesIn(entry.Shorten(note.Text, 2000)) {
			mentions = append(mentions, mention{ref, note, written, hash(ref.name + "\n" + note.Time)})
		}
	}
	if len(mentions) == 0 {
		return nil
	}
	before := f.load()
	states := f.check(mentions, before)
	if !maps.Equal(states, before) {
		f.save(states)
	}
	missing := make(map[*entry.Entry][]string)
	for _, m := range mentions {
		if states[m.key] == gone {
			missing[m.note] = append(missing[m.note], m.name)
		}
	}
	return missing
}

// check returns the state of each mention about which something is known.
func (f *Finder) check(mentions []mention, before map[string]state) map[string]state {
	t := tree{f.Root, checkout.Of(f.Root)}
	states := make(map[string]state)
	var open []mention
	for _, m := range mentions {
		if known, ok := before[m.key]; ok {
			states[m.key] = known
		}
		switch {
		case before[m.key] == foreign, !m.isFile && !t.Exists():
		case !m.isFile && f.InHurry && t.IndexSize() > smallIndex:
			f.Skipped = true
		default:
			open = append(open, m)
		}
	}
	here, err := t.find(open, nil)
	if err != nil {
		return states
	}
	open = slices.DeleteFunc(open, func(m mention) bool {
		if here[m.reference] {
			states[m.key] = present
		} else if states[m.key] != "" {
			states[m.key] = gone
		}
		return states[m.key] != ""
	})
	maps.Copy(states, t.judge(open))
	return states
}

func (f *Finder) load() (states map[string]state) {
	folder, err := userdir.Cache("memory")
	if err != nil {
		return nil
	}
	dir, err := safefile.Open(folder)
	if err != nil {
		return nil
	}
	defer dir.Close()
	if text, err := dir.Read(f.cacheName(), 1<<20); err != nil || jsondoc.UnmarshalFile(text, &states) != nil {
		return nil
	}
	return states
}

// save does its best: without the cache, a check only takes longer.
func (f *Finder) save(states map[string]state) {
	folder, err := userdir.Cache("memory")
	if err != nil {
		return
	}
	if dir, err := safefile.Create(folder); err == nil {
		defer dir.Close()
		text, _ := jsondoc.Marshal(states) // strings always encode
		_ = dir.ReplaceUnsynced(f.cacheName(), bytes.NewReader(text))
	}
}

func (f *Finder) cacheName() string { return "references-v1-" + hash(f.Root) + ".json" }

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:8])
}
