package store

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"omx/mcp-memory/internal/entry"
	"omx/shared/eventlog"
	"omx/shared/textfile"
)

// Vanished returns the entries that git dropped before they were ever committed: in a
// clean, a reset or a stash, or with a worktree. Those that a person deleted are not among them.
func (s *Store) Vanished() []*entry.Entry { return s.vanishedIn(s.reviewedIndex()) }

// Review is Vanished, but also stores what it finds, if it can. That keeps a line which
// a person has deleted from being taken for git's doing later, and updates the backup.
func (s *Store) Review(ctx context.Context) []*entry.Entry {
	const longestWait = 100 * time.Millisecond
	known := s.reviewedIndex()
	isStoredHere := known.dir != nil && known.dir == s.dirs[s.home]
	if isStoredHere && (known.isChanged() || s.isBackupBehind()) {
		ctx, cancel := context.WithTimeout(ctx, longestWait)
		defer cancel()
		_ = eventlog.Open(known.dir, historyName).Update(ctx, func(tx *eventlog.Tx) error {
			if now, err := tx.Dir.Read(indexName, maxFileSize); err != nil || !bytes.Equal(now, known.saved) {
				return err // a write came between, and has made its own review
			}
			if err := recordVanished(tx, known); err != nil {
				return err
			}
			return errors.Join(known.save(tx.Dir), s.updateBackup(tx.Dir))
		})
	}
	return s.vanishedIn(known)
}

// Discard stops Vanished from listing its entries, and counts them. The history keeps them.
func (s *Store) Discard(ctx context.Context) (count int, err error) {
	if len(s.Vanished()) == 0 {
		return 0, nil
	}
	err = s.locked(ctx, func(_ *eventlog.Tx, known *index) error {
		count, known.Orphans = len(s.vanishedIn(known)), nil
		for _, r := range s.recordsIn(known) {
			r.Vanished = nil
		}
		return nil
	})
	return count, err
}

func (s *Store) vanishedIn(known *index) []*entry.Entry {
	all := slices.Clone(known.Orphans)
	for _, r := range s.recordsIn(known) {
		all = append(all, r.Vanished...)
	}
	return entry.Without(all, nil)
}

// recordsIn returns the records of the documents that the caller uses.
func (s *Store) recordsIn(known *index) (records []*record) {
	for _, name := range []string{memoryName, notepadName} {
		r := known.recordOf(document{s.own, name})
		if r == nil {
			r = known.recordOf(s.source(name))
		}
		if r != nil {
			records = append(records, r)
		}
	}
	return records
}

// reviewedIndex returns the index, brought up to date with the documents.
func (s *Store) reviewedIndex() *index {
	known := readIndex(s.home, s.private())
	for _, r := range s.recordsIn(known) {
		s.reviewDocument(known, r)
	}
	known.Documents = slices.DeleteFunc(known.Documents, func(r *record) bool {
		_, err := os.Lstat(known.documentOf(r).project.Root)
		if !errors.Is(err, fs.ErrNotExist) {
			return false
		}
		s.adoptOrphans(known, r)
		return true
	})
	if len(s.vanishedIn(known)) == 0 {
		return known
	}
	present, _ := s.Entries()
	stillMissing := func(entries []*entry.Entry) entryList {
		return slices.DeleteFunc(entry.Without(entries, present), isExpired)
	}
	known.Orphans = stillMissing(known.Orphans)
	for _, r := range s.recordsIn(known) {
		r.Vanished = stillMissing(r.Vanished)
	}
	return known
}

// reviewDocument compares a document with the copy from when it was last seen.
func (s *Store) reviewDocument(known *index, r *record) {
	d := known.documentOf(r)
	stamp := d.stamp() // taken first, so that an edit during the review is not missed
	if stamp != "" && stamp == r.Stamp {
		return
	}
	text, _, err := s.readText(d)
	isGone := errors.Is(err, fs.ErrNotExist)
	seen, _ := known.dir.Read(r.copyName(), maxFileSize)
	if err != nil && !isGone {
		return
	}
	if bytes.Equal(text, seen) {
		r.Stamp = stamp
		return
	}
	present, err := entriesIn(d.name, string(text))
	if err != nil && !isGone {
		return
	}
	before, _ := entriesIn(d.name, string(seen))
	if len(entry.Without(before, present)) > 0 {
		versions := d.checkout().Versions(d.path(), r.Seen.Revisions()...)
		uncommitted := withoutCommitted(d.name, before, versions)
		// Git takes all that is uncommitted at once. If some of it is left, a person chose.
		tookAll := len(entry.Without(uncommitted, present)) == len(uncommitted)
		if isGone || (tookAll && d.checkout().Rewrote(d.path(), r.Seen, isSameText(versions[0], string(text)))) {
			r.Vanished = append(r.Vanished, known.notice(d, r, uncommitted)...)
		}
	}
	known.saw(r, text, stamp)
}

// adoptOrphans keeps what a removed worktree had not committed.
func (s *Store) adoptOrphans(known *index, r *record) {
	d := document{s.own, r.Name} // the same place in a checkout that is still there
	seen, _ := known.dir.Read(r.copyName(), maxFileSize)
	before, _ := entriesIn(d.name, string(seen))
	uncommitted := withoutCommitted(d.name, before, d.checkout().Versions(d.path(), r.Seen.Revisions()...))
	orphans := slices.Concat(r.Vanished, known.notice(d, r, uncommitted))
	// A priority note was about the work in its worktree.
	known.Orphans = append(known.Orphans, slices.DeleteFunc(orphans, func(e *entry.Entry) bool { return e.Kind == entry.Priority })...)
	known.copies[r.copyName()] = nil
}

// notice returns those of a document's missing entries that no branch has, and marks
// them for the history.
func (x *index) notice(d document, r *record, missing []*entry.Entry) []*entry.Entry {
	const lookBack = 30 * 24 * time.Hour // for entries that a merge had brought in from another branch
	if len(missing) == 0 {
		return nil
	}
	if commits := d.checkout().CommitsOf(d.path(), r.Seen.Time.Add(-lookBack)); len(commits) > 0 {
		missing = withoutCommitted(d.name, missing, d.checkout().Versions(d.path(), commits...))
	}
	if len(missing) > 0 {
		x.noticed = append(x.noticed, slices.Clone(missing))
	}
	return missing
}

// withoutCommitted returns the entries that are in none of the versions of a document.
func withoutCommitted(name string, entries []*entry.Entry, versions []string) []*entry.Entry {
	for i, version := range versions {
		if len(entries) > 0 && !slices.Contains(versions[:i], version) {
			committed, _ := entriesIn(name, string(textfile.Decode([]byte(version))))
			entries = entry.Without(entries, committed)
		}
	}
	return entries
}

// isSameText passes over the line ends that git may convert.
func isSameText(a, b string) bool {
	return strings.ReplaceAll(a, "\r", "") == strings.ReplaceAll(b, "\r", "")
}

// isExpired reports whether an entry is a working note that is due to be pruned.
func isExpired(e *entry.Entry) bool {
	at, ok := entry.ParseTime(e.Time)
	return e.Kind == entry.Working && ok && !at.After(cutoff(time.Now(), WorkingDays))
}
