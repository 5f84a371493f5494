// Package search ranks entries against a query. It keeps no index: one pass over
// the text is quick enough, and leaves nothing to go stale or to hold a secret.
package search

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"omx/mcp-memory/internal/entry"
	"omx/shared/page"
	"omx/shared/terms"
)

const excerptSize = 500

// What a score is multiplied by.
const (
	coverageBonus = 1.0 // added to 1 for having all terms: that beats repeating one of them
	phraseBonus   = 1.5 // for having several terms just as they were typed
)

// Hit is an entry that matches.
type Hit struct {
	Index   int // in the entries that were searched
	Excerpt string
}

// candidate is an entry with some match.
type candidate struct {
	index  int
	length int
	counts []float64 // for each term of the query
	phrase bool      // it has the query as it was typed
	score  float64
}

// Rank returns the best limit hits, and how many entries match at all. Of two that
// score the same, the newer comes first.
func Rank(entries []*entry.Entry, text string, limit int) (hits []Hit, total int) {
	q := newQuery(text)
	candidates, averageLength := q.scan(entries)
	weights := make([]float64, len(q.terms))
	for term := range weights {
		matching := 0
		for i := range candidates {
			if candidates[i].counts[term] > 0 {
				matching++
			}
		}
		weights[term] = terms.IDF(matching, len(entries))
	}
	order := func(a, b *candidate) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Or(strings.Compare(entries[b.index].Time, entries[a.index].Time), a.index-b.index)
	}
	var best []*candidate
	for i := range slices.Backward(candidates) {
		c := &candidates[i]
		c.rate(weights, averageLength)
		if len(best) < limit || order(c, best[limit-1]) < 0 {
			place, _ := slices.BinarySearchFunc(best, c, order)
			best = slices.Insert(best, place, c)
			best = best[:min(len(best), limit)]
		}
	}
	for _, c := range best {
		hits = append(hits, Hit{c.index, q.excerpt(entries[c.index].Text, weights)})
	}
	return hits, len(candidates)
}

func (q *query) scan(entries []*entry.Entry) (candidates []candidate, averageLength float64) {
	candidates = make([]candidate, 0, len(entries))
	var text []byte
	var counts, spare []float64
	for i, e := range entries {
		folded := fold(e.Text)
		text = append(text[:0], folded...)
		for _, more := range [...]string{e.Label, e.Context} {
			text = append(append(text, '\n'), fold(more)...)
		}
		if counts == nil {
			if len(spare) < len(q.terms) {
				spare = make([]float64, 256*len(q.terms))
			}
			counts, spare = spare[:len(q.terms)], spare[len(q.terms):]
		}
		phrase := strings.Contains(folded, q.phrase)
		found := phrase && len(q.terms) == 0
		q.match(text, func(term, _ int, weight float64) {
			counts[term] += weight
			found = true
		})
		if found {
			candidates = append(candidates, candidate{index: i, length: len(text), counts: counts, phrase: phrase})
			counts = nil
		}
		averageLength += float64(len(text)) / float64(len(entries))
	}
	return candidates, averageLength
}

// rate sets the score: BM25, raised for having more of the terms, and for having
// them as they were typed.
func (c *candidate) rate(weights []float64, averageLength float64) {
	matched := 0.0
	for term, count := range c.counts {
		if count > 0 {
			c.score += terms.BM25(weights[term], count, float64(c.length), averageLength)
			matched += min(count, 1)
		}
	}
	c.score *= 1 + coverageBonus*matched/float64(max(len(c.counts), 1))
	if c.phrase && len(c.counts) > 1 {
		c.score *= phraseBonus
	}
}

// excerpt returns a short text whole, and of a long one the part around its rarest term.
func (q *query) excerpt(text string, weights []float64) string {
	if len(text) <= excerptSize {
		return text
	}
	text = norm.NFC.String(text)
	folded := fold(text)
	center, strongest := max(strings.Index(folded, q.phrase), 0), 0.0
	if center == 0 {
		q.match([]byte(folded), func(term, offset int, weight float64) {
			if weight*weights[term] > strongest {
				center, strongest = offset, weight*weights[term]
			}
		})
	}
	// Folding keeps the number of characters, but not that of bytes.
	characters := []rune(text)
	center = len(string(characters[:utf8.RuneCountInString(folded[:center])]))
	start := len(page.Clip(text, max(min(center-excerptSize/3, len(text)-excerptSize), 0)))
	excerpt := page.Clip(text[start:], excerptSize)
	if start+len(excerpt) < len(text) {
		excerpt += "…"
	}
	if start > 0 {
		excerpt = "…" + excerpt
	}
	return excerpt
}
