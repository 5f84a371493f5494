package store

import (
	"fmt"
	"reflect"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omx/runtimecore/table"
	"omx/shared/eventlog"
	"omx/shared/fault"
	"omx/shared/jsondoc"
)

// Event is a struct value, not a pointer. It is stored as JSON under the name of
// its Go type, so that name is a part of the stored format.
type Event = any

// Machine describes a state machine whose state S is a group of tables.
type Machine[S any] struct {
	// Version names the machine and the layout of its tables, as in "team/1".
	// Change it whenever Apply or a row type changes: caches are then rebuilt.
	Version string
	// Events has a zero value of each type of event.
	Events []Event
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

// TypeName returns the name under which an event is stored.
func TypeName(event Event) string { return reflect.TypeOf(event).Name() }

// eventTypes maps stored names to Go types.
type eventTypes map[string]reflect.Type

func typesOf(events []Event) eventTypes {
	types := eventTypes{
		eventlog.ArchiveType: reflect.TypeFor[eventlog.Archived](),
		lossType:             reflect.TypeFor[Loss](),
	}
	for _, event := range events {
		name := TypeName(event)
		if name == "" || types[name] != nil {
			panic(fmt.Sprintf("store: the event type %T is unnamed, or its name is taken", event))
		}
		types[name] = reflect.TypeOf(event)
	}
	return types
}

func (t eventTypes) decode(name string, data jsontext.Value) (Event, error) {
	kind, known := t[name]
	if !known {
		return nil, fault.New(fault.Damaged, "the event %s is unknown: a newer version or another program wrote it", name)
	}
	event := reflect.New(kind)
	if err := jsondoc.Unmarshal(data, event.Interface()); err != nil {
		return nil, fault.New(fault.Damaged, "the %s event cannot be read: %w", name, err)
	}
	return event.Elem().Interface(), nil
}
