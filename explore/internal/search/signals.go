package search

import (
	"math"
	"path"
	"slices"
	"strings"

	"omx/shared/outline"
	"omx/shared/terms"
)

// weighCounts sets the signals of the first pass, and reports whether the file matches at all.
func (s *searcher) weighCounts(m *matcher, c *candidate, averageLength float64) bool {
	c.prior = s.query.prior(c)
	inName, covered := m.name(moduleName(c.path))
	if c.body.counts == nil && inName == nil && c.targets == nil {
		return false
	}
	inFolders, _ := m.name(path.Dir(c.path))
	for i, weight := range s.termWeights {
		s.found[i] = s.found[i] || at(inName, i) > 0 || at(inFolders, i) > 0
		c.signals[coverage] += weight * min(1, at(c.body.counts, i))
		c.signals[folders] += weight * max(0, at(inFolders, i)-at(inName, i))
	}
	c.signals[body] = s.bm25(c.body, averageLength)
	c.signals[fileName] = s.share(inName)
	c.signals[wholeName] = covered * covered * math.Sqrt(s.share(inName))
	if !s.query.isReport { // in so few words, any one that names a file is meant to
		c.signals[wholeName] = (c.signals[wholeName] + covered*covered) / 2
	}
	c.signals[nearTop] = 1 / float64(1+strings.Count(c.path, "/"))
	c.signals[quotedMessage], c.signals[quotedText] = s.quoted(c.quotes)
	c.signals[mentioned] = s.mentioned(c.mentions)
	sole := 0.0
	for i, weight := range s.symbolWeights {
		if c.defines.has(i) {
			c.signals[defined] = max(c.signals[defined], weight.defined)
			sole += weight.sole
		}
	}
	c.signals[soleDefiner] = saturate(sole)
	for _, t := range c.targets {
		c.signals[t.kind] = max(c.signals[t.kind], t.strength)
	}
	return true
}

// weighSource sets the signals of the second pass.
func (s *searcher) weighSource(c *candidate, averageNames float64) {
	const highBlockScore = 10
	src := c.source
	c.signals[names] = s.bm25(src.names, averageNames)
	c.signals[docs] = s.bm25(src.docs, src.docs.length)
	_, c.signals[passage] = s.bestPassage(src.hits, passageLines)
	c.signals[phrases] = s.phrases(src.hits)
	c.signals[defined] = 0 // the first pass only guessed
	for _, d := range src.definitions {
		c.signals[defined] = max(c.signals[defined], s.symbolFit(c, d.Definition))
	}
	best := s.sortedBlocks(src)[0].score / highBlockScore
	c.signals[bestBlock] = best * best // its score has had the square root already
}

// saturate maps a sum of evidence to the range from 0 to 1.
func saturate(sum float64) float64 { return sum / (sum + 1) }

// quoted scores distinct quotes: those from the question's messages, and the others.
func (s *searcher) quoted(quotes []int) (fromMessages, others float64) {
	const byChance = 3 // so many other quotes tell as much as one from a message
	for _, i := range quotes {
		if s.query.quotes[i].inMessage {
			fromMessages += s.quoteWeights[i]
		} else {
			others += s.quoteWeights[i]
		}
	}
	return saturate(fromMessages), saturate(others / byChance)
}

func (s *searcher) mentioned(symbols symbolSet) (score float64) {
	for i, weight := range s.symbolWeights {
		if symbols.has(i) {
			score += weight.mentioned
		}
	}
	return saturate(score)
}

// symbolFit says how surely a definition is one that the question spells out.
func (s *searcher) symbolFit(c *candidate, d outline.Definition) (best float64) {
	const (
		otherCase      = 0.2
		implementation = 0.1 // Rust's impl only adds to a type
		inContainer    = 3
	)
	for i, symbol := range s.query.symbols {
		if !strings.EqualFold(d.Name, symbol.name) {
			continue
		}
		// Of two definitions, the longer is more often the real one than a wrapper or a stub.
		fit := s.symbolWeights[i].defined * importance(d) * (1 + sizeOf(d.EndLine-d.Line)/2)
		if d.Name != symbol.name {
			fit *= otherCase
		}
		if d.Kind == outline.Impl {
			fit *= implementation
		}
		place := strings.ToLower(d.Container + "/" + c.path)
		holds := func(container string) bool {
			isVariable := len(container) <= 2 // such as np, which any path may have
			return strings.EqualFold(d.Container, container) || (!isVariable && strings.Contains(place, strings.ToLower(container)))
		}
		if slices.ContainsFunc(symbol.containers, holds) {
			fit *= inContainer
		}
		best = max(best, fit)
	}
	return best
}

// sizeOf maps a number of lines to the range from 0 to 1.
func sizeOf(lines int) float64 {
	return math.Log1p(float64(min(lines, longestHit))) / math.Log1p(longestHit)
}

// passageLines is the height of the window in which terms count as being together.
const passageLines = 12

// bestPassage returns the hits in the window of lines that scores best.
func (s *searcher) bestPassage(hits []lineHit, height int) (best []lineHit, score float64) {
	const roundingError = 1e-9
	counts := make([]float64, len(s.termWeights))
	here := 0.0
	change := func(term int, by float64) {
		here -= terms.BM25(s.termWeights[term], counts[term], 1, 1)
		counts[term] += by
		here += terms.BM25(s.termWeights[term], counts[term], 1, 1)
	}
	first := 0
	for last, hit := range hits {
		change(hit.term, hit.strength)
		for ; hits[first].line <= hit.line-height; first++ {
			change(hits[first].term, -hits[first].strength)
		}
		if here > score+roundingError {
			best, score = hits[first:last+1], here
		}
	}
	return best, score
}

// phrases scores the pairs of terms that follow each other in both the question and the file.
func (s *searcher) phrases(hits []lineHit) (score float64) {
	const reach = 16 // bytes from the start of one word to the start of the next
	counts := map[[2]int]float64{}
	for i := 1; i < len(hits); i++ {
		a, b := hits[i-1], hits[i]
		if pair := pairOf(a.term, b.term); b.offset-a.offset <= reach && s.query.pairs[pair] {
			weight := (s.termWeights[a.term] + s.termWeights[b.term]) / 2
			score -= weight * saturate(counts[pair])
			counts[pair] += a.strength * b.strength
			score += weight * saturate(counts[pair])
		}
	}
	return score
}
