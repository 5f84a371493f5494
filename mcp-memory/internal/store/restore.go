package store

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"omx/mcp-memory/internal/entry"
	"omx/mcp-memory/internal/notepad"
	"omx/shared/eventlog"
	"omx/shared/fault"
)

// Restore brings back one entry by its id, or all of an event by its number. Count
// is how many were not there already. A fact or priority note that has to make way
// goes to the history in turn.
func (s *Store) Restore(ctx context.Context, what string) (out Outcome, err error) {
	out.Event, err = s.update(ctx, func() (change, error) {
		entries, err := s.lookUp(strings.TrimSpace(what))
		if err != nil {
			return change{}, err
		}
		// An event is about one file, so its first entry speaks for all.
		restore := s.restoreToMemory
		if entries[0].Kind.InNotepad() {
			restore = s.restoreToNotepad
		}
		c, count, err := restore(entries)
		if out.Count, out.Archived = count, len(c.removed); err != nil || count == 0 {
			return change{}, err
		}
		c.action = actionReplace
		return c, nil
	})
	return out, err
}

// lookUp returns at least one entry of the history.
func (s *Store) lookUp(what string) ([]*entry.Entry, error) {
	events, err := s.History()
	for _, event := range events {
		if strconv.FormatInt(event.Seq, 10) == what && len(event.Entries) > 0 {
			return event.Entries, nil
		}
		if i := slices.IndexFunc(event.Entries, func(e *entry.Entry) bool { return e.HasID(what) }); i >= 0 {
			return event.Entries[i : i+1], nil
		}
	}
	if err != nil {
		return nil, err
	}
	return nil, fault.New(fault.NotFound, "the history has nothing to restore under %.80q; give an id or event number that it lists", what)
}

func (s *Store) restoreToMemory(entries []*entry.Entry) (change, int, error) {
	before, _, err := s.Memory()
	if err != nil {
		return change{}, 0, err
	}
	after, count, err := before.Add(entries...)
	if err != nil {
		return change{}, 0, err
	}
	return change{removed: before.Missing(after), memory: after}, count, nil
}

func (s *Store) restoreToNotepad(entries []*entry.Entry) (c change, count int, err error) {
	if c.pad, _, err = s.Notepad(); err != nil {
		return c, 0, err
	}
	present, texts := make(map[entry.Identity]bool), make(map[string]bool)
	for _, e := range c.pad.Entries() {
		present[e.Identity()], texts[e.Text] = true, true
	}
	now := time.Now()
	for _, e := range entries {
		if present[e.Identity()] {
			continue
		}
		present[e.Identity()] = true
		if at, ok := entry.ParseTime(e.Time); ok && !at.After(cutoff(now, WorkingDays)) {
			// With its old stamp in front, the next write would prune it again.
			text := notepad.Clean("[" + e.Time + "] " + e.Text)
			if texts[text] {
				continue
			}
			e = &entry.Entry{Kind: e.Kind, Time: eventlog.FormatTime(now), Text: text}
		}
		if e.Kind == entry.Priority && count == 0 {
			c.removed = c.pad.Clear(e.Kind)
		}
		c.pad.Append(e)
		count++
	}
	return c, count, nil
}
