// Package logline turns raw output into clean lines, and says of each what
// kind of line it is, how alarming it reads and how unusual it is in its log.
// It knows habits that tools share, and no one tool's format.
package logline

import (
	"strings"

	"omx/sparkshell/internal/digest/has"
	"omx/sparkshell/internal/digest/sieve"
	"omx/sparkshell/internal/digest/weight"
)

// Kind is the part that a line plays.
type Kind uint8

// The kinds of line.
const (
	Plain        Kind = iota
	Blank             // nothing, or a mark meant for a log viewer
	Rule              // a divider
	Pass              // a test that passed, started or was skipped
	Progress          // a download, a compilation step and the like
	Warning           // says of itself that it is a warning
	Totals            // counts tests or problems
	Command           // an echoed command
	Advice            // a tool's stock hint or bookkeeping
	Frame             // a stack frame in the project
	LibraryFrame      // a stack frame elsewhere
	Source            // quoted source code
	Culprit           // the quoted line of source that is at fault
	Pointer           // carets under quoted source, with no message
)

// Line is one line of output.
type Line struct {
	Text   string // cleaned, as it is quoted
	Body   string // Text without logger prefixes and indentation
	Number int    // 1-based, in the whole output

	// Shape is equal for lines that differ only in numbers, paths and names.
	Shape   uint64
	Layout  uint32 // equal for lines with the same indentation and punctuation
	letters uint64 // see letterSet

	Alarm   float32 // from 0 to 1: how much the wording says that something failed
	Oddness float32 // from 0 to 1: how much the wording stands out from the lines around
	Indent  int32   // columns before Body, not counting prefixes
	alarmAt int32   // offset in Text of the most alarming word

	Kind     Kind
	Stderr   bool
	Red      bool
	Timed    bool // starts with a time of day or carries a log level
	Compares bool // gives an expected or an actual value
	Guessed  bool // is Pass or Progress only by one word, which a program may print too
	Crowded  bool // one of many lines nearby that are laid out alike
}

// Routine reports whether the line records only that work went on.
func (l *Line) Routine() bool {
	return l.Kind == Pass || l.Kind == Progress
}

// QuotesSource reports whether the line is quoted source code, or points into some.
func (l *Line) QuotesSource() bool {
	return l.Kind == Source || l.Kind == Culprit || l.Kind == Pointer
}

// AnnouncesTest recognises the line that a runner prints before a test.
func (l *Line) AnnouncesTest() bool {
	return has.Prefix(l.Body, "=== RUN", "[ RUN ") || strings.Contains(l.Body, "' started")
}

// Log is the kept lines of one output.
type Log struct {
	Lines []Line
	Total int // lines in the whole output
	// TestOf names, by index, the test that printed a line, where the output says so.
	TestOf map[int]string
}

// Partial reports whether some lines of the output are not in Lines.
func (log *Log) Partial() bool { return len(log.Lines) < log.Total }

// Read cleans and classifies the lines that a sieve kept.
func Read(kept sieve.Kept) *Log {
	log := &Log{Lines: make([]Line, 0, kept.Count), Total: kept.Total, TestOf: map[int]string{}}
	words := newWordReader(kept.Count)
	for raw := range kept.Lines {
		text := cutRunnerStamp(raw.Text)
		if inner, test, ok := unwrapTestEvent(text); ok {
			text = inner
			log.TestOf[len(log.Lines)] = test
		}
		log.Lines = append(log.Lines, Line{Number: raw.Number, Stderr: raw.Stderr})
		l := &log.Lines[len(log.Lines)-1]
		l.Text, l.Red = clean(text)
		l.split()
		l.classify(words.read(l))
	}
	blankStaleFrames(log.Lines)
	markQuotedSource(log.Lines)
	markStepHeaders(log.Lines)
	markCrowds(log.Lines)
	words.markOddness(log.Lines)
	return log
}

// split finds the line's body and indentation.
func (l *Line) split() {
	rest, timed := cutPrefixes(l.Text)
	l.Body, l.Timed = strings.TrimLeft(rest, " \t"), timed
	for _, c := range []byte(rest[:len(rest)-len(l.Body)]) {
		l.Indent++
		if c == '\t' {
			l.Indent += 3
		}
	}
	l.letters = letterSet(l.Body)
}

// Telling is how much the line explains, from 0 to 1, given that it is part of
// the report of a failure.
func (l *Line) Telling() float32 {
	switch l.Kind {
	case Blank:
		return 0
	case Rule, Pass, Progress:
		return weight.TellingRoutine
	case Advice, LibraryFrame, Source, Pointer:
		return weight.TellingStock
	case Culprit:
		return weight.TellingText
	case Frame:
		return weight.TellingPlace
	case Warning, Command:
		return weight.TellingAside
	case Plain, Totals:
	}
	switch {
	case l.Compares || l.Alarm >= weight.Clear:
		return weight.TellingDecisive
	case l.Alarm > 0 || l.Place() != "":
		return weight.TellingPlace
	}
	return weight.TellingText
}

// Excerpt returns Text without indentation, in about limit bytes. Of a longer
// line it keeps both ends and the most alarming words.
func (l *Line) Excerpt(limit int) string {
	text := strings.TrimLeft(l.Text, " \t")
	if len(text) <= limit {
		return text
	}
	at := int(l.alarmAt) - (len(l.Text) - len(text))
	if at < limit/2 {
		return Clip(text, limit*3/4) + " " + strings.ToValidUTF8(text[len(text)-limit/4:], "")
	}
	return Clip(text, limit/4) + " " + Clip(strings.ToValidUTF8(text[at-limit/8:], ""), limit*3/4)
}

// Clip cuts s to at most limit bytes, and marks the cut.
func Clip(s string, limit int) string {
	const mark = "…"
	switch {
	case len(s) <= limit:
		return s
	case limit < len(mark):
		return ""
	}
	return strings.ToValidUTF8(s[:limit-len(mark)], "") + mark
}
