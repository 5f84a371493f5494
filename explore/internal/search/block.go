package search

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"

	"omx/shared/outline"
)

// longestHit is the most lines that a hit spans: what one can read at once.
const longestHit = 120

// block is a part of a file that is ranked by itself: a function, what a type has
// besides its methods, or what the file has outside all definitions.
type block struct {
	*definition     // nil for the last kind
	start, end  int // lines, with the comment above
	lines       int // without those of the blocks inside
	hits        []lineHit
	signals     signals
	score       float64
}

// splitBlocks gives each line of a file, and each hit, to one block.
func (src *source) splitBlocks() {
	src.blocks = []*block{{start: 1, end: src.lines()}}
	owners := slices.Repeat(src.blocks, src.lines()+1)
	src.owners = owners
	for i := range src.definitions {
		d := &src.definitions[i]
		if outer := owners[d.Line]; outer.definition != nil && outer.absorbs(d) {
			continue
		}
		b := &block{definition: d, start: src.commentStart(d.Line), end: min(max(d.Line, d.EndLine), src.lines())}
		src.blocks = append(src.blocks, b)
		for line := b.start; line <= b.end; line++ {
			owners[line] = b
		}
	}
	for _, owner := range owners[1:] {
		owner.lines++
	}
	for _, hit := range src.hits {
		owners[hit.line].hits = append(owners[hit.line].hits, hit)
	}
}

// absorbs reports whether a definition inside the block is read as a part of it.
func (b *block) absorbs(d *definition) bool {
	isShortBody := !b.Kind.HasMembers() && b.Kind != outline.Module && b.end-b.start < longestHit
	return isShortBody || d.Kind == outline.Property
}

// commentStart returns the first line of the comments and annotations above a line.
func (src *source) commentStart(line int) int {
	outer := src.owners[line]
	for ; line > 1 && src.owners[line-1] == outer; line-- {
		text := bytes.TrimSpace(src.cut(src.content, line-1, line-1))
		if len(text) == 0 || bytes.IndexByte([]byte("/*#@-"), text[0]) < 0 {
			break
		}
	}
	return line
}

func (b *block) isFunction() bool {
	return b.definition != nil && (b.Kind == outline.Function || b.Kind == outline.Method)
}

func (b *block) holds(line int) bool { return b.start <= line && line <= b.end }

// innermost returns the block that a line belongs to, or nil if the file has no such line.
func (src *source) innermost(line int) *block {
	if line < 1 || line > src.lines() {
		return nil
	}
	return src.owners[line]
}

// sortedBlocks scores the blocks, and returns them best first.
func (s *searcher) sortedBlocks(src *source) []*block {
	for _, b := range src.blocks {
		b.score = s.score(&b.signals)
	}
	return slices.SortedStableFunc(slices.Values(src.blocks), func(a, b *block) int { return cmp.Compare(b.score, a.score) })
}

// weighBlocks splits a file into blocks, and sets their signals.
func (s *searcher) weighBlocks(m *matcher, c *candidate) {
	src := c.source
	src.splitBlocks()
	for _, b := range src.blocks {
		s.weighText(src, b)
		if b.definition == nil {
			continue
		}
		b.signals[blockName] = b.covered * b.covered * math.Sqrt(b.share)
		b.signals[blockDefined] = s.symbolFit(c, b.Definition)
		strengths, covered := m.name(b.Container[strings.LastIndexByte(b.Container, '.')+1:])
		b.signals[blockContainer] = covered * covered * math.Sqrt(s.share(strengths))
	}
	for _, t := range c.targets {
		if b := src.pointedAt(t); b != nil {
			b.signals[blockPointedAt] = max(b.signals[blockPointedAt], t.strength)
		}
	}
}

func (s *searcher) weighText(src *source, b *block) {
	const usualLines = 25
	text, inCode := field{length: float64(b.lines)}, field{length: float64(b.lines)}
	var quotes []int
	var symbols symbolSet
	for _, hit := range b.hits {
		text.add(hit.match, len(s.query.terms))
		if hit.quote >= 0 {
			quotes = append(quotes, hit.quote)
		}
		if !src.isCodeAt(hit.offset) {
			continue
		}
		inCode.add(hit.match, len(s.query.terms))
		if hit.symbol >= 0 {
			symbols |= 1 << hit.symbol
		}
	}
	slices.Sort(quotes)
	fromMessages, others := s.quoted(slices.Compact(quotes))
	b.signals[blockText] = s.bm25(text, usualLines)
	b.signals[blockCode] = s.bm25(inCode, usualLines)
	b.signals[blockQuotes] = fromMessages + others
	b.signals[blockMentioned] = s.mentioned(symbols)
	b.signals[blockPhrases] = s.phrases(b.hits)
	if b.definition != nil || len(b.hits) > 0 {
		b.signals[blockSize] = sizeOf(b.lines)
	}
}

// pointedAt returns the block that a pointer means, or nil. A trace often comes from another
// version of the file, so the function that it names counts for more than the line.
func (src *source) pointedAt(t target) (nearest *block) {
	distance := func(b *block) int { return max(0, b.start-t.line, t.line-b.end) }
	context := []byte(t.context)
	for _, b := range src.blocks {
		if !b.isFunction() || !mentions(context, b.Name) {
			continue
		}
		if nearest == nil || distance(b) <= distance(nearest) {
			nearest = b
		}
	}
	if nearest == nil {
		return src.innermost(t.line)
	}
	return nearest
}
