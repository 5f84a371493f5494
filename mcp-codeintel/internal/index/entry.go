package index

import (
	"strings"
	"time"
	"unique"

	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/symbols"
	"omx/shared/outline"
)

// entry is the symbols of one file, packed so that half a million stay small.
// It never changes once it is made.
type entry struct {
	stamp   source.Stamp
	settled bool // the stamp was taken long enough after the last write
	backend string
	exact   bool
	names   string // in lower case, each followed by a line feed
	text    string // what the records' spans point into
	records []record
}

type record struct {
	kind                             unique.Handle[outline.Kind]
	name, container, signature       span
	line, endLine, character, offset uint32
}

type span struct{ start, end uint32 }

// Symbol is a definition with its place.
type Symbol struct {
	outline.Definition
	Path      string // relative to the root, with slashes
	Character int
}

// newEntry packs the symbols of a file that was read after the moment readAfter.
func newEntry(file *source.File, list symbols.List, readAfter time.Time) *entry {
	stamp, _ := source.StampOf(file.Path)
	e := &entry{stamp: stamp, settled: stamp.SettledBy(readAfter), backend: list.Backend, exact: list.Exact}
	e.records = make([]record, len(list.Definitions))
	const usualName, usualSignature = 16, 64
	names, text := make([]byte, 0, usualName*len(e.records)), make([]byte, 0, usualSignature*len(e.records))
	put := func(s string) span {
		text = append(text, s...)
		return span{uint32(len(text) - len(s)), uint32(len(text))}
	}
	var previous record
	for i, d := range list.Definitions {
		r := record{
			kind: previous.kind, container: previous.container, signature: put(d.Signature),
			line: uint32(d.Line), endLine: uint32(d.EndLine), offset: uint32(d.Offset),
			character: uint32(file.Position(d.Offset).Character),
		}
		if at := strings.Index(d.Signature, d.Name); at >= 0 {
			r.name = span{r.signature.start + uint32(at), r.signature.start + uint32(at+len(d.Name))}
		} else {
			r.name = put(d.Name)
		}
		if i == 0 || d.Container != list.Definitions[i-1].Container {
			r.container = put(d.Container)
		}
		if i == 0 || d.Kind != list.Definitions[i-1].Kind {
			r.kind = unique.Make(d.Kind)
		}
		names = append(append(names, strings.ReplaceAll(d.Name, "\n", " ")...), '\n')
		e.records[i], previous = r, r
	}
	e.names, e.text = strings.ToLower(string(names)), string(text)
	return e
}

func (e *entry) at(s span) string { return e.text[s.start:s.end] }

func (e *entry) symbol(path string, i int) Symbol {
	r := e.records[i]
	return Symbol{Path: path, Character: int(r.character), Definition: outline.Definition{
		Name: e.at(r.name), Kind: r.kind.Value(), Container: e.at(r.container), Signature: e.at(r.signature),
		Line: int(r.line), EndLine: int(r.endLine), Offset: int(r.offset),
	}}
}
