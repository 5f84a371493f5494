// Package search ranks the files and functions of a repository for a question or a
// whole issue, with no model and no index.
//
// One pass over every file counts the question's terms and identifiers. A second pass
// splits the most promising files into blocks, and weighs each. Last, evidence flows
// from the best of them along imports and calls. weights.go has the table of all evidence.
package search

import (
	"cmp"
	"context"
	"slices"

	"omx/shared/files"
)

const (
	// MaxFileSize is the size of the largest file that is searched.
	MaxFileSize = 2 << 20
	// The second pass holds its files in memory, so their number and their words are bounded.
	shortlistSize  = 60
	shortlistWords = 1_500_000

	maxFiles       = 10
	maxFurtherHits = 4 // beyond the first of each file
	quotedHits     = 3
)

// Result is a ranking.
type Result struct {
	Hits      []Hit // best first
	Calls     []Call
	Links     []Link
	Unmatched []string // words of the question that no file has
	Searched  int      // text files
	Skipped   []string // what is too large or unreadable
}

// candidate is a file and all that is known about it.
type candidate struct {
	path     string
	role     files.Role
	isCode   bool
	body     field
	mentions symbolSet
	defines  symbolSet // as far as single lines tell
	quotes   []int     // indexes of query.quotes
	targets  []target
	matches  bool // its text or its path has something of the question
	prior    float64
	signals  signals
	score    float64
	source   *source // only after the second pass
}

// Run ranks the files of a tree.
func Run(ctx context.Context, tree files.Tree, question string) (Result, error) {
	return newSearcher(tree, question).run(ctx)
}

// searcher holds one search.
type searcher struct {
	tree    files.Tree
	query   query
	weights signals

	// Set by the first pass.
	files         int
	found         []bool    // by term: some file has it, in its text or its path
	termWeights   []float64 // they add up to 1
	symbolWeights []symbolWeight
	quoteWeights  []float64
}

func newSearcher(tree files.Tree, question string) *searcher {
	q := parseQuery(question)
	return &searcher{tree: tree, query: q, weights: weightsFor(q)}
}

func (s *searcher) run(ctx context.Context) (Result, error) {
	ranked, unread, err := s.rank(ctx)
	if err != nil {
		return Result{}, err
	}
	best := ranked[:min(len(ranked), maxFiles)]
	hits := s.hits(best)
	result := Result{
		Hits: hits, Calls: calls(ranked, hits), Links: links(best),
		Searched: s.files, Skipped: slices.Concat(s.tree.Unreadable, unread),
	}
	for i, t := range s.query.terms {
		if !s.found[i] && t.inTitle && !t.vague {
			result.Unmatched = append(result.Unmatched, t.word)
		}
	}
	return result, nil
}

func (s *searcher) rank(ctx context.Context) (ranked []*candidate, unread []string, err error) {
	all, unread, err := s.survey(ctx)
	if err != nil {
		return nil, nil, err
	}
	ranked, err = s.study(ctx, s.shortlist(all))
	if err != nil {
		return nil, nil, err
	}
	averageNames := averageLength(ranked, func(c *candidate) field { return c.source.names })
	for _, c := range ranked {
		s.weighSource(c, averageNames)
	}
	s.sortByScore(ranked)

	neighbours, err := s.study(ctx, s.neighbours(ranked, all))
	if err != nil {
		return nil, nil, err
	}
	for _, c := range neighbours {
		s.weighSource(c, averageNames)
	}
	ranked = append(ranked, neighbours...)
	flowAlongImports(ranked)
	flowAlongCalls(ranked)
	ranked = slices.DeleteFunc(ranked, func(c *candidate) bool { return !c.matches && c.signals[called] == 0 })
	s.sortByScore(ranked)
	return ranked, unread, nil
}

func (s *searcher) sortByScore(candidates []*candidate) {
	for _, c := range candidates {
		c.score = c.prior * s.score(&c.signals)
	}
	slices.SortFunc(candidates, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.path, b.path))
	})
}
