package search

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"omx/shared/terms"
)

// How much a word of an entry counts for a word of the query.
const (
	sameWord  = 1.0 // "tests" for "testing"
	wordStart = 0.5 // "authentication" for "auth"
	wordPart  = 0.3 // "mysql" for "sql", and "config" for "configuration"
)

type query struct {
	phrase string
	terms  []term
	known  map[string][]relation // for each word that was met
}

type term struct {
	stem string
	word string // as typed, in lower case
}

// relation is what one word of an entry has to do with one term.
type relation struct {
	term   int
	weight float64
	opens  bool // the term may go on in the next words, as "github" does in "GitHub"
}

func newQuery(text string) *query {
	q := &query{phrase: norm.NFC.String(strings.TrimSpace(text)), known: make(map[string][]relation)}
	wanted := terms.Query(q.phrase)
	for start, end := range terms.Words([]byte(q.phrase)) {
		word := q.phrase[start:end]
		if i := slices.Index(wanted, terms.Stem(word)); i >= 0 {
			q.terms = append(q.terms, term{wanted[i], strings.ToLower(word)})
			wanted = slices.Delete(wanted, i, i+1)
		}
	}
	return q
}

// match calls found for each word of text that counts for a term.
func (q *query) match(text []byte, found func(term, offset int, weight float64)) {
	for start, end := range terms.Words(text) {
		relations, ok := q.known[string(text[start:end])]
		if !ok {
			word := string(text[start:end])
			relations = q.relate(word)
			q.known[word] = relations
		}
		for _, r := range relations {
			whole := q.terms[r.term].word
			if r.opens && bytes.EqualFold(text[start:min(start+len(whole), len(text))], []byte(whole)) {
				found(r.term, start, sameWord)
			} else if r.weight > 0 {
				found(r.term, start, r.weight)
			}
		}
	}
}

func (q *query) relate(word string) []relation {
	var relations []relation
	word = strings.ToLower(word)
	for i, t := range q.terms {
		r := relation{term: i}
		// Three bytes are three Latin letters, or one Korean or Chinese character.
		telling := len(t.word) >= 3
		switch {
		case word == t.word, word[0] == t.word[0] && terms.Stem(word) == t.stem:
			r.weight = sameWord
		case telling && strings.HasPrefix(word, t.word):
			r.weight = wordStart
		case telling && strings.Contains(word, t.word), sharesRoot(word, t.word):
			r.weight = wordPart
		}
		r.opens = r.weight < sameWord && strings.HasPrefix(t.word, word)
		if r.weight > 0 || r.opens {
			relations = append(relations, r)
		}
	}
	return relations
}

// sharesRoot reports whether a word starts like the wanted one. That is the only
// stemming there is for languages other than English: "тесты" and "тестов".
func sharesRoot(word, wanted string) bool {
	if strings.HasPrefix(wanted, word) {
		// A Korean word of one syllable takes its particle into the pair: "키" and "키를".
		return len(word) >= 5 || len(word) >= 3 && word[0] >= utf8.RuneSelf
	}
	_, last := utf8.DecodeLastRuneInString(word)
	root := word[:len(word)-last]
	return last > 1 && strings.HasPrefix(wanted, root) && utf8.RuneCountInString(root) >= 4
}
