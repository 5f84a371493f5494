package index

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"omx/shared/files"
	"omx/shared/outline"
)

// Query is a name, perhaps with its container: Serve, Server.Serve or http::Server::Serve.
type Query struct {
	Name      string
	Container string // joined by dots

	lowerName, lowerContainer string
	whole                     bool
}

// ParseQuery reads a query that matches any part of a name, in any letter case.
func ParseQuery(text string) Query {
	plain := strings.NewReplacer("::", ".", "->", ".", `\`, ".", "(*", "", ").", ".", "()", "").Replace(strings.TrimSpace(text))
	q := Query{Name: plain}
	if i := strings.LastIndexAny(plain, ".#"); i > 0 && i < len(plain)-1 {
		q.Container, q.Name = plain[:i], plain[i+1:]
		if container, isPrivate := strings.CutSuffix(q.Container, "."); isPrivate { // A.#b
			q.Container, q.Name = container, plain[i:]
		}
	}
	q.lowerName, q.lowerContainer = strings.ToLower(q.Name), strings.ToLower(q.Container)
	return q
}

// Whole returns the query that matches only the very name.
func (q Query) Whole() Query {
	q.whole = true
	return q
}

// Names reports whether the query names a definition in the file at filePath.
// Folders and the file may stand for outer containers, as packages and modules do.
func (q Query) Names(filePath string, d outline.Definition) bool {
	if q.Container != "" && d.Name == q.Container+"."+q.Name { // a module named A.B
		return true
	}
	return d.Name == q.Name && (q.Container == "" || isWithin(q.Container, filePath, d.Container))
}

func isWithin(wanted, filePath, container string) bool {
	if !strings.HasSuffix(wanted, container[strings.LastIndexByte(container, '.')+1:]) {
		return false
	}
	module := strings.TrimSuffix(filePath, path.Ext(filePath))
	for _, outer := range []string{path.Dir(filePath), module} {
		if strings.HasSuffix("."+outline.Qualify(strings.ReplaceAll(outer, "/", "."), container), "."+wanted) {
			return true
		}
	}
	return false
}

// closeness ranks a name that contains the query. Lower is better.
func (q Query) closeness(name, lowerName string) int {
	switch {
	case name == q.Name:
		return 0
	case lowerName == q.lowerName:
		return 1
	case strings.HasPrefix(lowerName, q.lowerName):
		return 2
	case strings.Contains(name, q.Name):
		return 3
	default:
		return 4
	}
}

// mayOccurIn reports whether a file with this content can have a match.
func (q Query) mayOccurIn(content []byte) bool {
	if q.whole {
		return bytes.Contains(content, []byte(q.Name))
	}
	needle := []byte(q.lowerName)
	if utf8.RuneCount(needle) < len(needle) {
		return bytes.Contains(bytes.ToLower(content), needle)
	}
	// Jump between the occurrences of the needle's rarest letter, in each case.
	const rarestFirst = "qjzkwyvbgxhmpdufclsoiarnte"
	anchor := 0
	for _, letter := range []byte(rarestFirst) {
		if i := bytes.IndexByte(needle, letter); i >= 0 {
			anchor = i
			break
		}
	}
	for _, letter := range slices.Compact([]byte{needle[anchor], bytes.ToUpper(needle)[anchor]}) {
		for from := anchor; from < len(content); from++ {
			i := bytes.IndexByte(content[from:], letter)
			if i < 0 {
				break
			}
			from += i
			start := from - anchor
			if content[start]|0x20 == needle[0]|0x20 && bytes.EqualFold(content[start:min(start+len(needle), len(content))], needle) {
				return true
			}
		}
	}
	return false
}

// Standing ranks a file by its path from the root: 0 for source, 1 for tests and
// examples, 2 for samples, generated files and others' code.
func Standing(filePath string) int {
	switch files.RoleOf(filePath) {
	case files.Vendored, files.Fixture, files.Generated:
		return 2
	case files.Test, files.Example, files.Benchmark:
		return 1
	default:
		return 0
	}
}
