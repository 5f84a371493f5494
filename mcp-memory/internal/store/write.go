package store

import (
	"context"
	"errors"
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
	out.Event, err = s.update(ctx, func() (change, error) {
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
		for _, added := range after.Missing(before) {
			if err := added.CheckSize(); err != nil {
				return change{}, err
			}
		}
		removed := before.Missing(after)
		out.Archived = len(removed)
		return change{action: actionReplace, removed: removed, memory: after}, nil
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
	_, err := s.update(ctx, func() (change, error) {
		before, _, err := s.Memory()
		if err != nil {
			return change{}, err
		}
		after, added, err := before.Add(e)
		if err != nil {
			return change{}, err
		}
		out.Count, out.Duplicate = after.Count(e.Kind), added == 0
		if out.Duplicate {
			return change{}, nil
		}
		return change{memory: after}, nil
	})
	return out, err
}

// Jot writes to one of the notepad's sections. A priority note replaces the one
// before it, and a working note sends the expired ones to the history.
func (s *Store) Jot(ctx context.Context, kind entry.Kind, text string) (out Outcome, err error) {
	e := &entry.Entry{Kind: kind, Text: notepad.Clean(text)}
	if err := checkJotting(e); err != nil {
		return out, err
	}
	out.Event, err = s.update(ctx, func() (change, error) {
		pad, _, err := s.Notepad()
		if err != nil {
			return change{}, err
		}
		c := change{pad: pad}
		if kind == entry.Working {
			now := time.Now()
			e.Time = eventlog.FormatTime(now)
			c.action, c.removed = actionPrune, pad.Prune(cutoff(now, WorkingDays))
		}
		out.Duplicate = pad.Repeats(e)
		if !out.Duplicate && kind == entry.Priority {
			c.action, c.removed = actionReplace, pad.Clear(kind)
		}
		if !out.Duplicate && e.Text != "" {
			pad.Append(e)
		}
		if out.Archived = len(c.removed); out.Duplicate && out.Archived == 0 {
			return change{}, nil
		}
		return c, nil
	})
	return out, err
}

func checkJotting(e *entry.Entry) error {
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
	out.Event, err = s.update(ctx, func() (change, error) {
		pad, _, err := s.Notepad()
		if err != nil {
			return change{}, err
		}
		removed := pad.Prune(cutoff(time.Now(), days))
		out.Count, _, _ = pad.Stamps()
		if out.Archived = len(removed); out.Archived == 0 {
			return change{}, nil
		}
		return change{action: actionPrune, removed: removed, pad: pad}, nil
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
	event, err = s.update(ctx, func() (change, error) {
		c, err := s.without(id)
		if len(c.removed) == 0 {
			if err == nil {
				err = fault.New(fault.NotFound, "no entry has the id %.80q; an edit changes an entry's id, so search for it again", id)
			}
			return change{}, err
		}
		forgotten = c.removed[0]
		return c, nil
	})
	return forgotten, event, err
}

// without returns the change that removes an id. The error is that of a file
// which could not be searched for it.
func (s *Store) without(id string) (change, error) {
	match := func(e *entry.Entry) bool { return e.HasID(id) }
	memory, _, memoryErr := s.Memory()
	if memoryErr == nil {
		if after, removed := memory.Remove(match); len(removed) > 0 {
			return change{action: actionForget, removed: removed, memory: after}, nil
		}
	}
	pad, _, padErr := s.Notepad()
	if padErr == nil {
		if removed := pad.Remove(match); len(removed) > 0 {
			return change{action: actionForget, removed: removed, pad: pad}, nil
		}
	}
	return change{}, errors.Join(memoryErr, padErr)
}
