package store

import (
	"bytes"
	"path/filepath"
	"slices"

	"omx/mcp-memory/internal/checkout"
	"omx/mcp-memory/internal/entry"
	"omx/shared/jsondoc"
	"omx/shared/project"
	"omx/shared/safefile"
)

const (
	// checkoutsFolder holds the index, a copy of each document as it was last seen, and
	// the priority notes of worktrees.
	checkoutsFolder = "checkouts"
	indexName       = checkoutsFolder + "/index.json"
	indexVersion    = 1
)

// index is what is known about the documents in each checkout of a project. The
// history has every entry too, so an index that cannot be read is started anew.
type index struct {
	Version   int       `json:"v"`
	Documents []*record `json:"documents"`
	Orphans   entryList `json:"orphans,omitempty"` // vanished with a worktree
	Runs      []run     `json:"runs,omitempty"`

	home    project.Project
	dir     *safefile.Dir     // where it was read from; nil if it is new
	saved   []byte            // its text there
	copies  map[string][]byte // to be stored, by name; an empty one is removed
	noticed [][]*entry.Entry  // vanished since it was read, by document
}

// record is the index's part for one document.
type record struct {
	Root     string        `json:"root,omitempty"` // of the project; empty for the home, which may move
	Name     string        `json:"name"`
	Seen     checkout.Mark `json:"seen"`            // when the copy was made
	Stamp    string        `json:"stamp,omitempty"` // of the file then
	Vanished entryList     `json:"vanished,omitempty"`
}

func (r *record) copyName() string { return privateName(r.Root, r.Name) }

func (x *index) documentOf(r *record) document {
	if r.Root == "" {
		return document{x.home, r.Name}
	}
	return document{project.Project{Root: r.Root}, r.Name}
}

// recordOf returns a document's record, or nil if it has none.
func (x *index) recordOf(d document) *record {
	if i := slices.IndexFunc(x.Documents, func(r *record) bool { return x.documentOf(r) == d }); i >= 0 {
		return x.Documents[i]
	}
	return nil
}

func readIndex(home project.Project, dir *safefile.Dir) *index {
	x := &index{home: home, copies: map[string][]byte{}}
	if dir == nil {
		return x
	}
	text, err := dir.Read(indexName, maxFileSize)
	if err != nil || jsondoc.UnmarshalFile(text, x) != nil || x.Version != indexVersion {
		return readIndex(home, nil)
	}
	x.Documents = slices.DeleteFunc(x.Documents, func(r *record) bool {
		isOurs := r != nil && (r.Name == memoryName || r.Name == notepadName)
		return !isOurs || (r.Root != "" && !filepath.IsAbs(r.Root))
	})
	x.dir, x.saved = dir, text
	return x
}

// wrote notes a change that has been stored with the given text.
func (x *index) wrote(c change, text []byte) {
	if c.to.isPrivate() {
		return
	}
	r := x.track(c.to)
	x.saw(r, text, c.to.stamp())
	// A vanished value must not come back over a newer one.
	isOutdated := func(old *entry.Entry) bool { return slices.ContainsFunc(c.added, old.Replaces) }
	r.Vanished = slices.DeleteFunc(r.Vanished, isOutdated)
	x.Orphans = slices.DeleteFunc(x.Orphans, isOutdated)
}

// track returns a document's record, and adds one if need be.
func (x *index) track(d document) *record {
	r := x.recordOf(d)
	if r == nil {
		r = &record{Name: d.name}
		if d.project != x.home {
			r.Root = d.project.Root
		}
		x.Documents = append(x.Documents, r)
	}
	return r
}

// trackBoth also covers the document that has not been written yet, since git may drop that too.
func (s *Store) trackBoth(known *index) {
	for _, name := range []string{memoryName, notepadName} {
		if d := s.source(name); known.recordOf(d) == nil {
			if text, _, err := s.readText(d); err == nil {
				known.saw(known.track(d), text, "") // the next review takes its stamp
			}
		}
	}
}

// saw notes a document's present text.
func (x *index) saw(r *record, text []byte, stamp string) {
	r.Seen, r.Stamp = x.documentOf(r).checkout().Mark(), stamp
	x.copies[r.copyName()] = text
}

// isChanged reports whether the index differs from the one that is stored.
func (x *index) isChanged() bool {
	return len(x.copies) > 0 || (x.dir != nil && !bytes.Equal(x.text(), x.saved))
}

func (x *index) text() []byte {
	x.Version = indexVersion
	text, _ := jsondoc.Marshal(x) // every value in it was read as valid
	return text
}

func (x *index) save(data *safefile.Dir) error {
	if !x.isChanged() {
		return nil
	}
	err := data.MkdirPrivate(checkoutsFolder)
	if err == nil {
		err = data.ReplaceUnsynced(indexName, bytes.NewReader(x.text()))
	}
	for name, text := range x.copies {
		switch {
		case err != nil:
		case len(text) == 0:
			err = data.Remove(name)
		default:
			err = data.ReplaceUnsynced(name, bytes.NewReader(text))
		}
	}
	return err
}
