// Package symbols lists what a file defines, with the best reader that this
// build has for its language.
package symbols

import (
	"cmp"
	"slices"

	"omx/mcp-codeintel/internal/source"
	"omx/shared/outline"
)

// The readers, as replies name them.
const (
	GoParser   = "go/parser"
	TreeSitter = "tree-sitter"
	Patterns   = "patterns"
)

// List is the definitions of one file, in order.
type List struct {
	Definitions []outline.Definition
	Backend     string
	Exact       bool // a parser read the whole file without an error
}

// Of returns the definitions of a file whose language package outline knows.
func Of(file *source.File) List {
	list, _ := OfMatching(file, func([]byte) bool { return true })
	return list
}

// OfMatching is Of, but gives up early if mayMatch refuses a text that holds the
// names of all the definitions.
func OfMatching(file *source.File, mayMatch func(text []byte) bool) (list List, ok bool) {
	if !mayMatch(file.Text) {
		return List{}, false
	}
	switch BackendFor(file.Language()) {
	case GoParser:
		skeleton := skeletonOf(file)
		if !mayMatch(skeleton.text) {
			return List{}, false
		}
		list = parseGo(file, skeleton)
	case TreeSitter:
		list = parseTree(file)
	}
	// An error throws Python's grammar off the indentation for the rest of the file.
	if list.Backend == "" || !list.Exact && file.Language() == "python" {
		return List{Definitions: outline.File(file.Path, file.Text), Backend: Patterns}, true
	}
	if !list.Exact {
		list.Definitions = withMissed(list.Definitions, outline.File(file.Path, file.Text))
	}
	return list, true
}

// BackendFor names the reader of a language.
func BackendFor(language string) string {
	switch {
	case language == "go":
		return GoParser
	case hasGrammar(language):
		return TreeSitter
	default:
		return Patterns
	}
}

// withMissed adds what a parser lost while it recovered from an error.
func withMissed(parsed, matched []outline.Definition) []outline.Definition {
	seen := make(map[int]bool, len(parsed))
	for _, d := range parsed {
		seen[d.Line] = true
	}
	for _, d := range matched {
		if !seen[d.Line] && d.Kind != outline.Variable && d.Kind != outline.Property {
			parsed = append(parsed, d)
		}
	}
	slices.SortStableFunc(parsed, func(a, b outline.Definition) int { return cmp.Compare(a.Offset, b.Offset) })
	return parsed
}

// At returns the definition whose name holds offset.
func (l List) At(offset int) (outline.Definition, bool) {
	for _, d := range l.Definitions {
		if d.Offset <= offset && offset < d.Offset+len(d.Name) {
			return d, true
		}
	}
	return outline.Definition{}, false
}

// Flaw is a place that a parser could not read.
type Flaw struct {
	Offset  int
	Message string
	Certain bool // a grammar may merely be older than the language
}

// Flaws checks the syntax of a file. The backend is empty if no parser reads it.
func Flaws(file *source.File) (flaws []Flaw, backend string) {
	switch BackendFor(file.Language()) {
	case GoParser:
		return goFlaws(file), GoParser
	case TreeSitter:
		if flaws, ok := treeFlaws(file); ok {
			return flaws, TreeSitter
		}
	}
	return nil, ""
}
