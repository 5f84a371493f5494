package search

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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
	ascii  bool                  // the query has no other characters
}

type term struct {
	stem    string
	word    string // as typed, in lower case
	letters uint32
}

// relation is what one word of an entry has to do with one term.
type relation struct {
	term   int
	weight float64
	opens  bool // the term may go on in the next words, as "github" does in "GitHub"
}

func newQuery(text string) *query {
	q := &query{phrase: fold(strings.TrimSpace(text)), known: make(map[string][]relation)}
	q.ascii = utf8.RuneCountInString(q.phrase) == len(q.phrase)
	wanted := terms.Query(q.phrase)
	for start, end := range words([]byte(q.phrase)) {
		if word := q.phrase[start:end]; slices.Contains(wanted, terms.Stem(strings.TrimRight(word, "+#"))) {
			q.add(word)
		}
	}
	for run := range strings.FieldsFuncSeq(q.phrase, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.Nd) }) {
		for _, end := range terms.Words([]byte(run)) {
			if end < len(run) && utf8.RuneCountInString(run) == len(run) {
				q.add(run) // "MySQL" is also "mysql"
			}
		}
	}
	return q
}

func (q *query) add(word string) {
	word = strings.ToLower(word)
	stem := terms.Stem(word)
	if !slices.ContainsFunc(q.terms, func(t term) bool { return t.stem == stem }) {
		q.terms = append(q.terms, term{stem, word, lettersOf([]byte(word))})
	}
}

// match calls found for each word of text that counts for a term.
func (q *query) match(text []byte, found func(term, offset int, weight float64)) {
	for start, end := range words(text) {
		if !q.mayRelate(text[start:end]) {
			continue
		}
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

// mayRelate rules out most words cheaply. One that has to do with a term starts
// with the same letter, or has all its letters.
func (q *query) mayRelate(word []byte) bool {
	if !q.ascii && utf8.RuneCount(word) < len(word) {
		return true
	}
	letters := lettersOf(word)
	for i := range q.terms {
		t := &q.terms[i]
		startsAlike, hasItsLetters := word[0]%32 == t.word[0]%32, letters&t.letters == t.letters
		if startsAlike || hasItsLetters {
			return true
		}
	}
	return false
}

// lettersOf returns a word's letters as a set of bits, the same for either ASCII case.
func lettersOf(word []byte) (letters uint32) {
	for _, c := range word {
		letters |= 1 << (c % 32)
	}
	return letters
}

func (q *query) relate(word string) []relation {
	var relations []relation
	word = strings.ToLower(word)
	for i, t := range q.terms {
		r := relation{term: i}
		// Three bytes are three Latin letters, or one Korean or Chinese character.
		telling := len(t.word) >= 3
		switch {
		case word == t.word:
			r.weight = sameWord
		case word[0] == t.word[0] && terms.Stem(word) == t.stem:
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
		return len(word) >= 5 || (len(word) >= 3 && word[0] >= utf8.RuneSelf)
	}
	const shortestRoot, longestEnding = 4, 2
	if word[0] < utf8.RuneSelf || word[0] != wanted[0] {
		return false
	}
	a, b := []rune(word), []rune(wanted)
	root := max(max(len(a), len(b))-longestEnding, shortestRoot)
	return min(len(a), len(b)) >= root && slices.Equal(a[:root], b[:root])
}
