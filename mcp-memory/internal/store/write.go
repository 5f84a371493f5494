package store

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"omx/mcp-memory/internal/entry"
	"omx/mcp-memory/internal/memoryfile"
	"omx/mcp-memory/internal/notepad"
	"omx/shared/eventlog"
	"omx/shared/fault"
	"omx/shared/jsondoc"
)

// WorkingDays is how long a working note stays in the notepad.
const WorkingDays = 7

const maxPriorityLength = 500

// Outcome says what a change did.
type Outcome struct {
	ID        string // of the entry that was added
	Duplicate bool   // it was there already
	Count     int    // entries of its kind afterwards, where a reply has that
	Archived  int    // entries that went to the history
	Event     int64  // the event that holds them
}

// Write replaces the project memory with content, or merges content into it.
func (s *Store) Write(ctx context.Context, content *jsondoc.Object, merge bool) (out Outcome, err error) {
	out.Event, err = s.update(ctx, func(*index) (change, error) {
		before, _, err := s.Memory()
		if err != nil {
			return change{}, err
		}
		apply := before.Replace
		if merge {
			apply = before.Merge
		}
		after, err := apply(content)
		if err != nil {
			return change{}, err
		}
		c := change{memory: after.Text(), to: s.target(memoryName), action: actionReplace, removed: before.Missing(after), added: after.Missing(before)}
		for _, added := range c.added {
			if err := added.CheckSize(); err != nil {
				return change{}, err
			}
		}
		out.Archived = len(c.removed)
		return c, nil
	})
	return out, err
}

// AddNote adds a note to the project memory, unless it has the same one.
func (s *Store) AddNote(ctx context.Context, category, content string) (Outcome, error) {
	note, err := memoryfile.NewNote(category, content, eventlog.FormatTime(time.Now()))
	if err != nil {
		return Outcome{}, err
	}
	return s.add(ctx, &note)
}

// AddDirective adds a directive to the project memory, unless it has the same one.
func (s *Store) AddDirective(ctx context.Context, text, priority, reason string) (Outcome, error) {
	directive, err := memoryfile.NewDirective(text, priority, reason, eventlog.FormatTime(time.Now()))
	if err != nil {
		return Outcome{}, err
	}
	return s.add(ctx, &directive)
}

func (s *Store) add(ctx context.Context, e *entry.Entry) (Outcome, error) {
	out := Outcome{ID: e.ID()}
	_, err := s.update(ctx, func(known *index) (change, error) {
		before, _, err := s.Memory()
		if err != nil {
			return change{}, err
		}
		c := change{to: s.target(memoryName), added: entry.Without([]*entry.Entry{e}, before.Entries())}
		out.Count, out.Duplicate = before.Count(e.Kind)+len(c.added), len(c.added) == 0
		if !out.Duplicate {
			c.memory, err = before.Insert(s.place(known, c.to, before.List(e.Kind), e), e)
		}
		return c, err
	})
	return out, err
}

// WriteNotepad writes to one of the notepad's sections. A priority note replaces the one
// before it, and a working note sends the expired ones to the history.
func (s *Store) WriteNotepad(ctx context.Context, kind entry.Kind, text string) (out Outcome, err error) {
	e := &entry.Entry{Kind: kind, Text: notepad.Clean(text)}
	if err := checkNote(e); err != nil {
		return out, err
	}
	out.Event, err = s.update(ctx, func(*index) (change, error) {
		c, err := s.padToEdit(kind)
		if err != nil {
			return change{}, err
		}
		if kind == entry.Working {
			now := time.Now()
			e.Time = eventlog.FormatTime(now)
			c.action, c.removed = actionPrune, c.pad.Prune(cutoff(now, WorkingDays))
		}
		out.Duplicate = c.pad.Repeats(e)
		if !out.Duplicate && kind == entry.Priority {
			c.action, c.removed = actionReplace, c.pad.Clear(kind)
		}
		if !out.Duplicate && e.Text != "" {
			if !c.pad.Has(e) && c.to.exists() && s.isTracked(c.to) {
				c.pad.OpenOnTop(kind)
			}
			c.pad.Append(e)
			c.added = []*entry.Entry{e}
		}
		out.Archived = len(c.removed)
		if out.Duplicate && out.Archived == 0 {
			return change{}, nil
		}
		return c, nil
	})
	return out, err
}

func checkNote(e *entry.Entry) error {
	if length := entry.Length(e.Text); e.Kind == entry.Priority && length > maxPriorityLength {
		return fault.New(fault.TooLarge, "the priority note has %d characters, and the limit is %d; "+
			"shorten it, and put the rest in a working or manual note", length, maxPriorityLength)
	}
	if strings.ContainsRune(e.Text, 0) {
		return fault.New(fault.InvalidInput, "the notepad is a text file, and cannot hold a NUL character")
	}
	e.Text = strings.ToValidUTF8(e.Text, string(utf8.RuneError))
	return e.Check()
}

// Prune sends the working notes that are at least days old to the history. Count
// is the number that remain.
func (s *Store) Prune(ctx context.Context, days int) (out Outcome, err error) {
	if days < 0 {
		return out, fault.New(fault.InvalidInput, "daysOld must be a non-negative integer")
	}
	out.Event, err = s.update(ctx, func(*index) (change, error) {
		c, err := s.padToEdit(entry.Working)
		if err != nil {
			return change{}, err
		}
		c.action, c.removed = actionPrune, c.pad.Prune(cutoff(time.Now(), days))
		out.Count, _, _ = c.pad.Stamps()
		out.Archived = len(c.removed)
		if out.Archived == 0 {
			return change{}, nil
		}
		return c, nil
	})
	return out, err
}

func cutoff(now time.Time, days int) time.Time {
	const beforeAnyStamp = 4_000_000 // keeps a huge number from wrapping around
	return now.UTC().AddDate(0, 0, -min(days, beforeAnyStamp))
}

// Forget sends the entry with an id to the history, and returns it.
func (s *Store) Forget(ctx context.Context, id string) (forgotten *entry.Entry, event int64, err error) {
	id = strings.TrimSpace(id)
	event, err = s.update(ctx, func(*index) (change, error) {
		c, err := s.without(id)
		if err != nil {
			return change{}, err
		}
		if len(c.removed) == 0 {
			return change{}, fault.New(fault.NotFound, "no entry has the id %.80q; an edit changes an entry's id, so search for it again", id)
		}
		forgotten = c.removed[0]
		return c, nil
	})
	return forgotten, event, err
}

// without returns the change that removes an id. The error is that of a file
// which could not be searched for it.
func (s *Store) without(id string) (change, error) {
	entries, problem := s.Entries()
	match := func(e *entry.Entry) bool { return e.HasID(id) }
	i := slices.IndexFunc(entries, match)
	if i < 0 {
		return change{}, problem
	}
	if kind := entries[i].Kind; kind.InNotepad() {
		c, err := s.padToEdit(kind)
		if err == nil {
			c.action, c.removed = actionForget, c.pad.Remove(match)
		}
		return c, err
	}
	before, _, err := s.Memory()
	if err != nil {
		return change{}, err
	}
	after, removed, err := before.Remove(match)
	if err != nil {
		return change{}, err
	}
	return change{memory: after.Text(), to: s.target(memoryName), action: actionForget, removed: removed}, nil
}
