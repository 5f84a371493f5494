package search

import (
	"cmp"
	"slices"
	"strings"

	"omx/shared/outline"
	"omx/shared/redact"
)

// Hit is a part of a file: a whole definition, unless that is too long to read at once.
type Hit struct {
	Path       string       // relative to the searched folder, with slashes
	Start, End int          // lines, from 1
	Focus      int          // the line among them that matters most
	Kind       outline.Kind // empty if the lines are no definition
	Name       string       // of the definition, after those that it is in
	Words      []string     // those of the question that the file has
	IsUse      bool         // it was found as a use of a symbol, and not by ranking
	Excerpt    []string     // the lines, with secrets masked; only for the best few
}

// hits returns the best block of each file, and the other blocks that come close, best first.
func (s *searcher) hits(ranked []*candidate) []Hit {
	const (
		mostInFile = 5
		// A further block has its file's score, less this share of what it lacks to the file's best block.
		stepDown = 0.75
	)
	type entry struct {
		place
		isFirst bool
		rank    float64
	}
	var entries []entry
	for _, c := range ranked {
		blocks := s.sortedBlocks(c.source)
		// A block that is only large is no answer, unless the file was found by its path alone.
		if telling := slices.DeleteFunc(slices.Clone(blocks), func(b *block) bool { return !b.hasEvidence() }); len(telling) > 0 {
			blocks = telling
		} else {
			blocks = blocks[:1]
		}
		for i, b := range blocks[:min(len(blocks), mostInFile)] {
			entries = append(entries, entry{place{b, c}, i == 0, c.score - stepDown*(blocks[0].score-b.score)})
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(b.rank, a.rank) })
	var hits []Hit
	further := 0
	for _, e := range entries {
		h := s.hit(e.place)
		if !e.isFirst {
			if further == maxFurtherHits || slices.ContainsFunc(hits, h.liesIn) {
				continue
			}
			further++
		}
		if len(hits) < quotedHits {
			h.Excerpt = e.file.source.excerpt(h.Start, h.End)
		}
		hits = append(hits, h)
	}
	return hits
}

// IsFunction reports whether the hit is a function or a method.
func (h Hit) IsFunction() bool { return h.Kind == outline.Function || h.Kind == outline.Method }

func (h Hit) liesIn(other Hit) bool {
	return h.Path == other.Path && other.Start <= h.Start && h.End <= other.End
}

func (s *searcher) hit(p place) Hit {
	h := p.around(s.focus(p))
	for i, t := range s.query.terms {
		if at(p.file.body.counts, i) > 0 {
			h.Words = append(h.Words, t.word)
		}
	}
	return h
}

// focus returns the line of a block that the question points at, or where its words come together.
func (s *searcher) focus(p place) int {
	for _, t := range p.file.targets {
		if p.holds(t.line) {
			return t.line
		}
	}
	hits, height := p.hits, passageLines
	isLongType := !p.isFunction() && p.end-p.start >= longestHit // of which the head tells most
	if p.definition != nil && (s.query.bare || isLongType) {
		return p.Line
	}
	if p.isFunction() {
		hits = slices.DeleteFunc(slices.Clone(hits), func(hit lineHit) bool { return !p.file.source.isCodeAt(hit.offset) })
		height = max(height, min(p.end-p.Line, longestHit)/2)
	}
	passage, _ := s.bestPassage(hits, height)
	if len(passage) == 0 {
		return p.start
	}
	return (passage[0].line + passage[len(passage)-1].line) / 2
}

// around returns the block whole, or as much of it around a line as is worth reading.
func (p place) around(line int) Hit {
	h := Hit{Path: p.file.path, Start: p.start, End: p.end, Focus: line}
	height := passageLines + 1
	if p.definition != nil {
		h.Kind, h.Name, height = p.Kind, outline.Qualify(p.Container, p.Name), longestHit
		if h.End-h.Start >= height {
			h.Start = p.Line // the comment above it goes first
		}
	}
	if h.End-h.Start >= height {
		h.Start = min(max(h.Start, line-height/2), h.End-height+1)
		h.End = h.Start + height - 1
	}
	h.Focus = max(h.Start, h.Focus)
	return h
}

// excerpt masks more than the lines that it returns, since a private key is known by its first line.
func (src *source) excerpt(start, end int) []string {
	const longestKey = 100 // lines
	first, last := max(1, start-longestKey), min(src.lines(), end+longestKey)
	masked, _ := redact.Text(string(src.cut(src.content, first, last)))
	lines := strings.Split(masked, "\n")[start-first : end-first+1]
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t\r")
	}
	return lines
}
