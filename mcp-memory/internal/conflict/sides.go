// Package conflict merges the two sides of a memory file that git could not merge. It
// goes by entries where git goes by lines, so only a value that both changed is in doubt.
package conflict

import "strings"

// Sides are the versions of a file in a merge.
type Sides struct {
	base, ours, theirs string   // base is empty if it is not known
	marked             []string // the two sides between the markers, if the above came from git
}

// WithStages returns the versions that git's index holds during a merge, if it does. They
// are the better ones: markers follow lines, and can put half of an entry on either side.
func (s Sides) WithStages(base, ours, theirs string) Sides {
	if ours == "" || theirs == "" {
		return s
	}
	return Sides{base, ours, theirs, []string{s.ours, s.theirs}}
}

// The markers that git puts around the parts of a conflict.
const (
	oursMarker   = "<<<<<<<"
	baseMarker   = "|||||||"
	theirsMarker = "======="
	endMarker    = ">>>>>>>"
)

// Split takes apart a text with conflict markers. It reports false if there are none,
// or if they are out of order.
func Split(text string) (Sides, bool) {
	if !strings.Contains(text, oursMarker) {
		return Sides{}, false
	}
	var ours, theirs strings.Builder
	part, conflicts := endMarker, 0 // part is the last marker that was passed
	for line := range strings.Lines(text) {
		marker, _, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		switch {
		case marker == oursMarker && part != endMarker:
			return Sides{}, false
		case marker == oursMarker:
			part = marker
			conflicts++
		case marker == baseMarker && part == oursMarker,
			marker == theirsMarker && (part == oursMarker || part == baseMarker),
			marker == endMarker && part == theirsMarker:
			part = marker
		case part == oursMarker:
			ours.WriteString(line)
		case part == theirsMarker:
			theirs.WriteString(line)
		case part == endMarker:
			ours.WriteString(line)
			theirs.WriteString(line)
		}
	}
	return Sides{ours: ours.String(), theirs: theirs.String()}, conflicts > 0 && part == endMarker
}

// Side names one side of a merge, as git does.
type Side string

// Ours is what was checked out, and Theirs what was being merged, rebased or unstashed.
const (
	Ours   Side = "ours"
	Theirs Side = "theirs"
)

// Question is a value that both sides changed.
type Question struct {
	Key    string `json:"key"`    // such as "build", "owners.billing" or "priority"
	Ours   string `json:"ours"`   // empty if that side removed it
	Theirs string `json:"theirs"` // likewise
}

// Answer decides a question. If it returns "", the merge shows both values.
type Answer func(Question) Side
