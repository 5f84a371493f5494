package format

import (
	"slices"
	"strings"

	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/has"
	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/digest/weight"
)

const (
	// mostQuotes bounds the lines of one block that compete for the budget.
	mostQuotes = 400
	// mostEchoes is how many alike errors in one block of a CI log count in full.
	mostEchoes = 3
	// spareLines is how much is quoted of a block that says nothing new.
	spareLines = 12
)

// finding quotes a block, and weighs each of its lines.
func (s *scanner) finding(b *block, factor float32) evidence.Finding {
	f := evidence.Finding{Section: evidence.Failures, Caption: b.caption, Inline: b.inline && len(b.lines) > 1}
	if b.class == warning {
		f.Section = evidence.Warnings
	}
	lines := b.lines
	if factor <= weight.Spare && len(lines) > spareLines {
		lines = lines[:max(spareLines, slices.Index(lines, b.head)+1)]
	}
	for n, worth := range s.worths(b, lines) {
		i := lines[n]
		if i == b.head {
			f.Head = len(f.Quotes)
		} else if len(lines) > mostQuotes && worth < weight.Spare && n < len(lines)-mostQuotes/4 {
			if s.isOwnOutput(b, i) {
				f.Omit(s.lines[i].Number)
			}
			continue
		}
		q := evidence.QuoteLine(s.log, i, worth*factor)
		if i == b.head {
			q.Brief = brief(b, &s.lines[i])
		} else if b.listing && startsCapture(&s.lines[i]) {
			q.Brief = strings.Trim(q.Text, "- ") + ":"
		}
		q.Marked = factor > weight.Spare && s.isOwnOutput(b, i)
		f.Quotes = append(f.Quotes, q)
	}
	return f
}

// isOwnOutput reports whether line i is what a failed test said or printed.
func (s *scanner) isOwnOutput(b *block, i int) bool {
	l := &s.lines[i]
	isText := l.Kind == logline.Plain || l.Kind == logline.Warning || l.Kind == logline.Totals || l.Guessed
	return b.class == test && i != b.head && isText && !s.isListed(b, l)
}

// startsCapture recognises pytest's heading over what a test printed.
func startsCapture(l *logline.Line) bool { return strings.Contains(l.Body, "-- Captured ") }

// brief is a block's heading without the tool's decoration, or "".
func brief(b *block, head *logline.Line) string {
	if b.class == test && (b.inline || has.Prefix(head.Body, "_", "----")) {
		return logline.Clip(b.name, longestName)
	}
	if title, _, isRuled := strings.Cut(head.Body, " ━━"); isRuled {
		return strings.TrimSpace(title)
	}
	return ""
}

// blockWeigher weighs the lines of one block in turn. It counts each kind, to let it fade.
type blockWeigher struct {
	*scanner
	block *block
	lines []int
	alike map[uint64]int // by shape

	frames, libraryFrames, calls, raised, telling, plain int

	// captured is set once pytest quotes what the test printed.
	captured bool
	// label is the position of the "expected:" or "actual:" that lines are indented under, or -1.
	label int
}

// worths weighs lines, which are the first ones of a block.
func (s *scanner) worths(b *block, lines []int) []float32 {
	w := blockWeigher{scanner: s, block: b, lines: lines, alike: map[uint64]int{}, label: -1}
	order := slices.All(lines)
	if strings.Contains(s.lines[b.head].Body, "Traceback") {
		order = slices.Backward(lines) // the innermost frame comes last
	}
	worths := make([]float32, len(lines))
	for n, i := range order {
		l := &s.lines[i]
		w.captured = w.captured || (b.listing && startsCapture(l))
		worth := max(w.byRole(n, l), w.asComparedValue(n, l))
		if s.inJob {
			worth = w.forJob(n, l, worth)
		}
		if w.captured {
			worth *= weight.CapturedFactor
		}
		w.alike[l.Shape]++
		worths[n] = worth
	}
	return worths
}

// line returns the nth line of the block.
func (w *blockWeigher) line(n int) *logline.Line { return &w.scanner.lines[w.lines[n]] }

// byRole weighs the nth line, l, by the part that it plays in the block.
func (w *blockWeigher) byRole(n int, l *logline.Line) float32 {
	b := w.block
	inListing := b.listing && !w.captured
	switch {
	case w.lines[n] == b.head:
		return weight.Full
	case b.class == warning:
		return w.inWarning(n, l)
	case w.completesHead(b, w.lines[:n+1]):
		return weight.CompletesHead
	case inListing && strings.HasPrefix(l.Body, ">"):
		if n+1 < len(w.lines) && isRaised(w.line(n+1)) {
			return weight.FailedCall
		}
		return weight.FailedCall * next(weight.CallCurve, &w.calls)
	case inListing && isRaised(l) && l.Alarm >= weight.Clear:
		// The exception counts in full, however deep the calls that led to it.
		return l.Telling() * next(weight.TellingCurve, &w.raised) * weight.TellingAlikeCurve.At(w.alike[l.Shape])
	case inListing && w.isListed(b, l), w.showsLibrary(n, l):
		return min(l.Telling(), weight.TellingStock)
	}
	return w.byKind(l)
}

func (w *blockWeigher) byKind(l *logline.Line) float32 {
	alike := w.alike[l.Shape]
	switch {
	case l.Kind == logline.LibraryFrame && w.inJob:
		return weight.JobLibraryFrame * next(weight.LibraryFrameCurve, &w.libraryFrames)
	case l.Kind == logline.Frame || l.Kind == logline.Culprit:
		return l.Telling() * next(weight.FrameCurve, &w.frames)
	case l.Telling() > weight.TellingMuch:
		worth := l.Telling() * weight.TellingCurve.At(w.telling) * weight.TellingAlikeCurve.At(alike)
		if alike < mostEchoes {
			w.telling++
		}
		return worth
	}
	return l.Telling() * next(weight.PlainCurve, &w.plain) * weight.PlainAlikeCurve.At(alike)
}

// next returns the curve's value at count, and counts one more.
func next(curve weight.Curve, count *int) float32 {
	*count++
	return curve.At(*count - 1)
}

// inWarning keeps of a warning's details only its place, or the message that its heading lacks.
func (w *blockWeigher) inWarning(n int, l *logline.Line) float32 {
	completes := l.Place() != "" || lacksMessage(&w.scanner.lines[w.block.head])
	if n == 1 && completes && !strings.Contains(l.Body, "note:") {
		return weight.CompletesHead
	}
	return weight.Spare
}

// showsLibrary reports whether a line of a diagnostic is about code outside the project.
func (w *blockWeigher) showsLibrary(n int, l *logline.Line) bool {
	if w.block.class != diagnostic {
		return false
	}
	quotesHead := n > 0 && l.QuotesSource()
	return logline.InLibrary(l.Place()) || (quotesHead && logline.InLibrary(w.scanner.lines[w.block.head].Place()))
}

// asComparedValue weighs a line under "expected:" or "actual:". Two values often
// differ only in a number, and must not fade as repeats.
func (w *blockWeigher) asComparedValue(n int, l *logline.Line) float32 {
	switch {
	case l.Compares && strings.HasSuffix(l.Body, ":") && w.block.class == test:
		w.label = n
	case w.label < 0 || n <= w.label || l.Indent <= w.line(w.label).Indent:
		w.label = -1
	case l.Kind == logline.Plain:
		return weight.ComparedValue * weight.ValueCurve.At(n-w.label-1)
	}
	return 0
}

// forJob adjusts a line's worth for the digest of a CI job, which keeps blocks whole.
func (w *blockWeigher) forJob(n int, l *logline.Line, worth float32) float32 {
	isEcho := l.Alarm >= weight.Clear && w.alike[l.Shape] >= mostEchoes && !l.Compares
	switch {
	case isEcho:
		return min(worth, weight.JobEcho)
	case l.Kind == logline.LibraryFrame || l.Routine():
		return worth
	}
	return max(worth, weight.JobBlockLine*weight.JobBlockCurve.At(n))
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
	if strings.HasSuffix(head.Body, "━━") {
		return true
	}
	label, flags, _ := strings.Cut(head.Body, " [-W")
	return has.Suffix(label, "arning:", "WARNING") && (flags == "" || strings.HasSuffix(flags, "]"))
}

// isRaised recognises the lines in which pytest gives an exception.
func isRaised(l *logline.Line) bool { return strings.HasPrefix(l.Body, "E ") }
