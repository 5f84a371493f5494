package jsondoc

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"omx/shared/fault"
	"omx/shared/safefile"
	"omx/shared/textfile"
)

// Load reads an object from a file. One that cannot be parsed is an error that
// names the path, the line and the cause; it is never taken for an empty one.
func Load(dir *safefile.Dir, name string, limit int64) (*Object, error) {
	data, err := dir.Read(name, limit)
	if err != nil {
		return nil, err
	}
	object, err := Parse(data)
	if err != nil {
		return nil, dir.Unparsable(name, err)
	}
	return object, nil
}

// Parse reads an object from the bytes of a file.
func Parse(data []byte) (*Object, error) {
	text := textfile.Decode(data)
	object := &Object{file: text}
	return object, object.decode(text)
}

// UnmarshalFile is Unmarshal for the bytes of a file, with errors like those of Parse.
func UnmarshalFile(data []byte, value any) error {
	return unmarshalText(textfile.Decode(data), value, verbatim())
}

func unmarshalText(text []byte, value any, options ...json.Options) error {
	err := json.Unmarshal(text, value, options...)
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return atLine(text, wrong.ByteOffset, fmt.Errorf("the value at %q has the wrong type or form", wrong.JSONPointer))
	}
	return atLine(text, 0, err)
}

// Format returns the object as the bytes of a file. If it came from one, all that
// has not changed is as it was there. The next Format starts from this one.
func (o *Object) Format() ([]byte, error) {
	value, err := Read(string(o.Value()))
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "the result cannot be stored: %w", errors.Unwrap(err))
	}
	file, err := Read(cmp.Or(string(o.file), "{}"))
	if err != nil {
		return nil, err
	}
	o.file = []byte(file.Set(value))
	return o.file, nil
}

// decode adds the members in text, which the Object then shares.
func (o *Object) decode(text []byte) error {
	root, err := read(string(text), 1)
	if err != nil {
		return err
	}
	if root.Kind() != '{' {
		return atLine(text, int64(root.span().start), errors.New("it is not a JSON object"))
	}
	for member := range root.Children() {
		o.Set(member.Name(), slices.Clip(text[member.span().start:member.span().end]))
	}
	return nil
}

// atLine words an error for a person. One that has no place of its own is at offset.
func atLine(text []byte, offset int64, err error) error {
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset = syntax.ByteOffset
	}
	offset = min(offset, int64(len(text)))
	switch {
	case errors.Is(err, io.EOF):
		err = errors.New("it is empty, where a JSON object should be")
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the JSON is cut short")
	case bytes.HasPrefix(text[offset:], []byte("<<<<<<<")):
		err = errors.New("it has a merge conflict marker")
	}
	return fmt.Errorf("line %d: %w", 1+bytes.Count(text[:offset], []byte("\n")), withoutPointer(err))
}

// withoutPointer keeps the cause of a syntax error, and drops its byte offset.
func withoutPointer(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case !ok:
		return err
	case errors.Is(err, jsontext.ErrDuplicateName):
		return fmt.Errorf("the key %q occurs twice", syntax.JSONPointer.LastToken())
	default:
		return syntax.Err
	}
}
