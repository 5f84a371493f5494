package mcpserver

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"omx/shared/fault"
	"omx/shared/jsondoc"
)

// Printer is a result that has a plain-text form. A terminal gets that in place of
// JSON, and so does Codex if the tool is declared PlainForCodex.
type Printer interface {
	Print(w io.Writer) error
}

// Text is a result that is sent as it is, never as JSON.
type Text string

// Verdict is a result that can make its command exit with 1 after it is printed.
type Verdict interface {
	Failed() bool
}

// Hinter is an error that also has a command to suggest.
type Hinter interface {
	error
	Hint() string
}

// render returns the text of an MCP reply.
func render(result any, plain bool) ([]byte, error) {
	if text, ok := result.(Text); ok {
		return []byte(text), nil
	}
	if printer, ok := result.(Printer); ok && plain {
		var text bytes.Buffer
		err := printer.Print(&text)
		return bytes.ToValidUTF8(bytes.TrimSuffix(text.Bytes(), []byte("\n")), []byte("\uFFFD")), err
	}
	return encodeResult(result)
}

func encodeResult(result any) ([]byte, error) {
	text, err := jsondoc.Marshal(result)
	if err != nil {
		return nil, fmt.Errorf("encoding the result: %w", err)
	}
	return text, nil
}

func encodeError(err error) []byte {
	text, _ := jsondoc.Marshal(struct { // strings always encode
		Error string     `json:"error"`
		Code  fault.Code `json:"code"`
		Hint  string     `json:"hint,omitempty"`
	}{err.Error(), fault.CodeOf(err), hintOf(err)})
	return text
}

func hintOf(err error) string {
	if hinter, ok := errors.AsType[Hinter](err); ok {
		return hinter.Hint()
	}
	return ""
}
