package store

import (
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-memory/internal/entry"
	"omx/mcp-memory/internal/memoryfile"
	"omx/shared/eventlog"
	"omx/shared/fault"
	"omx/shared/jsondoc"
)

// The types of event in the history, beside eventlog.PurgeType.
const (
	actionAdd     = "add"
	actionVanish  = "vanish"
	actionReplace = "replace"
	actionPrune   = "prune"
	actionForget  = "forget"
)

// Event is a change that put entries into the files or took some out, or a purge.
type Event struct {
	Seq     int64
	Time    time.Time
	Action  string
	Entries []*entry.Entry
	Erased  bool // by a later purge
}

// eventData is the data of every event but a purge.
type eventData struct {
	Entries entryList `json:"entries"`
}

// entryList is stored as a list of archived.
type entryList []*entry.Entry

// archived is an entry in the history. One from the project memory has its JSON
// value, and one from the notepad its text.
type archived struct {
	Kind  entry.Kind     `json:"kind"`
	Name  string         `json:"name,omitempty"` // a fact's key, or a passage's heading
	Value jsontext.Value `json:"value,omitzero"`
	Time  string         `json:"time,omitempty"`
	Text  string         `json:"text,omitempty"`
}

// History returns all events, newest first.
func (s *Store) History() ([]Event, error) {
	dir := s.private()
	if dir == nil {
		return nil, nil
	}
	var events []Event
	_, err := eventlog.Open(dir, historyName).Verify(func(record eventlog.Record) error {
		var data eventData
		if err := record.Decode(&data); err != nil {
			return fault.New(fault.Damaged, "%s: record %d: %w", dir.Path(historyName), record.Seq, err)
		}
		events = append(events, Event{record.Seq, record.Time, record.Type, data.Entries, record.Data == nil})
		return nil
	})
	slices.Reverse(events)
	return events, err
}

// Archived returns the entries of the history that are not among current, each once.
func (s *Store) Archived(current []*entry.Entry) ([]*entry.Entry, error) {
	events, err := s.History()
	entries := s.Vanished() // the history may not have them yet
	for _, event := range events {
		entries = append(entries, event.Entries...)
	}
	return entry.Without(entries, current), err
}

// recordChange returns the number of the event that has the removed entries, or 0.
func recordChange(tx *eventlog.Tx, c change) (int64, error) {
	records, err := appendEvents(tx, slices.Concat(eventOf(c.action, c.removed), eventOf(actionAdd, c.added)))
	if err != nil || len(c.removed) == 0 {
		return 0, err
	}
	return records[0].Seq, nil
}

// recordVanished adds what a review has found, since some of it may be older than the history.
func recordVanished(tx *eventlog.Tx, known *index) error {
	var events []eventlog.Event
	for _, entries := range known.noticed {
		events = append(events, eventOf(actionVanish, entries)...)
	}
	_, err := appendEvents(tx, events)
	return err
}

// eventOf returns one event, or none if there are no entries.
func eventOf(action string, entries []*entry.Entry) []eventlog.Event {
	if len(entries) == 0 {
		return nil
	}
	return []eventlog.Event{{Type: action, Data: eventData{entries}}}
}

func appendEvents(tx *eventlog.Tx, events []eventlog.Event) ([]eventlog.Record, error) {
	if len(events) == 0 {
		return nil, nil
	}
	if err := tx.Dir.MkdirPrivate(historyFolder); err != nil {
		return nil, err
	}
	return tx.Append(events...)
}

// MarshalJSON implements json.Marshaler.
func (l entryList) MarshalJSON() ([]byte, error) {
	stored := make([]archived, len(l))
	for i, e := range l {
		switch {
		case e.Kind.InNotepad():
			stored[i] = archived{Kind: e.Kind, Name: e.Label, Time: e.Time, Text: e.Text}
		case e.Kind == entry.Fact:
			stored[i] = archived{Kind: e.Kind, Name: e.Label, Value: jsontext.Value(e.JSON)}
		default:
			stored[i] = archived{Kind: e.Kind, Value: jsontext.Value(e.JSON)}
		}
	}
	return jsondoc.Marshal(stored)
}

// UnmarshalJSON implements json.Unmarshaler.
func (l *entryList) UnmarshalJSON(data []byte) error {
	var stored []archived
	if err := jsondoc.Unmarshal(data, &stored); err != nil {
		return err
	}
	for i, a := range stored {
		e := entry.Entry{Kind: a.Kind, Label: a.Name, Time: a.Time, Text: a.Text}
		var err error
		if a.Kind == "" {
			err = fmt.Errorf("entry %d has no kind", i+1)
		} else if !a.Kind.InNotepad() {
			e, err = memoryfile.EntryOf(a.Kind, a.Name, string(a.Value))
		}
		if err != nil {
			return err
		}
		*l = append(*l, &e)
	}
	return nil
}
