// Package wire spells commands and events as upstream does: one flat JSON object,
// with the name under the key "command" or "event".
package wire

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"omx/runtimecore/engine"
	"omx/runtimecore/store"
	"omx/shared/fault"
	"omx/shared/jsondoc"
)

// MaxCommand is the size of the longest command, in bytes.
const MaxCommand = 1 << 20

// ParseCommand reads a command. One that is not about the lease itself may also
// carry "owner" and "lease_id", and is then engine.Fenced.
func ParseCommand(text []byte) (engine.Command, error) {
	if len(text) > MaxCommand {
		return nil, fault.New(fault.TooLarge, "the command is longer than the limit of %d bytes", MaxCommand)
	}
	object, err := jsondoc.Parse(text)
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "invalid JSON: %w", err)
	}
	name := object.Text("command")
	zero, found := named(engine.Commands(), name)
	if !found {
		return nil, fault.New(fault.InvalidInput, `"command" must be one of %s, not %.80q`, strings.Join(Names(engine.Commands()), ", "), name)
	}
	object.Delete("command")

	fence := engine.Fence{Owner: object.Text("owner"), LeaseID: object.Text("lease_id")}
	fenced := !isAboutLease(zero) && (object.Get("owner") != nil || object.Get("lease_id") != nil)
	if fenced {
		object.Delete("owner")
		object.Delete("lease_id")
	}
	command, err := fill(zero, object.Value(), json.RejectUnknownMembers(true))
	if err != nil || !fenced {
		return command, err
	}
	return engine.Fenced{Fence: fence, Command: command}, nil
}

func isAboutLease(command engine.Command) bool {
	switch command.(type) {
	case engine.AcquireAuthority, engine.RenewAuthority, engine.ReleaseAuthority:
		return true
	}
	return false
}

// ParseEvent reads one of upstream's events. It also returns the command that
// gives that event.
func ParseEvent(text jsontext.Value) (store.Event, engine.Command, error) {
	name := jsondoc.AsObject(text).Text("event")
	events := engine.Events()
	for i, command := range engine.Commands() {
		if store.TypeName(events[i]) == name {
			command, err := fill(command, text)
			return reflect.ValueOf(command).Convert(reflect.TypeOf(events[i])).Interface(), command, err
		}
	}
	return nil, nil, fmt.Errorf("the event %.80q is unknown", name)
}

// named finds a command by its name in PascalCase, kebab-case or snake_case.
func named(commands []engine.Command, name string) (engine.Command, bool) {
	name = strings.NewReplacer("-", "", "_", "").Replace(strings.TrimSpace(name))
	for _, command := range commands {
		if strings.EqualFold(store.TypeName(command), name) {
			return command, true
		}
	}
	return nil, false
}

// fill returns a command of the same type as zero, with the fields in text.
func fill(zero engine.Command, text jsontext.Value, options ...json.Options) (engine.Command, error) {
	target := reflect.New(reflect.TypeOf(zero))
	err := json.Unmarshal(text, target.Interface(), options...)
	if err == nil {
		return target.Elem().Interface().(engine.Command), nil
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		problem := "has the wrong type"
		if errors.Is(err, json.ErrUnknownName) {
			problem = "is unknown"
		}
		err = fmt.Errorf("the field %.80q %s", strings.TrimPrefix(string(semantic.JSONPointer), "/"), problem)
	}
	return zero, fault.New(fault.InvalidInput, "%w; %s has the fields %v", err, store.TypeName(zero), Fields(zero))
}

// Fields returns the JSON names of a command's fields.
func Fields(command engine.Command) []string {
	var names []string
	for field := range reflect.TypeOf(command).Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names = append(names, name)
	}
	return names
}

// Names returns the names of commands or events in kebab-case.
func Names[T any](values []T) []string {
	names := make([]string, len(values))
	for i, value := range values {
		var name strings.Builder
		for j, letter := range store.TypeName(value) {
			if j > 0 && unicode.IsUpper(letter) {
				name.WriteByte('-')
			}
			name.WriteRune(unicode.ToLower(letter))
		}
		names[i] = name.String()
	}
	return names
}

// Event is an event on the wire. Seq and Time are set only in a listing of the log.
type Event struct {
	Seq    int64          `json:"seq,omitzero"`
	Time   string         `json:"time,omitzero"`
	Name   string         `json:"event"`
	Fields jsontext.Value `json:",embed"`
}

// NewEvent returns event as it goes on the wire under a name.
func NewEvent(name string, event store.Event) (Event, error) {
	fields, err := jsondoc.Marshal(event)
	return Event{Name: name, Fields: fields}, err
}
