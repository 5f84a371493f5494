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

// Restore brings back one entry by its id, all of an event by its number or, if what is
// empty, all that have vanished. Count is how many were not there already. A fact or
// priority note that has to make way goes to the history in turn.
func (s *Store) Restore(ctx context.Context, what string) (out Outcome, err error) {
	entries, err := s.lookUp(strings.TrimSpace(what))
	if err != nil {
		return out, err
	}
	// The priority note of a worktree may be in a file of its own.
	groups := []func(*entry.Entry) bool{
		func(e *entry.Entry) bool { return !e.Kind.InNotepad() },
		func(e *entry.Entry) bool { return e.Kind == entry.Priority },
		func(e *entry.Entry) bool { return e.Kind.InNotepad() && e.Kind != entry.Priority },
	}
	for _, isInGroup := range groups {
		group := slices.DeleteFunc(slices.Clone(entries), func(e *entry.Entry) bool { return !isInGroup(e) })
		if len(group) == 0 {
			continue
		}
		if err := s.restoreGroup(ctx, group, &out); err != nil {
			return out, err
		}
	}
	return out, nil
}

// restoreGroup restores entries that belong in one file, and adds to out.
func (s *Store) restoreGroup(ctx context.Context, entries []*entry.Entry, out *Outcome) error {
	restore := s.restoreToMemory
	if entries[0].Kind.InNotepad() {
		restore = s.restoreToNotepad
	}
	var c change
	event, err := s.update(ctx, func(*index) (_ change, err error) {
		c, err = restore(entries)
		if err != nil || len(c.added) == 0 {
			return change{}, err
		}
		c.action = actionReplace
		return c, nil
	})
	out.Count, out.Archived, out.Event = out.Count+len(c.added), out.Archived+len(c.removed), max(out.Event, event)
	return err
}

// lookUp returns at least one entry of the history.
func (s *Store) lookUp(what string) ([]*entry.Entry, error) {
	if what == "" {
		if vanished := s.Vanished(); len(vanished) > 0 {
			return vanished, nil
		}
		return nil, fault.New(fault.NotFound, "no entry has vanished; to restore another, give an id or event number that the history lists")
	}
	events, err := s.History()
	for _, event := range append(events, Event{Entries: s.Vanished()}) {
		if event.Seq > 0 && strconv.FormatInt(event.Seq, 10) == what && len(event.Entries) > 0 {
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

func (s *Store) restoreToMemory(entries []*entry.Entry) (change, error) {
	before, _, err := s.Memory()
	if err != nil {
		return change{}, err
	}
	c := change{to: s.target(memoryName), added: entry.Without(entries, before.Entries())}
	after, err := before.Add(c.added...)
	if err != nil {
		return change{}, err
	}
	c.memory, c.removed = after.Text(), before.Missing(after)
	return c, nil
}

func (s *Store) restoreToNotepad(entries []*entry.Entry) (change, error) {
	c, err := s.padToEdit(entries[0].Kind)
	if err != nil {
		return c, err
	}
	present := c.pad.Entries()
	texts := make(map[string]bool)
	for _, e := range present {
		texts[e.Text] = true
	}
	for _, e := range entry.Without(entries, present) {
		if isExpired(e) {
			// With its old stamp in front, the next write would prune it again.
			e = &entry.Entry{Kind: e.Kind, Time: eventlog.FormatTime(time.Now()), Text: notepad.Clean("[" + e.Time + "] " + e.Text)}
			if texts[e.Text] {
				continue
			}
		}
		if e.Kind == entry.Priority && len(c.added) == 0 {
			c.removed = c.pad.Clear(e.Kind)
		}
		c.pad.Append(e)
		c.added = append(c.added, e)
	}
	return c, nil
}
