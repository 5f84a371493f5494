package format

import (
	"slices"
	"strings"

	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/has"
	"omx/sparkshell/internal/digest/logline"
)

const (
	// spare is the worth of what says nothing new: a repeat, or a mention of a
	// test whose details are quoted.
	spare = 0.14
	// mostQuotes bounds the lines of one block that compete for the budget.
	mostQuotes = 400
	// mostEchoes is how many alike errors in one block of a CI log count in full.
	mostEchoes = 3
)

// fade falls from 1 towards floor as n grows.
func fade(n int, rate, floor float32) float32 {
	return floor + (1-floor)/(1+rate*float32(n)/(1-floor))
}

// finding quotes a block, and weighs each of its lines.
func (s *scanner) finding(b *block, weight float32) evidence.Finding {
	f := evidence.Finding{Section: evidence.Failures, Caption: b.caption, Inline: b.inline && len(b.lines) > 1}
	if b.class == warning {
		f.Section = evidence.Warnings
	}
	lines := b.lines
	if weight <= spare && len(lines) > 12 {
		lines = lines[:max(12, slices.Index(lines, b.head)+1)]
	}
	for n, worth := range s.worths(b, lines) {
		i := lines[n]
		if i == b.head {
			f.Head = len(f.Quotes)
		} else if len(lines) > mostQuotes && worth < spare {
			continue
		}
		q := evidence.QuoteLine(s.log, i, worth*weight)
		if i == b.head {
			q.Brief = brief(b, &s.lines[i])
		}
		f.Quotes = append(f.Quotes, q)
	}
	return f
}

// brief is a test's heading without the runner's decoration, or "".
func brief(b *block, head *logline.Line) string {
	if b.class == test && (b.inline || has.Prefix(head.Body, "_", "----")) {
		return logline.Clip(b.name, 300)
	}
	return ""
}

// worths weighs the lines of a block by their kind. Each kind fades as it
// repeats, so that a long trace or log cannot crowd out the cause at its end.
func (s *scanner) worths(b *block, lines []int) []float32 {
	worths := make([]float32, len(lines))
	shapes := map[uint64]int{}
	var frames, libraryFrames, calls, raised, telling, plain int
	captured := false
	label := -1 // the "expected:" or "actual:" that the lines are indented under
	order := slices.All(lines)
	if strings.Contains(s.lines[b.head].Body, "Traceback") {
		order = slices.Backward(lines) // the innermost frame comes last
	}
	for n, i := range order {
		l := &s.lines[i]
		worth := l.Telling()
		captured = captured || b.listing && strings.Contains(l.Body, "-- Captured ")
		switch {
		case i == b.head:
			worth = 1
		case b.class == warning:
			worth = spare
			if n == 1 && (l.Place() != "" || lacksMessage(&s.lines[b.head])) && !strings.Contains(l.Body, "note:") {
				worth = 0.95
			}
		case s.completesHead(b, lines[:n+1]):
			worth = 0.95
		case b.listing && !captured && strings.HasPrefix(l.Body, ">"):
			worth = 0.6
			if n+1 == len(lines) || !isRaised(&s.lines[lines[n+1]]) {
				worth *= fade(calls, 0.3, 0.1)
				calls++
			}
		case b.listing && !captured && isRaised(l) && l.Alarm >= logline.Clear:
			// The exception counts in full, however deep the calls that led to it.
			worth *= fade(raised, 0.03, 0.2) * fade(shapes[l.Shape], 0.15, 0.1)
			raised++
		case !captured && s.isListed(b, l), b.class == diagnostic && logline.InLibrary(l.Place()):
			worth = min(worth, 0.12)
		case b.class == diagnostic && isQuotedSource(l) && n > 0 && logline.InLibrary(s.lines[b.head].Place()):
			worth = min(worth, 0.12)
		case l.Kind == logline.LibraryFrame && s.thorough:
			worth = 0.45 * fade(libraryFrames, 0.3, 0.1)
			libraryFrames++
		case l.Kind == logline.Frame || l.Kind == logline.Culprit:
			worth *= fade(frames, 0.12, 0.05)
			frames++
		case worth > 0.7:
			worth *= fade(telling, 0.03, 0.2) * fade(shapes[l.Shape], 0.15, 0.1)
			if shapes[l.Shape] < mostEchoes {
				telling++
			}
		default:
			worth *= fade(plain, 0.06, 0.05) * fade(shapes[l.Shape], 0.3, 0.05)
			plain++
		}
		switch {
		case l.Compares && strings.HasSuffix(l.Body, ":") && b.class == test:
			label = n
		case label >= 0 && n > label && l.Indent > s.lines[lines[label]].Indent:
			if l.Kind == logline.Plain { // two values often differ only in a number, and are no repeats
				worth = max(worth, 0.6*fade(n-label-1, 0.3, 0.05))
			}
		default:
			label = -1
		}
		isEcho := l.Alarm >= logline.Clear && shapes[l.Shape] >= mostEchoes
		if isEcho && s.thorough && !l.Compares {
			worth = min(worth, 2*spare)
		} else if s.thorough && l.Kind != logline.LibraryFrame && !l.Routine() {
			// Whole blocks read better than scraps, and there is the whole budget to spend.
			worth = max(worth, 0.36*fade(n, 0.03, 0.1))
		}
		if captured {
			worth *= 0.6
		}
		shapes[l.Shape]++
		worths[n] = worth
	}
	return worths
}

// completesHead reports whether the last of a block's first lines says what its
// head leaves open: a diagnostic's first detail, or the end of a nested title.
func (s *scanner) completesHead(b *block, lines []int) bool {
	const deepestTitle = 5
	last := &s.lines[lines[len(lines)-1]]
	if lines[0] != b.head || last.Kind != logline.Plain || len(lines) > deepestTitle {
		return false
	}
	if b.class == diagnostic {
		return len(lines) == 2 && !logline.InLibrary(last.Place())
	}
	for n, i := range lines[1:] {
		if s.lines[i].Indent <= s.lines[lines[n]].Indent {
			return false
		}
	}
	return b.class == test && !b.listing && strings.HasSuffix(last.Body, ":")
}

// lacksMessage recognises a warning's heading that leaves the message to the next line.
func lacksMessage(head *logline.Line) bool {
	label, flags, _ := strings.Cut(head.Body, " [-W")
	return has.Suffix(label, "arning:", "WARNING") && (flags == "" || strings.HasSuffix(flags, "]"))
}

// isRaised recognises the lines in which pytest gives an exception.
func isRaised(l *logline.Line) bool { return strings.HasPrefix(l.Body, "E ") }
