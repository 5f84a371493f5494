package modes

import (
	"slices"

	"omx/shared/eventlog"
	"omx/shared/jsondoc"
)

const historyFile = "events/state.jsonl"

// The types of event in the history.
const (
	eventStart  = "start"
	eventPhase  = "phase"
	eventEnd    = "end"
	eventUpdate = "update" // any other write that replaced or removed a value
	eventClear  = "clear"
)

// Change is the data of an event.
type Change struct {
	Mode     string          `json:"mode"`
	Session  string          `json:"session_id,omitempty"`
	Phase    string          `json:"phase,omitempty"`
	Replaced *jsondoc.Object `json:"replaced,omitempty"` // the values that a write changed, as they were
	State    *jsondoc.Object `json:"state,omitzero"`     // what a clear removed
	// The same, if it was not JSON: as text, where a purge can find a secret, or else in base64.
	Text     string `json:"text,omitempty"`
	Unparsed []byte `json:"unparsed,omitempty"`
}

// Event is an entry of the history.
type Event struct {
	Seq  int64  `json:"seq"`
	Time string `json:"time"`
	Type string `json:"type"`
	Change
}

// History returns the events of one mode or, if that is empty, of all, newest
// first. It covers every session unless the store was opened for a named one.
func (s *Store) History(mode string) ([]Event, error) {
	if s.data == nil {
		return nil, nil
	}
	var events []Event
	_, err := eventlog.Open(s.data, historyFile).Verify(func(record eventlog.Record) error {
		event := Event{Seq: record.Seq, Time: eventlog.FormatTime(record.Time), Type: record.Type}
		if err := record.Decode(&event.Change); err != nil {
			return err
		}
		if (mode == "" || event.Mode == mode) && (!s.named || event.Session == s.session) {
			events = append(events, event)
		}
		return nil
	})
	slices.Reverse(events)
	return events, err
}

// eventsOf returns the event for a write, or none if it only added fields.
func (s *Store) eventsOf(mode string, before, after *jsondoc.Object) []eventlog.Event {
	change := Change{Mode: mode, Session: s.session, Phase: after.Text("current_phase"), Replaced: replaced(before, after)}
	var kind string
	switch wasActive, active := before.IsTrue("active"), after.IsTrue("active"); {
	case active && !wasActive:
		kind = eventStart
	case wasActive && !active:
		kind = eventEnd
	case change.Phase != before.Text("current_phase"):
		kind = eventPhase
	case change.Replaced.Len() > 0:
		kind = eventUpdate
	default:
		return nil
	}
	return []eventlog.Event{{Type: kind, Data: change}}
}

// replaced returns the values of before that after has changed or lacks.
func replaced(before, after *jsondoc.Object) *jsondoc.Object {
	lost := new(jsondoc.Object)
	for name, old := range before.All() {
		switch now := after.Get(name); {
		case jsondoc.Equal(old, now):
		case old.Kind() == '{' && now.Kind() == '{':
			if inner := replaced(jsondoc.AsObject(old), jsondoc.AsObject(now)); inner.Len() > 0 {
				lost.Set(name, inner.Value())
			}
		default:
			lost.Set(name, old)
		}
	}
	return lost
}
