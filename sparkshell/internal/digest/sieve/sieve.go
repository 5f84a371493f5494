// Package sieve keeps the telling parts of an output of any size in bounded
// memory: its start, its end, and the most unusual stretches in between.
// Output that fits in the bound is kept whole.
package sieve

import (
	"bytes"
	"container/heap"
	"iter"
	"slices"
	"strings"

	"omx/sparkshell/internal/digest/weight"
)

const (
	blockSize = 8 << 10
	// A line longer than longLine keeps only lineEnds bytes of each end.
	longLine = 48 << 10
	lineEnds = 4 << 10

	// A block costs its buffer plus lineCost for each line, which stands for
	// the memory and time that a kept line takes later on.
	lineCost   = 120
	headCost   = 512 << 10
	middleCost = 5 << 20
	tailCost   = 3 << 20

	// mostSpares bounds the dropped blocks that wait to be used again.
	mostSpares = 16
)

// block is a run of whole lines.
type block struct {
	data     []byte
	first    int   // number of the first line
	lines    int   // how many lines data holds
	stderr   bool  // whether the first line came from standard error
	switches []int // offsets at which the stream changes
	interest float32
}

func (b *block) cost() int { return cap(b.data) + lineCost*b.lines }

// spans yields the stretches of data, each with whether it is standard error.
func (b *block) spans(yield func([]byte, bool) bool) {
	start, stderr := 0, b.stderr
	for _, end := range b.switches {
		if !yield(b.data[start:end], stderr) {
			return
		}
		start, stderr = end, !stderr
	}
	yield(b.data[start:], stderr)
}

// Sieve takes in output and keeps a bounded selection of its lines.
type Sieve struct {
	observe func(lines []byte)

	open   *block
	stderr bool
	total  int

	head, tail           []*block
	middle               byInterest
	headUsed, middleUsed int
	tailUsed             int
	spare                []*block

	meter *meter
	// waiting has left the tail, and waits for its successor to be measured.
	waiting      *block
	lastInterest float32
}

// New returns an empty Sieve. It calls observe with all of standard output,
// kept or not, in runs of whole lines that are valid only during the call.
func New(observe func(lines []byte)) *Sieve {
	return &Sieve{observe: observe, open: &block{}}
}

// Write adds a chunk. The stream may change only at the start of a line.
func (s *Sieve) Write(stderr bool, p []byte) {
	if stderr != s.stderr && len(p) > 0 {
		s.stderr = stderr
		s.open.switches = append(s.open.switches, len(s.open.data))
	}
	for len(p) > 0 {
		room := blockSize - len(s.open.data)
		if len(p) < room {
			s.open.data = append(s.open.data, p...)
			return
		}
		// The block ends with the line that crosses its size.
		from, limit := max(room-1, 0), min(len(p), max(room, 0)+longLine)
		newline := bytes.IndexByte(p[from:limit], '\n')
		if newline >= 0 {
			limit = from + newline + 1
		}
		s.open.data = append(s.open.data, p[:limit]...)
		p = p[limit:]
		s.shortenLastLine()
		if newline >= 0 {
			s.seal()
		}
	}
}

// shortenLastLine cuts the middle out of the open block's last line if it is
// very long.
func (s *Sieve) shortenLastLine() {
	data := s.open.data
	if len(data) <= blockSize+longLine {
		return
	}
	start := bytes.LastIndexByte(data[:blockSize], '\n') + 1
	s.open.data = slices.Replace(data, start+lineEnds, len(data)-lineEnds, []byte(" … ")...)
	s.open.switches = slices.DeleteFunc(s.open.switches, func(at int) bool { return at > start })
}

// seal closes the open block and files it under the head or the tail.
func (s *Sieve) seal() {
	b := s.open
	b.first, b.lines = s.total+1, bytes.Count(b.data, []byte{'\n'})
	s.total += b.lines
	for span, stderr := range b.spans {
		if !stderr {
			s.observe(span)
		}
	}
	if s.headUsed < headCost {
		s.head = append(s.head, b)
		s.headUsed += b.cost()
	} else {
		s.tail = append(s.tail, b)
		s.tailUsed += b.cost()
	}
	for s.tailUsed > tailCost {
		oldest := s.tail[0]
		s.tail = s.tail[1:]
		s.tailUsed -= oldest.cost()
		s.sift(oldest)
	}
	s.open = s.emptyBlock()
}

func (s *Sieve) emptyBlock() *block {
	if len(s.spare) == 0 {
		return &block{data: make([]byte, 0, blockSize+blockSize/8), stderr: s.stderr}
	}
	b := s.spare[len(s.spare)-1]
	s.spare = s.spare[:len(s.spare)-1]
	*b = block{data: b.data[:0], switches: b.switches[:0], stderr: s.stderr}
	return b
}

// sift measures a block that has left the tail, and lets its predecessor
// compete for a place in the middle.
func (s *Sieve) sift(b *block) {
	if s.meter == nil {
		s.meter = newMeter()
		for _, early := range s.head {
			s.meter.interest(early.data)
		}
	}
	interest := s.meter.interest(b.data)
	b.interest = max(interest, weight.NextStretchFactor*s.lastInterest)
	if previous := s.waiting; previous != nil {
		previous.interest = max(previous.interest, weight.NextStretchFactor*interest)
		heap.Push(&s.middle, previous)
		s.middleUsed += previous.cost()
	}
	s.waiting, s.lastInterest = b, interest
	for s.middleUsed > middleCost {
		dullest, _ := heap.Pop(&s.middle).(*block)
		s.middleUsed -= dullest.cost()
		if len(s.spare) < mostSpares {
			s.spare = append(s.spare, dullest)
		}
	}
}

// Line is one kept line, without its newline.
type Line struct {
	Number int // 1-based, in the whole output
	Text   string
	Stderr bool
}

// Kept is what a Sieve holds at the end of the output.
type Kept struct {
	Lines iter.Seq[Line]
	Count int // lines kept
	Total int // lines in the whole output
}

// Close ends the output and returns the kept lines, in order.
func (s *Sieve) Close() Kept {
	if data := s.open.data; len(data) > 0 && data[len(data)-1] != '\n' {
		s.open.data = append(s.open.data, '\n')
	}
	kept := s.SoFar()
	*s = Sieve{observe: s.observe, open: &block{}}
	return kept
}

// SoFar returns the lines kept so far, in order. They are valid until the next Write.
func (s *Sieve) SoFar() Kept {
	if bytes.HasSuffix(s.open.data, []byte{'\n'}) {
		s.seal()
	}
	blocks := slices.Concat(s.head, s.middle, s.tail)
	if s.waiting != nil {
		blocks = append(blocks, s.waiting)
	}
	slices.SortFunc(blocks, func(a, b *block) int { return a.first - b.first })
	kept := Kept{Total: s.total, Lines: linesOf(blocks)}
	for _, b := range blocks {
		kept.Count += b.lines
	}
	return kept
}

func linesOf(blocks []*block) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		for _, b := range blocks {
			number := b.first
			for span, stderr := range b.spans {
				for text := range strings.Lines(string(span)) {
					text, ended := strings.CutSuffix(text, "\n")
					if !yield(Line{Number: number, Text: text, Stderr: stderr}) {
						return
					}
					if ended {
						number++
					}
				}
			}
		}
	}
}

// byInterest is a heap with the dullest block on top. Of two equal blocks the
// later one goes first, because the first failure tends to be the cause.
type byInterest []*block

func (h byInterest) Len() int      { return len(h) }
func (h byInterest) Swap(i, j int) { h[i], h[j] = h[j], h[i] }

func (h byInterest) Less(i, j int) bool {
	if h[i].interest != h[j].interest {
		return h[i].interest < h[j].interest
	}
	return h[i].first > h[j].first
}

func (h *byInterest) Push(x any) {
	b, _ := x.(*block)
	*h = append(*h, b)
}

func (h *byInterest) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
