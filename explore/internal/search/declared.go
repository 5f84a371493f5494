package search

import (
	"bytes"
	"slices"
	"strings"

	"omx/shared/outline"
)

// reexport is the kind of a name that a module offers but takes from elsewhere.
// For a name from a dependency, that is all the definition a repository has.
const reexport outline.Kind = "re-export"

// beyondOutline finds where a file declares a symbol of the question in a way
// that an outline does not list.
func (s *searcher) beyondOutline(c *candidate, code []byte) (found []outline.Definition) {
	const longestStatement = 400
	file := c.path
	for i, symbol := range s.query.symbols {
		if s.query.isReport || !c.isCode || !c.mentions.has(i) {
			continue
		}
		for at := range occurrences(code, symbol.name) {
			if kind := declaredAs(file, code[max(0, at-longestStatement):at], code[at+len(symbol.name):]); kind != "" {
				line := 1 + bytes.Count(code[:at], []byte("\n"))
				found = append(found, outline.Definition{Name: symbol.name, Kind: kind, Line: line, EndLine: line})
				break
			}
		}
	}
	return found
}

// declaredAs reads the code around a name. The kind is empty for a mere use.
func declaredAs(file string, before, after []byte) outline.Kind {
	line := string(before[bytes.LastIndexByte(before, '\n')+1:])
	if outline.Language(file) == "" {
		return declaredByKeyword(line, after)
	}
	statement := before[bytes.LastIndexByte(before, ';')+1:]
	if bytes.Contains(statement, []byte("pub use ")) || strings.HasPrefix(line, "export {") ||
		(fileStem(file) == "__init__" && strings.HasPrefix(line, "from ")) {
		return reexport
	}
	return ""
}

// declaredByKeyword serves the languages that have no outline.
func declaredByKeyword(line string, after []byte) outline.Kind {
	line = " " + strings.ToLower(line)
	follows := func(keywords ...string) bool {
		return slices.ContainsFunc(keywords, func(keyword string) bool { return strings.HasSuffix(line, " "+keyword+" ") })
	}
	switch {
	case follows("class", "data", "enum", "interface", "message", "newtype", "struct", "table", "type"):
		return outline.Type
	case follows("defn", "fn", "function", "proc", "sub"), line == " " && bytes.HasPrefix(after, []byte(" ::")):
		return outline.Function
	case follows("const") && !bytes.HasPrefix(after, []byte(" = @import")):
		return outline.Variable
	}
	return ""
}
