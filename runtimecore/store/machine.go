package store

import (
	"maps"
	"reflect"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omx/runtimecore/table"
	"omx/shared/eventlog"
	"omx/shared/fault"
	"omx/shared/jsondoc"
)

// Event is a struct value, not a pointer. It is stored as JSON.
type Event = any

// Events has a zero value of each type of event, under the name that the log stores.
// A name that was ever stored has to stay.
type Events map[string]Event

// With returns these events and more. It panics if a name is taken.
func (e Events) With(more Events) Events {
	all := maps.Clone(e)
	maps.Copy(all, more)
	if len(all) < len(e)+len(more) {
		panic("store: two events have one name")
	}
	return all
}

// NameOf returns the name under which an event is stored, or "" for an unknown type.
func (e Events) NameOf(event Event) string {
	for name, zero := range e {
		if reflect.TypeOf(zero) == reflect.TypeOf(event) {
			return name
		}
	}
	return ""
}

// Machine describes a state machine whose state S is a group of tables.
type Machine[S any] struct {
	// Version names the machine and the layout of its tables, as in "team/1".
	// Change it whenever Apply or a row type changes: caches are then rebuilt.
	Version string
	Events  Events
	// New declares the state's tables in set. All state must live in them.
	New func(set *table.Set) S
	// Apply changes the state by an event that happened at a time. It may depend
	// on nothing but its arguments, and cannot refuse: decide before you emit.
	Apply func(state S, event Event, at time.Time)
}

// Entry is an event as it stands in the log.
type Entry struct {
	eventlog.Position
	Time time.Time
	Type string
	// Event is of one of the Machine's types, or else a Loss or an
	// eventlog.Archived, which the store records by itself and does not apply.
	Event Event
}

// withOwn adds the events that the store records by itself.
func (e Events) withOwn() Events {
	return Events{eventlog.ArchiveType: eventlog.Archived{}, lossType: Loss{}}.With(e)
}

func (e Events) decode(name string, data jsontext.Value) (Event, error) {
	zero, known := e[name]
	if !known {
		return nil, fault.New(fault.Damaged, "the event %s is unknown: a newer version or another program wrote it", name)
	}
	event := reflect.New(reflect.TypeOf(zero))
	if err := jsondoc.Unmarshal(data, event.Interface()); err != nil {
		return nil, fault.New(fault.Damaged, "the %s event cannot be read: %w", name, err)
	}
	return event.Elem().Interface(), nil
}
