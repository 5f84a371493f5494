// Package jsondoc edits users' JSON without disturbing what it does not touch: key
// order, the spelling of numbers and strings, and layout. A Node is a place in a text
// to read or edit. An Object is a set of members to change and then store.
package jsondoc

import (
	"bytes"
	"fmt"
	"iter"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is the deepest nesting that is accepted.
const MaxDepth = 100

// Object is a JSON object whose members keep their order. The zero value is empty.
type Object struct {
	members []member
	index   map[string]int
	file    []byte // the text that it came from, if any
}

type member struct {
	name  string
	value jsontext.Value // nil once deleted
}

// verbatim accepts lone surrogates, which JavaScript writes when it cuts a
// string, and passes every string on as it was spelled.
var verbatim = sync.OnceValue(func() jsontext.Options {
	return json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true))
})

// Marshal encodes a value as compact JSON, with map keys in a fixed order.
func Marshal(value any) ([]byte, error) {
	return json.Marshal(value, verbatim(), json.Deterministic(true))
}

// Print writes a value to stdout, on one line.
func Print(value any) error {
	text, err := Marshal(value)
	if err == nil {
		_, err = fmt.Printf("%s\n", text)
	}
	return err
}

// Unmarshal decodes what Marshal or an Object holds.
func Unmarshal(data []byte, value any) error {
	return json.Unmarshal(data, value, verbatim())
}

// Get returns a member's value, or nil if there is none.
func (o *Object) Get(name string) jsontext.Value {
	if i, ok := o.index[name]; ok {
		return o.members[i].value
	}
	return nil
}

// Text returns a member's value if it is a string, and otherwise "".
func (o *Object) Text(name string) string {
	text, _ := jsontext.AppendUnquote(nil, o.Get(name))
	return string(text)
}

// IsTrue reports whether a member is the boolean true.
func (o *Object) IsTrue(name string) bool { return o.Get(name).Kind() == 't' }

// Set replaces a member in place, or adds it at the end. The value is valid JSON.
func (o *Object) Set(name string, value jsontext.Value) {
	if i, ok := o.index[name]; ok {
		o.members[i].value = value
		return
	}
	if o.index == nil {
		o.index = make(map[string]int)
	}
	o.index[name] = len(o.members)
	o.members = append(o.members, member{name, value})
}

// SetText is Set for a string.
func (o *Object) SetText(name, text string) { o.Set(name, quote(nil, text)) }

// Delete removes a member if it is there.
func (o *Object) Delete(name string) {
	if i, ok := o.index[name]; ok {
		o.members[i].value = nil
		delete(o.index, name)
	}
}

// Len returns the number of members.
func (o *Object) Len() int { return len(o.index) }

// All yields the members in order.
func (o *Object) All() iter.Seq2[string, jsontext.Value] {
	return func(yield func(string, jsontext.Value) bool) {
		for _, m := range o.members {
			if m.value != nil && !yield(m.name, m.value) {
				return
			}
		}
	}
}

// Clone returns a copy that can be changed on its own.
func (o *Object) Clone() *Object {
	clone := &Object{file: o.file}
	for name, value := range o.All() {
		clone.Set(name, value)
	}
	return clone
}

// Merge applies patch as RFC 7386 says: objects merge at every depth, null
// removes a key, and anything else replaces it.
func (o *Object) Merge(patch *Object) {
	for name, value := range patch.All() {
		switch value.Kind() {
		case 'n':
			o.Delete(name)
		case '{':
			inner := AsObject(o.Get(name))
			inner.Merge(AsObject(value))
			o.Set(name, inner.Value())
		default:
			o.Set(name, value)
		}
	}
}

// AsObject returns the members of a value that is an object. Any other value has none.
func AsObject(value jsontext.Value) *Object {
	object := new(Object)
	if value.Kind() != '{' || object.decode(value) != nil {
		return new(Object)
	}
	return object
}

// Equal reports whether two values are spelled the same, white space aside.
func Equal(a, b jsontext.Value) bool {
	if bytes.Equal(a, b) {
		return true
	}
	compactA, errA := jsontext.AppendFormat(nil, a, verbatim())
	compactB, errB := jsontext.AppendFormat(nil, b, verbatim())
	return errA == nil && errB == nil && bytes.Equal(compactA, compactB)
}

// Value returns the object as JSON. Nested values keep their white space.
func (o *Object) Value() jsontext.Value {
	text := []byte{'{'}
	for name, value := range o.All() {
		if len(text) > 1 {
			text = append(text, ',')
		}
		text = append(append(quote(text, name), ':'), value...)
	}
	return append(text, '}')
}

// Compact returns the object as Marshal would, without checking its names again.
func (o *Object) Compact() jsontext.Value {
	text := o.Value()
	_ = text.Compact() // the values are valid
	return text
}

// MarshalJSON implements json.Marshaler.
func (o *Object) MarshalJSON() ([]byte, error) { return o.Value(), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (o *Object) UnmarshalJSON(data []byte) error { return o.decode(bytes.Clone(data)) }

func quote(dst []byte, text string) []byte {
	quoted, _ := jsontext.AppendQuote(dst, text) // bad UTF-8 becomes U+FFFD
	return quoted
}
