package search

import (
	"strings"

	"omx/shared/terms"
)

// How well a word stands for a term.
const (
	sameStem  = 1.0
	related   = 0.8 // "parser" for "parsing"
	shortened = 0.5 // "config" for "configuration", or the reverse
)

// match is the term that a word stands for. The zero value is no match.
type match struct {
	term     int
	strength float64
}

// matcher finds a query's terms in text. It is not safe for concurrent use.
type matcher struct {
	terms []term
	// openings has the first two bytes of every word that might match, so that
	// most words are dismissed without being stemmed or looked up.
	openings [1 << 16]bool
	known    map[string]match
	short    map[string]int // abbreviation to term
}

func newMatcher(q query) *matcher {
	m := &matcher{terms: q.terms, known: map[string]match{}, short: map[string]int{}}
	for i, t := range q.terms {
		spellings := []string{t.word, t.stem, strings.ToUpper(t.word)}
		for _, short := range abbreviations(t.stem) {
			m.short[short] = i
			spellings = append(spellings, short)
		}
		for _, spelling := range spellings {
			m.openings[opening([]byte(spelling))] = true
		}
	}
	return m
}

// opening is a word's first two bytes, with the case of ASCII letters folded.
func opening(word []byte) uint16 {
	if len(word) == 1 {
		return uint16(word[0] | 0x20)
	}
	return uint16(word[0]|0x20)<<8 | uint16(word[1]|0x20)
}

// scan calls found for each matching word, and returns how many words there are in all.
func (m *matcher) scan(text []byte, found func(offset int, hit match)) (words int) {
	for start, end := range terms.Words(text) {
		words++
		if word := text[start:end]; m.openings[opening(word)] {
			if hit := m.lookUp(word); hit.strength > 0 {
				found(start, hit)
			}
		}
	}
	return words
}

func (m *matcher) lookUp(word []byte) match {
	const longestWord = 64 // beyond it lies encoded data, which would only fill the cache
	hit, known := m.known[string(word)]
	if !known && len(word) <= longestWord {
		hit = m.compare(strings.ToLower(string(word)))
		m.known[string(word)] = hit
	}
	return hit
}

func (m *matcher) compare(word string) match {
	stem := terms.Stem(word)
	var best match
	if i, ok := m.short[stem]; ok {
		best = match{i, shortened}
	}
	for i, t := range m.terms {
		switch {
		case stem == t.stem:
			return match{i, sameStem}
		case root(stem) == root(t.stem):
			best = match{i, related}
		case best.strength == 0 && (opens(t.word, stem) || opens(word, t.stem)):
			best = match{i, shortened}
		}
	}
	return best
}

// root cuts the endings that a stem keeps: those of a doer ("logger", "extractor"),
// and the British "-ise".
func root(stem string) string {
	for _, ending := range [...]string{"er", "or", "is"} {
		if cut, ok := strings.CutSuffix(stem, ending); ok && len(cut) >= 4 {
			stem = cut
		}
	}
	if n := len(stem); n >= 4 && (stem[n-1] == 'e' || stem[n-1] == stem[n-2]) {
		return stem[:n-1]
	}
	return stem
}

// opens reports whether word begins with a stem that is too long to be chance.
func opens(word, stem string) bool { return len(stem) >= 4 && strings.HasPrefix(word, stem) }

// name compares the query with an identifier or a file name. It returns the
// strength of each term in it, and the share of the name that the query covers.
func (m *matcher) name(name string) (strengths []float64, covered float64) {
	var f field
	for start, end := range terms.Words([]byte(name)) {
		f.length++
		word := name[start:end]
		hit := m.lookUp([]byte(word))
		share := 0.0
		if hit.strength > 0 {
			f.add(hit, len(m.terms))
			share = (1 + hit.strength) / 2
		}
		if hit.strength < related {
			share = max(share, m.addRunTogether(&f, word))
		}
		covered += share
	}
	for i := range f.counts {
		f.counts[i] = min(f.counts[i], sameStem)
	}
	return f.counts, covered / max(f.length, 1)
}

// addRunTogether finds the terms inside a word like "routergroup", and returns
// the share of the word that they make up.
func (m *matcher) addRunTogether(f *field, word string) (share float64) {
	for i, t := range m.terms {
		if len(t.stem) >= 4 && len(word) >= len(t.stem)+2 && strings.Contains(strings.ToLower(word), t.stem) {
			f.add(match{i, related - at(f.counts, i)}, len(m.terms))
			share += float64(len(t.stem)+1) / float64(len(word))
		}
	}
	return min(1, share)
}

// abbreviations returns what programmers write for a stem, beyond its first four letters.
func abbreviations(stem string) []string {
	const table = `applic:app argument:arg asynchron:async buffer:buf callback:cb
		column:col command:cmd config:cfg configur:cfg context:ctx databas:db
		delet:del depend:dep destin:dst directori:dir document:doc environ:env error:err
		extens:ext folder:dir format:fmt function:fn generat:gen librari:lib
		manag:mgr memori:mem messag:msg modul:mod number:num object:obj oper:op option:opt packag:pkg pointer:ptr
		refer:ref request:req respons:res sequenc:seq sourc:src statement:stmt string:str synchron:sync system:sys
		templat:tmpl temporari:tmp transact:tx valu:val variabl:var websocket:ws`
	var short []string
	for entry := range strings.FieldsSeq(table) {
		if abbreviation, ok := strings.CutPrefix(entry, stem+":"); ok {
			short = append(short, abbreviation)
		}
	}
	return short
}
