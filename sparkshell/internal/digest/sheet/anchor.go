package sheet

import (
	"iter"
	"slices"
	"strings"

	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/digest/weight"
)

// ManyAlike is the number of alike alarms from which the first ones stand for all.
const ManyAlike = 6

// Anchor is a line that seems to report a failure.
type Anchor struct {
	Index    int
	Strength float32 // by its own look
	Weight   float32 // after repetition and position; the reader sets it
	// Alike holds the indexes of all anchors of its shape, and Repeat is its place among them.
	Alike  []int
	Repeat int
	// Chronic marks a logged error that recurs over much of the log.
	Chronic bool
}

// Anchors returns the lines whose strength makes them anchors.
func (s *Sheet) Anchors(strength func(i int) float32) []Anchor {
	var anchors []Anchor
	byShape := map[uint64][]int{}
	for i := range s.Lines {
		if value := strength(i); value >= weight.AnchorFloor {
			shape := s.Lines[i].Shape
			anchors = append(anchors, Anchor{Index: i, Strength: value, Repeat: len(byShape[shape])})
			byShape[shape] = append(byShape[shape], i)
		}
	}
	for n := range anchors {
		a, l := &anchors[n], &s.Lines[anchors[n].Index]
		a.Alike = byShape[l.Shape]
		span := a.Alike[len(a.Alike)-1] - a.Alike[0]
		a.Chronic = len(a.Alike) >= ManyAlike && l.Timed && span > 2*len(s.Lines)/5
	}
	return anchors
}

// RepeatFactor is what the anchor's weight is multiplied by for the alike ones before it.
func (a Anchor) RepeatFactor() float32 {
	if len(a.Alike) < ManyAlike {
		return weight.Decay(weight.FewAlikeRate, float32(a.Repeat))
	}
	return weight.Decay(weight.ManyAlikeRate, float32(a.Repeat))
}

// Explained reports whether a known report or a plain alarm says that the run failed.
// causeKnown leaves out last words such as "make: *** Error 1", which do not say why.
func (s *Sheet) Explained(anchors []Anchor) (explained, causeKnown bool) {
	const lastWords = 3
	if s.Known.Failures() > 0 {
		return true, true
	}
	first := slices.IndexFunc(anchors, func(a Anchor) bool { return a.Strength >= weight.Clear && !a.Chronic })
	return first >= 0, first >= 0 && anchors[first].Index < len(s.Lines)-lastWords
}

// Look is how much line i looks like a failure by its words and colour. With
// doubtful set, a troubling word alone counts for nothing.
func (s *Sheet) Look(i int, doubtful bool) float32 {
	l := &s.Lines[i]
	strength := l.Alarm
	if strength < weight.Clear && doubtful {
		strength = 0
	}
	if l.Red && !strings.HasPrefix(l.Body, "-") {
		strength = max(strength, min(weight.Loud, strength+weight.RedBonus))
	}
	return strength
}

// IntroducesTrace reports whether a stack trace starts under line i.
func (s *Sheet) IntroducesTrace(i int) bool {
	if i+1 == len(s.Lines) {
		return false
	}
	below := &s.Lines[i+1]
	return (below.Kind == logline.Frame || below.Kind == logline.LibraryFrame) && strings.HasPrefix(below.Body, "at ")
}

// Direction is the way from an anchor to its neighbours.
type Direction int

// The directions.
const (
	Up   Direction = -1
	Down Direction = 1
)

// Neighbour is a line near an anchor.
type Neighbour struct {
	*logline.Line
	Index int
	// Weight is what is left of the anchor's weight here, less for each further frame of a trace.
	Weight float32
	// Background marks a line of the ordinary stream that the anchor interrupts.
	Background bool
}

// Neighbours walks away from an anchor until its block ends.
func (s *Sheet) Neighbours(a Anchor, direction Direction) iter.Seq[Neighbour] {
	const reach = 60
	return func(yield func(Neighbour) bool) {
		origin, left, frames := &s.Lines[a.Index], a.Weight, float32(0)
		if direction == Up {
			left *= weight.UpwardStartFactor
		}
		for distance := 1; distance <= reach; distance++ {
			i := a.Index + distance*int(direction)
			if i < 0 || i >= len(s.Lines) {
				return
			}
			l := &s.Lines[i]
			if l.Kind == logline.Blank {
				left *= weight.BlankFactor
				continue
			}
			if s.endsBlock(a, i, direction) {
				return
			}
			factor, background := stepFactor(l, origin, direction)
			left *= factor
			next := Neighbour{Line: l, Index: i, Weight: left, Background: background}
			if l.Kind == logline.Frame {
				next.Weight *= weight.Decay(weight.LentFrameRate, frames)
				frames++
			}
			if !yield(next) {
				return
			}
		}
	}
}

// endsBlock reports whether line i is beyond what belongs to an anchor.
func (s *Sheet) endsBlock(a Anchor, i int, direction Direction) bool {
	l := &s.Lines[i]
	afterGap := l.Number-s.Lines[a.Index].Number != i-a.Index
	isNextCommand := l.Kind == logline.Command && direction == Down
	return afterGap || isNextCommand || l.Kind == logline.Pass || s.Known.Harmless[i]
}

// stepFactor is the part of the weight from origin that gets past l.
func stepFactor(l, origin *logline.Line, direction Direction) (factor float32, background bool) {
	nested := direction == Down && l.Indent > origin.Indent
	switch {
	case nested && l.Crowded && l.Telling() < weight.TellingMuch:
		return weight.NestedListFactor, false
	case nested:
		return weight.NestedFactor, false
	case isBackground(l, origin):
		return weight.BackgroundFactor, true
	case direction == Down:
		return weight.DownwardFactor, false
	}
	return weight.UpwardFactor, false
}

func isBackground(l, origin *logline.Line) bool {
	if l.Kind != logline.Plain {
		return l.Kind == logline.Progress || l.Kind == logline.Warning
	}
	isOrdinary := l.Crowded || (l.Timed && origin.Timed)
	return isOrdinary && !l.Compares && l.Alarm < weight.Clear
}
