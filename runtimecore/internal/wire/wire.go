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
	transition, found := named(name)
	if !found {
		return nil, fault.New(fault.InvalidInput, `"command" must be one of %s, not %.80q`, strings.Join(CommandNames(), ", "), name)
	}
	object.Delete("command")

	fence := engine.Fence{Owner: object.Text("owner"), LeaseID: object.Text("lease_id")}
	fenced := !isAboutLease(transition.Command) && (object.Get("owner") != nil || object.Get("lease_id") != nil)
	if fenced {
		object.Delete("owner")
		object.Delete("lease_id")
	}
	command, err := fill(transition, object.Value(), json.RejectUnknownMembers(true))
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
	for _, transition := range engine.Transitions() {
		if transition.EventName == name {
			command, err := fill(transition, text)
			return reflect.ValueOf(command).Convert(reflect.TypeOf(transition.Event)).Interface(), command, err
		}
	}
	return nil, nil, fmt.Errorf("the event %.80q is unknown", name)
}

// named finds a command by its name in PascalCase, kebab-case or snake_case.
func named(name string) (engine.Transition, bool) {
	name = strings.NewReplacer("-", "", "_", "").Replace(strings.TrimSpace(name))
	for _, transition := range engine.Transitions() {
		if strings.EqualFold(transition.CommandName, name) {
			return transition, true
		}
	}
	return engine.Transition{}, false
}

// fill returns a transition's command, with the fields in text.
func fill(transition engine.Transition, text jsontext.Value, options ...json.Options) (engine.Command, error) {
	zero := transition.Command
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
	return zero, fault.New(fault.InvalidInput, "%w; %s has the fields %v", err, transition.CommandName, Fields(zero))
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

// CommandNames returns the names of the commands in kebab-case.
func CommandNames() (names []string) {
	for _, transition := range engine.Transitions() {
		names = append(names, kebab(transition.CommandName))
	}
	return names
}

// EventNames returns the names of the events in kebab-case.
func EventNames() (names []string) {
	for _, transition := range engine.Transitions() {
		names = append(names, kebab(transition.EventName))
	}
	return append(names, kebab(engine.ImportEventName))
}

func kebab(pascalCase string) string {
	var name strings.Builder
	for i, letter := range pascalCase {
		if i > 0 && unicode.IsUpper(letter) {
			name.WriteByte('-')
		}
		name.WriteRune(unicode.ToLower(letter))
	}
	return name.String()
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
