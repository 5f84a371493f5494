package search

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode"

	"omx/shared/outline"
	"omx/shared/terms"
)

// maxSymbols is how many symbols of a question count: as many as a symbolSet holds.
const maxSymbols = 64

// symbol is a word of the question that may be a name in the code.
type symbol struct {
	name       string
	containers []string // what stood before it and a ".", "::" or "#"
	certain    bool     // it is written as code, not as an English word
	stress     float64
}

// symbolSet holds indexes of query.symbols.
type symbolSet uint64

func (set symbolSet) has(i int) bool { return set&(1<<i) != 0 }

func (q *query) findSymbols(lines []questionLine) {
	index := map[string]int{}
	for _, line := range lines {
		tokens := tokensOf(line.text)
		q.bare = q.bare || (!q.isReport && line.part == title && len(tokens) == 1)
		for _, token := range tokens {
			for _, found := range q.symbolsIn(token, line.part) {
				if _, known := index[found.name]; !known {
					index[found.name] = len(q.symbols)
					q.symbols = append(q.symbols, symbol{name: found.name})
				}
				s := &q.symbols[index[found.name]]
				s.certain = s.certain || found.certain
				s.stress += stressOf(line.part)
				if len(found.containers) > 0 && !slices.Contains(s.containers, found.containers[0]) {
					s.containers = append(s.containers, found.containers[0])
				}
			}
		}
	}
	slices.SortStableFunc(q.symbols, func(a, b symbol) int { return cmp.Compare(b.stress, a.stress) })
	q.symbols = q.symbols[:min(len(q.symbols), maxSymbols)]
}

// tokensOf returns the names in a line, with the punctuation that marks them as code.
func tokensOf(text string) []string {
	text = strings.ReplaceAll(text, "(", "( ")
	tokens := strings.FieldsFunc(text, func(r rune) bool { return !isNameRune(r) && !strings.ContainsRune(".:#`(", r) })
	alone := len(tokens) == 1
	return slices.DeleteFunc(tokens, func(token string) bool {
		word := strings.Trim(token, ".:#")
		return !strings.ContainsFunc(word, isNameRune) || (!alone && (terms.IsStopWord(word) || isVague(terms.Stem(word))))
	})
}

// symbolsIn returns the last name of a token such as "cart.Total(", and for a report the others too.
func (q *query) symbolsIn(token string, in part) (found []symbol) {
	names := strings.FieldsFunc(token, func(r rune) bool { return !isNameRune(r) })
	marked := q.bare || len(names) > 1 || strings.ContainsAny(token, "`(")
	for i, name := range names {
		s := symbol{name: name, containers: names[max(0, i-1):i]}
		capitalInside := strings.IndexFunc(name[1:], unicode.IsUpper) >= 0
		acronym := capitalInside && name == strings.ToUpper(name)
		s.certain = marked || strings.Contains(name, "_") || (capitalInside && !acronym)
		capitalized := !acronym && name != strings.ToLower(name)
		switch {
		case !q.isReport && i < len(names)-1:
		case q.isReport && (len(name) < 2 || unicode.IsDigit(rune(name[0]))):
		case s.certain, capitalized, q.isReport && in == title:
			found = append(found, s)
		}
	}
	return found
}

func isNameRune(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

// identifierAt returns the bounds of the identifier around an offset.
func identifierAt(content []byte, at int) (start, end int) {
	start, end = at, at
	for start > 0 && outline.IsWordByte(content[start-1]) {
		start--
	}
	for end < len(content) && outline.IsWordByte(content[end]) {
		end++
	}
	return start, end
}

// identifiers yields each identifier of code, with its offset.
func identifiers(code []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for at := 0; at < len(code); at++ {
			if !outline.IsWordByte(code[at]) {
				continue
			}
			start, end := identifierAt(code, at)
			if !yield(start, code[start:end]) {
				return
			}
			at = end
		}
	}
}

// occurrences yields the offsets at which name stands as a whole identifier.
func occurrences(content []byte, name string) iter.Seq[int] {
	return func(yield func(int) bool) {
		wanted := []byte(name)
		for end := 0; name != ""; {
			i := bytes.Index(content[end:], wanted)
			if i < 0 {
				return
			}
			start := end + i
			end = start + len(name)
			joinedBefore := start > 0 && outline.IsWordByte(content[start-1])
			joinedAfter := end < len(content) && outline.IsWordByte(content[end])
			if !joinedBefore && !joinedAfter && !yield(start) {
				return
			}
		}
	}
}

func mentions(text []byte, name string) bool {
	for range occurrences(text, name) {
		return true
	}
	return false
}

// lineDefines reports whether the line around content[start:end], read alone, defines that name.
func lineDefines(file string, content []byte, start, end int) bool {
	const longestHead = 200
	before, after := content[max(0, start-longestHead):start], content[end:min(len(content), end+longestHead)]
	before = before[bytes.LastIndexByte(before, '\n')+1:]
	after, _, _ = bytes.Cut(after, []byte("\n"))
	// Most lines plainly use the name, and are not worth an outline.
	lead := bytes.TrimSpace(before)
	switch {
	case len(lead) == 0 && len(before) > 0:
		return bytes.HasPrefix(after, []byte("(")) && bytes.HasSuffix(bytes.TrimSpace(after), []byte("{")) // a method without a keyword
	case len(lead) > 0 && (bytes.ContainsAny(lead, `="/#`) || bytes.ContainsAny(lead[len(lead)-1:], "(,[{")):
		return false
	case bytes.HasSuffix(lead, []byte(".")) && before[0] <= ' ' && !bytes.HasPrefix(lead, []byte("def")):
		return false
	}
	line := content[start-len(before) : end+len(after)]
	return slices.ContainsFunc(outline.File(file, line), func(d outline.Definition) bool { return d.Name == string(content[start:end]) })
}
