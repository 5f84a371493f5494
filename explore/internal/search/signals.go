package search

import (
	"math"
	"path"
	"strings"

	"omx/shared/outline"
)

// signals is the evidence that a file answers the question. Each is about 0 to 1.
type signals struct {
	// From the first pass.
	body      float64 // BM25 of the whole text
	coverage  float64 // how much of the question is in it at all
	size      float64 // a file with much in it is more often the one
	fileName  float64 // how much of the question is in the file's name
	wholeName float64 // how much of the file's name is in the question
	topic     float64 // the file's name has the question's first term
	folders   float64 // how much more of the question is in the folders' names
	nearTop   float64 // it has few folders above it

	// From the second pass.
	names    float64 // BM25 of the names that it defines
	bestName float64 // the one name that fits best
	typeName float64 // the question names one of its types in plain words
	symbol   float64 // it defines a name that the question spells out
	docs     float64 // BM25 of its doc comments
	passage  float64 // BM25 of its best few lines
	phrases  float64 // neighbours in the question are neighbours here
	used     float64 // the best files refer to it
}

func (s signals) score() float64 {
	text := 2.2*s.body + 1.0*s.coverage + 0.3*s.docs + 0.8*s.passage + 1.4*s.phrases
	path := 0.8*s.fileName + 2.5*s.wholeName + 0.8*s.topic + 2.0*s.folders
	definitions := 1.3*s.names + 1.2*s.bestName + 1.0*s.typeName + 2.5*s.symbol
	standing := 1.4*s.size + 0.5*s.nearTop + 0.8*s.used
	return text + path + definitions + standing
}

// weighCounts sets the signals of the first pass, and reports whether the file matches at all.
func (s *searcher) weighCounts(m *matcher, c *candidate, averageLength float64) bool {
	inName, covered := m.name(moduleName(c.path))
	if c.body.counts == nil && inName == nil {
		return false
	}
	inFolders, _ := m.name(path.Dir(c.path))
	for i, weight := range s.weights {
		s.found[i] = s.found[i] || at(inName, i) > 0 || at(inFolders, i) > 0
		c.signals.coverage += weight * min(1, at(c.body.counts, i))
		c.signals.folders += weight * max(0, at(inFolders, i)-at(inName, i))
	}
	c.signals.body = s.bm25(c.body, averageLength)
	c.signals.size = min(1, math.Log1p(c.body.length/100)/4)
	c.signals.fileName = s.share(inName)
	c.signals.wholeName = covered * covered * (1 + math.Sqrt(s.share(inName))) / 2
	c.signals.topic = at(inName, 0) * s.query.terms[0].weight
	c.signals.nearTop = 1 / float64(1+strings.Count(c.path, "/"))
	return true
}

// weighSources sets the signals of the second pass, and sorts the files by them.
func (s *searcher) weighSources(shortlist []*candidate) {
	averageNames := averageLength(shortlist, func(c *candidate) field { return c.source.names })
	for _, c := range shortlist {
		src := c.source
		c.signals.names = s.bm25(src.names, averageNames)
		c.signals.docs = s.bm25(src.docs, src.docs.length)
		_, c.signals.bestName = s.bestName(src)
		_, c.signals.symbol = s.bestSymbol(c)
		_, c.signals.passage = s.bestPassage(src.hits)
		c.signals.phrases = s.phrases(src.hits)
		for _, d := range src.definitions {
			if importance(d.Definition) == 1 {
				c.signals.typeName = max(c.signals.typeName, d.covered*d.covered*math.Sqrt(s.share(d.strengths)))
			}
		}
	}
	sortByScore(shortlist)
	const leaders, followers = 3, 20
	for rank, leader := range shortlist[:min(len(shortlist), leaders)] {
		for _, c := range shortlist[:min(len(shortlist), followers)] {
			if c != leader && mentions(leader.source.code, moduleName(c.path)) {
				c.signals.used += 0.5 / float64(rank+1)
			}
		}
	}
	sortByScore(shortlist)
}

// bestName returns the definition whose name says most of what the question says, and little else.
func (s *searcher) bestName(src *source) (best *definition, fit float64) {
	for i, d := range src.definitions {
		if f := s.share(d.strengths) * d.covered * (1 + importance(d.Definition)) / 2; f > fit {
			best, fit = &src.definitions[i], f
		}
	}
	return best, fit
}

// bestSymbol returns the weightiest definition of a symbol in the question.
func (s *searcher) bestSymbol(c *candidate) (best *definition, fit float64) {
	for _, symbol := range s.query.symbols {
		for i, d := range c.source.definitions {
			if !strings.EqualFold(d.Name, symbol.name) {
				continue
			}
			// Of two definitions, the longer is more often the real one than a wrapper or a stub.
			f := importance(d.Definition) * (1 + min(1, math.Log1p(float64(d.EndLine-d.Line))/6)/2)
			if d.Name != symbol.name {
				f *= 0.4
			}
			if d.Kind == outline.Impl {
				f *= 0.3
			}
			if symbol.container != "" && strings.Contains(strings.ToLower(d.Container+"/"+c.path), strings.ToLower(symbol.container)) {
				f *= 2
			}
			switch {
			case s.query.bare:
				f *= 3
			case !symbol.certain:
				f *= 0.4
			}
			if f *= math.Sqrt(s.share(d.strengths)); f > fit {
				best, fit = &c.source.definitions[i], f
			}
		}
	}
	return best, fit
}

// passageLines is the height of the window in which terms count as being together.
const passageLines = 12

// bestPassage returns the hits in the window of lines that scores best.
func (s *searcher) bestPassage(hits []lineHit) (best []lineHit, score float64) {
	window := field{counts: make([]float64, len(s.weights)), length: 1}
	first := 0
	for last, hit := range hits {
		window.counts[hit.term] += hit.strength
		for ; hits[first].line <= hit.line-passageLines; first++ {
			window.counts[hits[first].term] -= hits[first].strength
		}
		if here := s.bm25(window, 1); here > score {
			best, score = hits[first:last+1], here
		}
	}
	return best, score
}

// phrases scores the pairs of terms that follow each other in both the question and the file.
func (s *searcher) phrases(hits []lineHit) (score float64) {
	const reach = 16 // bytes from the start of one word to the start of the next
	pairs := make([]float64, len(s.weights))
	for i := 1; i < len(hits); i++ {
		a, b := hits[i-1], hits[i]
		if b.offset-a.offset <= reach && (a.term+1 == b.term || b.term+1 == a.term) {
			pairs[min(a.term, b.term)] += a.strength * b.strength
		}
	}
	for i := 1; i < len(pairs); i++ {
		score += (s.weights[i-1] + s.weights[i]) / 2 * pairs[i-1] / (pairs[i-1] + 1)
	}
	return score
}
