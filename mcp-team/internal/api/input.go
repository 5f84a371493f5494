package api

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"omx/shared/fault"
	"omx/shared/jsondoc"
)

// The inputs that several operations have. The tag required marks a field that must be
// given, and self one that a worker may leave out and must not set to another's name.
type (
	noInput   struct{}
	taskInput struct {
		TaskID string `json:"task_id" required:"true"`
	}
	workerInput struct {
		Worker string `json:"worker" required:"true"`
	}
	selfInput struct {
		Worker string `json:"worker" required:"true" self:"true"`
	}
)

type field struct {
	name           string
	required, self bool
}

func (op operation) fields() (fields []field) {
	for _, declared := range reflect.VisibleFields(op.input) {
		if name, _, _ := strings.Cut(declared.Tag.Get("json"), ","); name != "" {
			fields = append(fields, field{name, declared.Tag.Get("required") != "", declared.Tag.Get("self") != ""})
		}
	}
	return fields
}

func spell(fields []field) string {
	var names []string
	for _, f := range fields {
		if f.required {
			names = append(names, f.name)
		} else {
			names = append(names, "["+f.name+"]")
		}
	}
	return strings.Join(names, " ")
}

func (op operation) admitWorker(input *jsondoc.Object, worker string) error {
	if op.kind == Leads || op.kind == Controls {
		return fault.New(fault.NotAllowed, "only the leader may use %s; send it a message", op.name)
	}
	if input.Text("check") != "" {
		return fault.New(fault.NotAllowed, "only the leader may give a task a check")
	}
	for _, f := range op.fields() {
		switch named := input.Text(f.name); {
		case !f.self:
		case named == "":
			input.SetText(f.name, worker)
		case named != worker:
			return fault.New(fault.NotAllowed, "%s cannot act as %.80q; leave out %s", worker, named, f.name)
		}
	}
	return nil
}

// decode returns the input as a value of the operation's type. A misspelt field must not pass for a missing one.
func (op operation) decode(input *jsondoc.Object) (any, error) {
	fields := op.fields()
	for name := range input.All() {
		if name != "team_name" && !slices.ContainsFunc(fields, func(f field) bool { return f.name == name }) {
			return nil, fault.New(fault.InvalidInput, "%s has no input %.80q; it takes: %s", op.name, name, strings.TrimSpace("team_name "+spell(fields)))
		}
	}
	for _, f := range fields {
		if f.required && slices.Contains([]string{"", "null", `""`}, string(input.Get(f.name))) {
			return nil, fault.New(fault.InvalidInput, "%s needs %s", op.name, f.name)
		}
	}
	value := reflect.New(op.input)
	err := jsondoc.Unmarshal(input.Value(), value.Interface())
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
		name := strings.TrimPrefix(string(mismatch.JSONPointer), "/")
		return nil, fault.New(fault.InvalidInput, "%s has the wrong type: see the operation's inputs (ids are strings)", name)
	}
	return value.Elem().Interface(), err
}

func valueOr[T any](given *T, otherwise T) T {
	if given == nil {
		return otherwise
	}
	return *given
}
