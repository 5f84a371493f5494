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

// occurrence is a word of a file that stands for a term.
type occurrence struct {
	match
	offset int
	symbol int // the symbol that the word is the first match in, or -1
	quote  int // the quote that the word ends, or -1
}

// matcher finds a query's terms in text. It is not safe for concurrent use.
type matcher struct {
	terms []term
	// openings has the first bytes of every word that might match, so that
	// most words are dismissed without being stemmed or looked up.
	openings [1 << 15]bool
	known    map[string]match
	stems    map[string]int   // to the term
	roots    map[string]int   // to the term
	short    map[string]int   // abbreviation to term
	longer   map[string][]int // the first letters of a long stem, to its terms
	symbols  map[string]int
	quotes   map[[3]int]int

	// By term. They spare most words the look-up in symbols and quotes.
	inSymbol []bool
	inQuote  [][maxTerms]bool // the terms that end a quote after it
}

func newMatcher(q query) *matcher {
	m := &matcher{
		terms: q.terms, known: map[string]match{}, stems: map[string]int{}, roots: map[string]int{}, short: map[string]int{},
		longer: map[string][]int{}, symbols: map[string]int{}, quotes: map[[3]int]int{},
		inSymbol: make([]bool, len(q.terms)), inQuote: make([][maxTerms]bool, len(q.terms)),
	}
	for i, t := range q.terms {
		m.stems[t.stem], m.roots[root(t.stem)] = i, i
		if len(t.word) >= shortestPrefix {
			m.longer[t.word[:shortestPrefix]] = append(m.longer[t.word[:shortestPrefix]], i)
		}
		spellings := []string{t.word, t.stem, strings.ToUpper(t.word)}
		for _, short := range abbreviations(t.stem) {
			m.short[short] = i
			spellings = append(spellings, short)
		}
		for _, spelling := range spellings {
			m.admit(spelling)
		}
	}
	for i, s := range q.symbols {
		m.symbols[s.name] = i
		for start, end := range terms.Words([]byte(s.name)) {
			if hit := m.lookUp([]byte(s.name[start:end])); hit.strength > 0 {
				m.inSymbol[hit.term] = true
			}
		}
	}
	for i, quote := range q.quotes {
		m.quotes[quote.terms] = i
		m.inQuote[quote.terms[1]][quote.terms[2]] = true
	}
	return m
}

// admit lets the words that start like spelling through. An ending can change
// the third letter of a short one, as in "try" and "tries".
func (m *matcher) admit(spelling string) {
	m.openings[opening([]byte(spelling))] = true
	if len(spelling) == 2 || len(spelling) == 3 {
		for third := range byte(32) {
			m.openings[opening([]byte{spelling[0], spelling[1], third})] = true
		}
	}
}

// opening packs the low five bits of a word's first three bytes, which folds the case of ASCII letters.
func opening(word []byte) (bits uint16) {
	if len(word) >= 3 {
		return uint16(word[0]&31) | uint16(word[1]&31)<<5 | uint16(word[2]&31)<<10
	}
	for i, b := range word {
		bits |= uint16(b&31) << (5 * i)
	}
	return bits
}

// scan calls found for each matching word, and returns how many words there are in all.
func (m *matcher) scan(text []byte, found func(occurrence)) (words int) {
	const quoteGap = 12 // bytes between the words of a quote, for a stop word or a placeholder
	var recent [3]int
	run, previousEnd, identifierEnd := 0, 0, 0
	for start, end := range terms.Words(text) {
		words++
		if !m.openings[opening(text[start:end])] {
			continue
		}
		o := occurrence{match: m.lookUp(text[start:end]), offset: start, symbol: -1, quote: -1}
		if o.strength == 0 {
			continue
		}
		if m.inSymbol[o.term] && start >= identifierEnd {
			from, to := identifierAt(text, start)
			identifierEnd = to
			if i, isSymbol := m.symbols[string(text[from:to])]; isSymbol {
				o.symbol = i
			}
		}
		if o.strength == sameStem {
			if start-previousEnd > quoteGap {
				run = 0
			}
			recent, run, previousEnd = [3]int{recent[1], recent[2], o.term}, run+1, end
			if run >= len(recent) && m.inQuote[recent[1]][o.term] {
				if i, isQuote := m.quotes[recent]; isQuote {
					o.quote = i
				}
			}
		}
		found(o)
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
	if i, ok := m.stems[stem]; ok {
		return match{i, sameStem}
	}
	if i, ok := m.roots[root(stem)]; ok {
		return match{i, related}
	}
	if i, ok := m.short[stem]; ok {
		return match{i, shortened}
	}
	for _, i := range m.longer[word[:min(len(word), shortestPrefix)]] {
		if opens(m.terms[i].word, stem) || opens(word, m.terms[i].stem) {
			return match{i, shortened}
		}
	}
	return match{}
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

// shortestPrefix is the length from which a shared beginning is more than chance.
const shortestPrefix = 4

// opens reports whether word begins with a stem that is long enough.
func opens(word, stem string) bool {
	return len(stem) >= shortestPrefix && strings.HasPrefix(word, stem)
}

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
	word = strings.ToLower(word)
	for i, t := range m.terms {
		if len(t.stem) >= shortestPrefix && len(word) >= len(t.stem)+2 && strings.Contains(word, t.stem) {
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
