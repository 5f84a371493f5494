//go:build unix

package lsp

import (
	"testing"

	"omx/shared/codex"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-codeintel/internal/source"
	"omx/shared/jsondoc"
)

// Whatever a server says, it gets valid answers, and the places that it names lie in the file.
func FuzzMessage(f *testing.F) {
	const span = `"range":{"start":{"line":1,"character":3},"end":{"line":-1,"character":99}}`
	for _, message := range []string{
		`{"uri":"file:///a%20b.go","diagnostics":[{` + span + `,"message":"m"}]}`, `[{"uri":"file:///a.go",` + span + `}]`,
		`{"items":[{"section":"python"},{}]}`, `{"token":1,"value":{"kind":"end"}}`, `["a",{"value":"b"}]`,
	} {
		f.Add([]byte(message))
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		heard := newListener(new(rustAnalyzer).observe, map[string]jsontext.Value{"python": []byte("{}")})
		for _, method := range []string{"textDocument/publishDiagnostics", "$/progress", "experimental/serverStatus", "workspace/configuration"} {
			heard.note(method, message)
			if answer := heard.answer(method, message); !jsontext.Value(answer).IsValid() {
				t.Errorf("the answer to %s is %s", method, answer)
			}
		}
		if _, err := jsondoc.Marshal(hoverText(message)); err != nil {
			t.Error(err)
		}
		locations, _ := locationsOf(message)
		for _, location := range locations {
			file := source.New(location.Path, []byte("a\r\n😀가\xff b\n"))
			if offset := file.Offset(location.Position); file.Offset(file.Position(offset)) != offset {
				t.Errorf("%+v is at %d, which has no position", location, offset)
			}
		}
		if path := "/a" + string(message); pathOf(codex.URIOf(path)) != path {
			t.Errorf("%q comes back as %q", path, pathOf(codex.URIOf(path)))
		}
	})
}
