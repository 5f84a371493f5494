package search

import (
	"context"
	"math"
	"slices"

	"omx/shared/files"
	"omx/shared/outline"
	"omx/shared/terms"
)

// field is one kind of text in a file, such as its comments, as BM25 sees it.
type field struct {
	counts []float64 // by term; nil if there is no match
	length float64
}

func (f *field) add(hit match, termCount int) {
	if f.counts == nil {
		f.counts = make([]float64, termCount)
	}
	f.counts[hit.term] += hit.strength
}

// survey is the first pass: it counts the terms, symbols and quotes in every text file.
func (s *searcher) survey(ctx context.Context) (all []*candidate, unread []string, err error) {
	tree := s.tree
	all = make([]*candidate, len(tree.Files))
	unread, err = tree.Read(ctx, MaxFileSize, func() files.Visitor {
		m := newMatcher(s.query)
		return func(index int, content []byte) { all[index] = s.count(m, tree.Files[index], content) }
	})
	return slices.DeleteFunc(all, func(c *candidate) bool { return c == nil }), unread, err
}

func (s *searcher) count(m *matcher, file string, content []byte) *candidate {
	c := &candidate{path: file, role: files.RoleOf(file), isCode: files.IsCode(file)}
	hasOutline := outline.Language(file) != ""
	words := m.scan(content, func(o occurrence) {
		c.body.add(o.match, len(m.terms))
		if o.quote >= 0 {
			c.quotes = append(c.quotes, o.quote)
		}
		if o.symbol < 0 {
			return
		}
		c.mentions |= 1 << o.symbol
		// So a definition reaches the shortlist even when thousands of files use its name.
		if hasOutline && !c.defines.has(o.symbol) {
			if start, end := identifierAt(content, o.offset); lineDefines(file, content, start, end) {
				c.defines |= 1 << o.symbol
			}
		}
	})
	c.body.length = float64(words)
	slices.Sort(c.quotes)
	c.quotes = slices.Clone(slices.Compact(c.quotes))
	if c.body.counts != nil && files.IsGenerated(content) {
		c.role = files.Generated
	}
	return c
}

// shortlist scores the files by what the first pass found, and returns the best.
func (s *searcher) shortlist(all []*candidate) []*candidate {
	s.weighTerms(all)
	s.weighSymbols(all)
	s.weighQuotes(all)
	s.follow(all)
	m := newMatcher(s.query)
	average := averageLength(all, func(c *candidate) field { return c.body })
	var matching []*candidate
	for _, c := range all {
		c.matches = s.weighCounts(m, c, average)
		if c.matches {
			matching = append(matching, c)
		}
	}
	s.sortByScore(matching)
	return withinBounds(matching, maxFiles, shortlistSize)
}

// withinBounds returns the first files: at least fewest, and more as long as their words fit in memory.
func withinBounds(candidates []*candidate, fewest, most int) []*candidate {
	words := 0.0
	for i, c := range candidates {
		words += c.body.length
		if i == most || (i >= fewest && words > shortlistWords) {
			return candidates[:i]
		}
	}
	return candidates
}

// weighTerms blends two weightings: one of the title alone, and one of the whole
// question. So a long report cannot drown its own title.
func (s *searcher) weighTerms(all []*candidate) {
	const (
		idfFloor    = 0.5 // keeps the words that a whole project is about from counting for nothing
		vagueWeight = 0.3
		titleShare  = 0.3
	)
	count := len(s.query.terms)
	s.files, s.found, s.termWeights = len(all), make([]bool, count), make([]float64, count)
	inTitle, inAll := make([]float64, count), make([]float64, count)
	for i, t := range s.query.terms {
		matching := 0.0
		for _, c := range all {
			matching += min(1, at(c.body.counts, i))
		}
		s.found[i] = matching > 0
		weight := idfFloor + terms.IDF(int(matching+0.5), len(all))
		if t.vague {
			weight *= vagueWeight
		}
		inAll[i] = weight
		if s.query.isReport {
			inAll[i] *= prominence(t.stress)
		}
		if t.inTitle {
			inTitle[i] = weight
		}
	}
	s.normalize(inTitle)
	s.normalize(inAll)
	for i := range s.termWeights {
		s.termWeights[i] = titleShare*inTitle[i] + (1-titleShare)*inAll[i]
	}
	s.normalize(s.termWeights)
}

// normalize scales weights by term, so that those of the terms that some file has add up to 1.
func (s *searcher) normalize(weights []float64) {
	total := 0.0
	for i, weight := range weights {
		if s.found[i] {
			total += weight
		}
	}
	for i, weight := range weights {
		if weight > 0 {
			weights[i] /= max(total, weight)
		}
	}
}

// symbolWeight is what a symbol is worth to the signals of the same names.
type symbolWeight struct{ mentioned, defined, sole float64 }

// weighSymbols values a symbol by its place in the question, and by how few files have it.
func (s *searcher) weighSymbols(all []*candidate) {
	const (
		perhapsEnglish = 0.3
		ambiguity      = 0.3 // the power of the number of definitions that each is divided by
	)
	m := newMatcher(s.query)
	for i, symbol := range s.query.symbols {
		mentioning, defining := 0, 0.0
		for _, c := range all {
			if c.mentions.has(i) && c.isCode {
				mentioning++
			}
			if c.defines.has(i) && c.role == files.Source {
				defining++
			}
		}
		certainty := 1.0
		if !symbol.certain && !s.query.bare {
			certainty = perhapsEnglish
		}
		strengths, _ := m.name(symbol.name)
		rarity := terms.IDF(max(1, mentioning), len(all)+1) / terms.IDF(1, len(all)+1)
		weight := certainty * prominence(symbol.stress) * rarity
		s.symbolWeights = append(s.symbolWeights, symbolWeight{
			mentioned: weight * rarity,
			sole:      weight / max(1, defining),
			defined:   certainty * math.Sqrt(s.share(strengths)) / math.Pow(max(1, defining), ambiguity),
		})
	}
}

// weighQuotes shares each quote out among the source files that have it.
func (s *searcher) weighQuotes(all []*candidate) {
	s.quoteWeights = make([]float64, len(s.query.quotes))
	for _, c := range all {
		for _, i := range c.quotes {
			if c.role == files.Source {
				s.quoteWeights[i]++
			}
		}
	}
	for i, having := range s.quoteWeights {
		s.quoteWeights[i] = 1 / max(1, having)
	}
}

// bm25 scores a field, from 0 to about 2.
func (s *searcher) bm25(f field, averageLength float64) (score float64) {
	for i, count := range f.counts {
		score += terms.BM25(s.termWeights[i], count, f.length, averageLength)
	}
	return score
}

// share returns how much of the question's weight is in a name, from 0 to 1.
func (s *searcher) share(strengths []float64) (share float64) {
	for i, strength := range strengths {
		share += s.termWeights[i] * strength
	}
	return share
}

func averageLength(candidates []*candidate, of func(*candidate) field) float64 {
	total := 1.0
	for _, c := range candidates {
		total += of(c).length
	}
	return total / float64(max(1, len(candidates)))
}

// at reads a list by term, which is nil if nothing matched.
func at(byTerm []float64, term int) float64 {
	if byTerm == nil {
		return 0
	}
	return byTerm[term]
}
