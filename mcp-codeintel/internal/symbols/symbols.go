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
	if list.Backend == "" || (!list.Exact && file.Language() == "python") {
		return List{Definitions: outline.File(file.TypedName(), file.Text), Backend: Patterns}, true
	}
	if list.Exact && list.Backend == GoParser {
		return list, true
	}
	// A grammar can misread a declaration without an error, so patterns give a second opinion.
	matched := outline.File(file.TypedName(), file.Text)
	list.Exact = list.Exact && !lacksTopLevel(file, list, matched)
	if !list.Exact {
		list.Definitions = withMissed(list.Definitions, matched)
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

// lacksTopLevel reports whether patterns found a type or a function, on a line that is
// not indented, of which the parser knows nothing.
func lacksTopLevel(file *source.File, list List, matched []outline.Definition) bool {
	names := make(map[string]bool, len(list.Definitions))
	for _, d := range list.Definitions {
		names[d.Name] = true
	}
	return slices.ContainsFunc(matched, func(d outline.Definition) bool {
		start, _ := file.LineSpan(d.Line - 1)
		isTopLevel := d.Container == "" && file.SkipBlanks(start) == start
		return isTopLevel && !names[d.Name] && (d.Kind == outline.Function || d.Kind == outline.Class || d.Kind == outline.Interface)
	})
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

// Around returns the innermost definition that holds offset, other than the one whose
// name is there, among those that keep chooses.
func (l List) Around(file *source.File, offset int, keep func(outline.Definition) bool) (around outline.Definition, found bool) {
	line := file.LineOf(offset) + 1
	for _, d := range l.Definitions {
		if d.Offset+len(d.Name) <= offset && line <= d.EndLine && keep(d) {
			around, found = d, true
		}
	}
	return around, found
}

// IsFunction reports whether d is a function or a method.
func IsFunction(d outline.Definition) bool {
	return d.Kind == outline.Function || d.Kind == outline.Method
}

// IsBlock reports whether d is anything but a variable or a field.
func IsBlock(d outline.Definition) bool {
	return d.Kind != outline.Variable && d.Kind != outline.Property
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
