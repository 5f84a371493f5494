package mcpserver

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"omx/shared/fault"
	"omx/shared/jsondoc"
)

// schema is the plain part of JSON Schema: one type, no unions, no references.
type schema struct {
	Type        string          `json:"type"`
	Description string          `json:"description,omitempty"`
	Enum        []string        `json:"enum,omitempty"`
	Items       *schema         `json:"items,omitzero"`
	Properties  *jsondoc.Object `json:"properties,omitzero"`
	Required    []string        `json:"required,omitempty"`
}

type param struct {
	name     string
	required bool
	plain    bool // though optional, it may be given without its flag
	unlisted bool
	short    string
	schema
}

// params returns the tool's parameters in the order of their declaration.
func (t *Tool) params() []param {
	workDir := param{name: WorkDirParam, unlisted: t.NoProject, schema: schema{Type: "string"}}
	return append(paramsOf(t.input), workDir)
}

func paramsOf(input reflect.Type) []param {
	var params []param
	for _, field := range reflect.VisibleFields(input) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		p := param{name, field.Tag.Get("required") != "", field.Tag.Get("plain") != "", field.Tag.Get("unlisted") != "", field.Tag.Get("short"), schemaOf(field.Type)}
		p.Description = field.Tag.Get("desc")
		if enum := field.Tag.Get("enum"); enum != "" && p.Items != nil {
			p.Items.Enum = strings.Split(enum, ",")
		} else if enum != "" {
			p.Enum = strings.Split(enum, ",")
		}
		params = append(params, p)
	}
	return params
}

func schemaOf(t reflect.Type) schema {
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem())
	case reflect.Bool:
		return schema{Type: "boolean"}
	case reflect.Int, reflect.Int64:
		return schema{Type: "integer"}
	case reflect.Float64:
		return schema{Type: "number"}
	case reflect.Slice:
		return schema{Type: "array", Items: new(schemaOf(t.Elem()))}
	case reflect.Struct:
		return objectSchema(paramsOf(t))
	default:
		return schema{Type: "string"}
	}
}

func objectSchema(params []param) schema {
	object := schema{Type: "object"}
	if len(params) > 0 {
		object.Properties = new(jsondoc.Object)
	}
	for _, p := range params {
		if p.unlisted {
			continue
		}
		encoded, _ := jsondoc.Marshal(p.schema) // a schema always encodes
		object.Properties.Set(p.name, encoded)
		if p.required {
			object.Required = append(object.Required, p.name)
		}
	}
	return object
}

// decode checks the arguments against the declaration, and fills input. A null
// counts as left out. An unknown name is refused, because a misspelt
// "session_id" or "dryRun" would otherwise quietly do something else.
func (t *Tool) decode(arguments *jsondoc.Object, input any) error {
	params := t.params()
	declared := new(jsondoc.Object)
	for _, p := range params {
		value := arguments.Get(p.name)
		switch {
		case value == nil || value.Kind() == 'n':
			if p.required {
				return fault.New(fault.InvalidInput, "%s is required", p.name)
			}
			continue
		case p.Type == "string" && value.Kind() != '"', p.Type == "object" && value.Kind() != '{':
			return wrongType(p)
		case p.Enum != nil && !slices.Contains(p.Enum, arguments.Text(p.name)):
			return fault.New(fault.InvalidInput, "%s must be one of: %s", p.name, strings.Join(p.Enum, ", "))
		}
		declared.Set(p.name, value)
	}
	for name := range arguments.All() {
		if !t.OpenInput && findParam(params, name) == nil {
			return fault.New(fault.InvalidInput, "there is no parameter %.80q; the parameters are: %s", name, paramNames(params))
		}
	}
	err := jsondoc.Unmarshal(declared.Value(), input)
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
		path := strings.TrimPrefix(string(mismatch.JSONPointer), "/")
		return wrongType(param{name: path, schema: schemaOf(mismatch.GoType)})
	}
	if err != nil {
		return fault.New(fault.InvalidInput, "reading the arguments: %w", err)
	}
	return nil
}

func wrongType(p param) error {
	return fault.New(fault.InvalidInput, "%s must be of type %s", p.name, p.Type)
}

func findParam(params []param, name string) *param {
	if i := slices.IndexFunc(params, func(p param) bool { return p.name == name }); i >= 0 {
		return &params[i]
	}
	return nil
}

func paramNames(params []param) string {
	names := make([]string, len(params))
	for i, p := range params {
		names[i] = p.name
	}
	return strings.Join(names, ", ")
}
