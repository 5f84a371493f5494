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
	actionReplace = "replace"
	actionPrune   = "prune"
	actionForget  = "forget"
)

// Event is a change that took entries out of the files, or a purge.
type Event struct {
	Seq     int64
	Time    time.Time
	Action  string
	Entries []*entry.Entry
	Erased  bool // by a later purge
}

// removal is the data of an event.
type removal struct {
	Entries []archived `json:"entries"`
}

// archived is an entry in the history. One from the project memory has its JSON
// value, and one from the notepad its text.
type archived struct {
	Kind  entry.Kind     `json:"kind"`
	Name  string         `json:"name,omitempty"` // a fact's key, or a passage's heading
	Value jsontext.Value `json:"value,omitzero"`
	Time  string         `json:"time,omitempty"`
	Text  string         `json:"text,omitempty"`
}

func (s *Store) history() *eventlog.Log { return eventlog.Open(s.data, historyName) }

// History returns all events, newest first.
func (s *Store) History() ([]Event, error) {
	if s.data == nil {
		return nil, nil
	}
	var events []Event
	_, err := s.history().Verify(func(record eventlog.Record) error {
		entries, err := entriesOf(record.Data)
		if err != nil {
			return fault.New(fault.Damaged, "%s: record %d: %w", s.data.Path(historyName), record.Seq, err)
		}
		events = append(events, Event{record.Seq, record.Time, record.Type, entries, record.Data == nil})
		return nil
	})
	slices.Reverse(events)
	return events, err
}

// Archived returns the entries of the history that are not among current, each once.
func (s *Store) Archived(current []*entry.Entry) ([]*entry.Entry, error) {
	events, err := s.History()
	if len(events) == 0 {
		return nil, err
	}
	seen := make(map[entry.Identity]bool, len(current))
	for _, e := range current {
		seen[e.Identity()] = true
	}
	var entries []*entry.Entry
	for _, event := range events {
		for _, e := range event.Entries {
			if !seen[e.Identity()] {
				seen[e.Identity()] = true
				entries = append(entries, e)
			}
		}
	}
	return entries, err
}

func archive(tx *eventlog.Tx, action string, entries []*entry.Entry) (int64, error) {
	if err := tx.Dir.MkdirPrivate(historyFolder); err != nil {
		return 0, err
	}
	records, err := tx.Append(eventlog.Event{Type: action, Data: removalOf(entries)})
	if err != nil {
		return 0, err
	}
	return records[0].Seq, nil
}

func removalOf(entries []*entry.Entry) removal {
	data := removal{make([]archived, len(entries))}
	for i, e := range entries {
		switch {
		case e.Kind.InNotepad():
			data.Entries[i] = archived{Kind: e.Kind, Name: e.Label, Time: e.Time, Text: e.Text}
		case e.Kind == entry.Fact:
			data.Entries[i] = archived{Kind: e.Kind, Name: e.Label, Value: jsontext.Value(e.JSON)}
		default:
			data.Entries[i] = archived{Kind: e.Kind, Value: jsontext.Value(e.JSON)}
		}
	}
	return data
}

func entriesOf(data jsontext.Value) ([]*entry.Entry, error) {
	if data == nil {
		return nil, nil
	}
	var stored removal
	if err := jsondoc.Unmarshal(data, &stored); err != nil {
		return nil, err
	}
	entries := make([]*entry.Entry, len(stored.Entries))
	for i, a := range stored.Entries {
		e := entry.Entry{Kind: a.Kind, Label: a.Name, Time: a.Time, Text: a.Text}
		var err error
		if a.Kind == "" {
			err = fmt.Errorf("entry %d has no kind", i+1)
		} else if !a.Kind.InNotepad() {
			e, err = memoryfile.EntryOf(a.Kind, a.Name, string(a.Value))
		}
		if err != nil {
			return nil, err
		}
		entries[i] = &e
	}
	return entries, nil
}
