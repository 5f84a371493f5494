package search

import (
	"slices"
	"strings"
	"unicode"

	"omx/shared/terms"
)

// How many distinct terms and symbols of a question count.
const (
	maxTerms   = 64
	maxSymbols = 8
)

// query is a question, taken apart.
type query struct {
	terms   []term
	symbols []symbol
	bare    bool // the question is one name and nothing else
}

type term struct {
	word   string // in lower case, as first written
	stem   string
	weight float64
}

// symbol is a word of the question that looks like a name in code.
type symbol struct {
	name      string
	container string // what stood before the last ".", "::" or "#"
	certain   bool   // no English word is spelled so
}

func parseQuery(question string) query {
	var q query
	stems := terms.Query(question)
	for start, end := range terms.Words([]byte(question)) {
		word := strings.ToLower(question[start:end])
		stem := terms.Stem(word)
		if len(q.terms) < maxTerms && !q.has(stem) && slices.Contains(stems, stem) {
			q.terms = append(q.terms, term{word: word, stem: stem, weight: weightOf(stem)})
		}
	}
	tokens := strings.FieldsFunc(question, func(r rune) bool { return !isNameRune(r) && !strings.ContainsRune(".:#`", r) })
	telling := slices.DeleteFunc(slices.Clone(tokens), func(token string) bool {
		token = strings.Trim(token, ".:#")
		return len(tokens) > 1 && (terms.IsStopWord(token) || weightOf(terms.Stem(token)) < 1)
	})
	q.bare = len(telling) == 1
	for _, token := range telling {
		if s, ok := symbolIn(token, q.bare); ok && len(q.symbols) < maxSymbols && !slices.Contains(q.symbols, s) {
			q.symbols = append(q.symbols, s)
		}
	}
	return q
}

func (q query) has(stems ...string) bool {
	return slices.ContainsFunc(q.terms, func(t term) bool { return slices.Contains(stems, t.stem) })
}

func symbolIn(token string, alone bool) (symbol, bool) {
	parts := strings.FieldsFunc(token, func(r rune) bool { return !isNameRune(r) })
	if len(parts) == 0 {
		return symbol{}, false
	}
	s := symbol{name: parts[len(parts)-1]}
	if len(parts) > 1 {
		s.container = parts[len(parts)-2]
	}
	capitalInside := strings.IndexFunc(s.name[1:], unicode.IsUpper) >= 0
	acronym := capitalInside && s.name == strings.ToUpper(s.name)
	s.certain = alone || len(parts) > 1 || token[0] == '`' || strings.Contains(s.name, "_") || (capitalInside && !acronym)
	return s, s.certain || (!acronym && s.name != strings.ToLower(s.name))
}

func isNameRune(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

// weightOf discounts the words with which people ask about any code at all.
func weightOf(stem string) float64 {
	switch stem {
	case "code", "declar", "defin", terms.Stem("definition"), "explain", "find", "function", "happen", "implement", "live", "locat",
		"logic", "look", "mechan", "show", "support", "tell", "use", "usag", "work":
		return 0.3
	}
	return 1
}
