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
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"omx/shared/fault"
	"omx/shared/safefile"
)

// layout is how a file was formatted, so that a rewrite makes a small diff.
type layout struct {
	indent       string
	crlf         bool
	finalNewline bool
}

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
	text, err := textOf(data)
	if err != nil {
		return nil, err
	}
	object := &Object{layout: layoutOf(text)}
	return object, object.decode(text)
}

// UnmarshalFile is Unmarshal for the bytes of a file, with errors like those of Parse.
func UnmarshalFile(data []byte, value any) error {
	text, err := textOf(data)
	if err != nil {
		return err
	}
	err = Unmarshal(text, value)
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return atLine(text, wrong.ByteOffset, fmt.Errorf("the value at %q has the wrong type or form", wrong.JSONPointer))
	}
	return atLine(text, 0, err)
}

func textOf(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// Format returns the object as the bytes of a file, laid out like the one that
// it came from.
func (o *Object) Format() ([]byte, error) {
	text, err := jsontext.AppendFormat(nil, o.Value(), verbatim(), jsontext.WithIndent(cmp.Or(o.layout.indent, "  ")))
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "the result cannot be stored: %w", withoutPointer(err))
	}
	if o.layout.finalNewline {
		text = append(text, '\n')
	}
	if o.layout.crlf {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	return text, nil
}

func layoutOf(text []byte) layout {
	first, rest, _ := bytes.Cut(bytes.TrimSpace(text), []byte("\n"))
	indent := rest[:len(rest)-len(bytes.TrimLeft(rest, " \t"))]
	return layout{
		indent:       string(indent[:min(len(indent), 8)]),
		crlf:         bytes.HasSuffix(first, []byte("\r")),
		finalNewline: bytes.HasSuffix(text, []byte("\n")),
	}
}

// decode adds the members in text, which the Object then shares.
func (o *Object) decode(text []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), verbatim())
	err := o.readMembers(decoder, text)
	return atLine(text, decoder.InputOffset(), err)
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

func (o *Object) readMembers(decoder *jsontext.Decoder, text []byte) error {
	open, err := decoder.ReadToken()
	if err != nil {
		return err
	}
	if open.Kind() != '{' {
		return errors.New("it is not a JSON object")
	}
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		if token.Kind() == '}' {
			break
		}
		name, start := token.String(), decoder.InputOffset()
		if err := skipValue(decoder); err != nil {
			return err
		}
		o.Set(name, slices.Clip(bytes.TrimLeft(text[start:decoder.InputOffset()], ": \t\r\n")))
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return cmp.Or(err, errors.New("more text follows the object"))
	}
	return nil
}

// skipValue reads past one member's value, and enforces MaxDepth.
func skipValue(decoder *jsontext.Decoder) error {
	for {
		if _, err := decoder.ReadToken(); err != nil {
			return err
		}
		if depth := decoder.StackDepth(); depth == 1 {
			return nil
		} else if depth > MaxDepth {
			return fmt.Errorf("it is nested more than %d deep", MaxDepth)
		}
	}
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
