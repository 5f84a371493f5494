package search

import (
	"bytes"
	"context"
	"iter"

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

// survey is the first pass: it counts the terms in every text file.
func (s *searcher) survey(ctx context.Context, tree files.Tree) (all []*candidate, unread []string, err error) {
	all = make([]*candidate, len(tree.Files))
	unread, err = tree.Read(ctx, MaxFileSize, func() files.Visitor {
		m := newMatcher(s.query)
		return func(index int, content []byte) {
			c := &candidate{path: tree.Files[index]}
			c.body.length = float64(m.scan(content, func(_ int, hit match) { c.body.add(hit, len(m.terms)) }))
			c.prior = prior(s.query, c.path)
			if c.body.counts != nil {
				c.mayDefine = s.mayDefine(c.path, content)
				if isMachineMade(content) {
					c.prior = min(c.prior, 0.4)
				}
			}
			all[index] = c
		}
	})
	return slices.DeleteFunc(all, func(c *candidate) bool { return c == nil }), unread, err
}

// mayDefine outlines only the lines that have a symbol, so that its definition
// reaches the shortlist even when thousands of files use it.
func (s *searcher) mayDefine(file string, content []byte) bool {
	const longestHead = 200
	if outline.Language(file) == "" {
		return false
	}
	for _, symbol := range s.query.symbols {
		read := 0
		for at := range occurrences(content, symbol.name) {
			if at < read {
				continue
			}
			before, after := content[max(0, at-longestHead):at], content[at:min(len(content), at+longestHead)]
			before = before[bytes.LastIndexByte(before, '\n')+1:]
			after, _, _ = bytes.Cut(after, []byte("\n"))
			read = at + len(after)
			line := content[at-len(before) : read]
			if slices.ContainsFunc(outline.File(file, line), func(d outline.Definition) bool { return d.Name == symbol.name }) {
				return true
			}
		}
	}
	return false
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
			joined := (start > 0 && outline.IsWordByte(content[start-1])) || (end < len(content) && outline.IsWordByte(content[end]))
			if !joined && !yield(start) {
				return
			}
		}
	}
}

// shortlist scores the files by their counts and paths, and returns the best.
func (s *searcher) shortlist(all []*candidate) []*candidate {
	s.weighTerms(all)
	m := newMatcher(s.query)
	average := averageLength(all, func(c *candidate) field { return c.body })
	var matching []*candidate
	for _, c := range all {
		if s.weighCounts(m, c, average) {
			matching = append(matching, c)
		}
	}
	sortByScore(matching)
	words := 0.0
	for i, c := range matching {
		if words += c.body.length; i == shortlistSize || (i >= maxHits && words > shortlistWords) {
			return matching[:i]
		}
	}
	return matching
}

func (s *searcher) weighTerms(all []*candidate) {
	s.files = len(all)
	s.found = make([]bool, len(s.query.terms))
	s.weights = make([]float64, len(s.query.terms))
	total := 0.0
	for i, t := range s.query.terms {
		matching := 0.0
		for _, c := range all {
			matching += min(1, at(c.body.counts, i))
		}
		s.found[i] = matching > 0
		// The floor keeps the words that a whole project is about from counting for nothing.
		const floor = 0.5
		s.weights[i] = t.weight * (floor + terms.IDF(int(matching+0.5), len(all)))
		if s.found[i] || len(s.query.terms) == 1 {
			total += s.weights[i]
		}
	}
	for i := range s.weights {
		s.weights[i] /= max(total, s.weights[i])
	}
}

// bm25 scores a field, from 0 to about 2.
func (s *searcher) bm25(f field, averageLength float64) (score float64) {
	for i, count := range f.counts {
		score += terms.BM25(s.weights[i], count, f.length, averageLength)
	}
	return score
}

// share returns how much of the question's weight is in a name, from 0 to 1.
func (s *searcher) share(strengths []float64) (share float64) {
	for i, strength := range strengths {
		share += s.weights[i] * strength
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
