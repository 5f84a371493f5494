// Package stale finds the files and symbols that notes name and the project no longer has.
package stale

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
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
	unseen  state = "unseen"  // not there so far, but the note may be about code that is yet to come
	foreign state = "foreign" // the project never had it, so it is not looked for again
)

// finding is a state with what makes the next check quick.
type finding struct {
	State state  `json:"state"`
	File  string `json:"file,omitempty"`  // where it is, from the top of the checkout
	Stamp string `json:"stamp,omitempty"` // of the checkout, when it was judged
}

// Finder checks notes against one project.
type Finder struct {
	Root string
	// InHurry keeps an earlier finding where it is slow to check.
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
	findings := f.check(mentions, before)
	if !maps.Equal(findings, before) {
		f.save(findings)
	}
	missing := make(map[*entry.Entry][]string)
	for _, m := range mentions {
		if findings[m.key].State == gone {
			missing[m.note] = append(missing[m.note], m.name)
		}
	}
	return missing
}

// check returns a finding for each mention about which something is known.
func (f *Finder) check(mentions []mention, before map[string]finding) map[string]finding {
	t := tree{f.Root, checkout.Of(f.Root)}
	stamp, isLarge := t.Stamp(), t.Exists() && t.IndexSize() > smallIndex
	findings := make(map[string]finding)
	var open []mention
	for _, m := range mentions {
		last, isKnown := before[m.key]
		if isKnown {
			findings[m.key] = last
		}
		wasMissing := last.State == gone || last.State == unseen
		isSlow := isLarge && (!m.isFile || wasMissing)
		switch {
		case m.isFile && exists(filepath.Join(f.Root, m.name)):
			findings[m.key] = finding{State: present}
		case last.State == foreign, t.has(last.File, m.reference), !m.isFile && !t.Exists():
		case f.InHurry && isSlow:
			f.Skipped = true
		case f.InHurry && last.State == unseen && last.Stamp == stamp:
		default:
			open = append(open, m)
		}
	}
	places, err := t.find(open, nil)
	if err != nil {
		return findings
	}
	var neverSeen []mention
	for _, m := range open {
		switch file, last := places[m.reference], before[m.key].State; {
		case file != "":
			findings[m.key] = finding{State: present, File: file}
		case last == present, last == gone:
			findings[m.key] = finding{State: gone}
		default:
			neverSeen = append(neverSeen, m)
		}
	}
	for key, state := range t.judge(neverSeen) {
		findings[key] = finding{State: state, Stamp: stamp}
	}
	return findings
}

func (f *Finder) load() (findings map[string]finding) {
	folder, err := userdir.Cache("memory")
	if err != nil {
		return nil
	}
	dir, err := safefile.Open(folder)
	if err != nil {
		return nil
	}
	defer dir.Close()
	if text, err := dir.Read(f.cacheName(), 1<<20); err != nil || jsondoc.UnmarshalFile(text, &findings) != nil {
		return nil
	}
	return findings
}

// save does its best: without the cache, a check only takes longer.
func (f *Finder) save(findings map[string]finding) {
	folder, err := userdir.Cache("memory")
	if err != nil {
		return
	}
	if dir, err := safefile.Create(folder); err == nil {
		defer dir.Close()
		text, _ := jsondoc.Marshal(findings) // strings always encode
		_ = dir.ReplaceUnsynced(f.cacheName(), bytes.NewReader(text))
	}
}

func (f *Finder) cacheName() string { return "references-v1-" + hash(f.Root) + ".json" }

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:8])
}
