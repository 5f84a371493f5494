// Package search ranks the files and line ranges of a repository for a question,
// with no model and no index.
//
// One pass over every file counts the question's terms. A second pass outlines
// the most promising files, and weighs where in them the terms stand.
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
	maxHits        = 10
	quotedHits     = 3
)

// Result is a ranking.
type Result struct {
	Hits      []Hit // best first
	Links     []Link
	Unmatched []string // words of the question that no file has
	Searched  int      // text files
	Skipped   []string // what is too large or unreadable
}

// Hit is a file, and the part of it that fits the question best.
type Hit struct {
	Path       string   // relative to the searched folder, with slashes
	Start, End int      // lines, from 1
	Definition string   // kind and name, if the lines are a definition
	Words      []string // those of the question that the file has
	Excerpt    []Line   // only for the best few, with secrets masked
}

// Line is one line of a file.
type Line struct {
	Number int
	Text   string
}

// candidate is a file and all that is known about it.
type candidate struct {
	path  string
	prior float64
	body  field
	// mayDefine holds if one of its lines, read alone, defines a symbol of the question.
	mayDefine bool
	signals   signals
	score     float64
	source    *source // only after the second pass
}

// Run ranks the files of a tree.
func Run(ctx context.Context, tree files.Tree, question string) (Result, error) {
	s := &searcher{query: parseQuery(question), root: tree.Root}
	ranked, unread, err := s.rank(ctx, tree)
	if err != nil {
		return Result{}, err
	}
	ranked = ranked[:min(len(ranked), maxHits)]
	result := Result{Searched: s.files, Skipped: slices.Concat(tree.Unreadable, unread), Links: links(ranked)}
	for i, c := range ranked {
		hit, quoted := s.hit(c)
		if i < quotedHits {
			hit.Excerpt = excerpt(c.source.content, quoted)
		}
		result.Hits = append(result.Hits, hit)
	}
	for i, t := range s.query.terms {
		if !s.found[i] && t.weight == 1 {
			result.Unmatched = append(result.Unmatched, t.word)
		}
	}
	return result, nil
}

// searcher holds one search.
type searcher struct {
	query query
	root  string

	// Set by the first pass.
	files   int
	found   []bool    // by term: some file has it, in its text or its path
	weights []float64 // by term: its IDF, scaled so that all add up to 1
}

func (s *searcher) rank(ctx context.Context, tree files.Tree) (ranked []*candidate, unread []string, err error) {
	all, unread, err := s.survey(ctx, tree)
	if err != nil {
		return nil, nil, err
	}
	ranked = s.shortlist(all)
	if ranked, err = s.study(ctx, ranked); err != nil {
		return nil, nil, err
	}
	s.weighSources(ranked)
	return ranked, unread, nil
}

func sortByScore(candidates []*candidate) {
	const expectedSymbol = 3 // stands in for the signal until the second pass
	for _, c := range candidates {
		c.score = c.prior * c.signals.score()
		if c.mayDefine && c.source == nil {
			c.score += c.prior * expectedSymbol
		}
	}
	slices.SortFunc(candidates, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.path, b.path))
	})
}
