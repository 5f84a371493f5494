// Package evidence holds what readers find in an output, and the one renderer
// that fits it to a budget.
package evidence

import (
	"cmp"
	"fmt"
	"strings"

	"omx/sparkshell/internal/digest/logline"
)

// Section is a part of the digest.
type Section uint8

// The sections, in the order in which they are printed.
const (
	Summary Section = iota
	Failures
	Warnings
)

const (
	// quoteLimit is the most bytes quoted from one line.
	quoteLimit = 500
	// wholeLimit is the longest line that QuoteWhole does not cut.
	wholeLimit = 1200
)

// Quote is one line of a digest.
type Quote struct {
	Text   string
	Brief  string // if set, is shown in place of Text
	Suffix string // follows the text, such as a count
	Number int    // of the line in the output; 0 for words of our own
	Index  int    // of the line in the Log, if Number is not 0
	Indent int
	// Worth decides which quotes are shown when not all of them fit.
	Worth float32
	// Aligned keeps all of the indentation, as source code and carets need.
	Aligned bool
	// Marked is set for output whose absence the digest has to admit, whatever its worth.
	Marked bool
}

// QuoteLine quotes the line of log at index.
func QuoteLine(log *logline.Log, index int, worth float32) Quote {
	l := &log.Lines[index]
	pointed := index+1 < len(log.Lines) && log.Lines[index+1].Kind == logline.Pointer
	q := Quote{Text: l.Excerpt(quoteLimit), Number: l.Number, Index: index, Worth: worth}
	if l.Text != "" && (l.Text[0] == ' ' || l.Text[0] == '\t') {
		q.Indent = int(l.Indent)
	}
	q.Aligned = pointed || l.QuotesSource() || strings.HasPrefix(l.Body, "|")
	if !q.Aligned {
		q.Text = closeColumns(q.Text)
	}
	return q
}

// QuoteWhole restores what was cut from the quote of a line that is not too
// long. It reports whether the quote grew.
func (q *Quote) QuoteWhole(log *logline.Log) bool {
	text := strings.TrimLeft(log.Lines[q.Index].Text, " \t")
	if q.Number == 0 || len(text) <= quoteLimit || len(text) > wholeLimit {
		return false
	}
	q.Text = text
	return true
}

// closeColumns shortens the padding between columns. Spaces in a line with
// quotation marks may be data, and those after a gutter are indentation; both stay.
func closeColumns(s string) string {
	const padding = "      "
	if strings.ContainsAny(s, "\"'`") || strings.Index(s, padding) < len(padding) {
		return s
	}
	for {
		before, after, found := strings.Cut(s, padding)
		if !found {
			return s
		}
		s = before + "  " + strings.TrimLeft(after, " ")
	}
}

// Times returns the suffix of a line that stands for count lines, or "" if that is one.
func Times(log *logline.Log, count int, manner string) string {
	switch {
	case count <= 1:
		return ""
	case log.Partial():
		return fmt.Sprintf(" (×%d or more%s)", count, manner)
	}
	return fmt.Sprintf(" (×%d%s)", count, manner)
}

// Finding is one thing that a reader found: a bullet of the digest.
type Finding struct {
	Section Section
	// Caption says where the finding belongs, such as a file's name. It is
	// printed once above the findings that share it.
	Caption string
	Quotes  []Quote
	// Head is the quote that is shown whenever any other is.
	Head int
	// Inline joins the second quote to the first, after a colon.
	Inline bool
	// Passage marks consecutive lines with no head, of which any may be shown.
	// Each unbroken run of them becomes a bullet.
	Passage bool
	// Prefix shows no quote without all those before it.
	Prefix bool
	// Names holds the finding's own name, then those of its repeats. What is not quoted is named.
	Names []Name
	// Minor is set if the names get only room that is left over.
	Minor bool
	// Omitted counts the Marked lines that have no quote. FirstOmitted is the number of the first.
	Omitted, FirstOmitted int
}

// Omit records that the line of this number is left out.
func (f *Finding) Omit(number int) {
	f.Omitted++
	f.FirstOmitted = cmp.Or(f.FirstOmitted, number)
}

// Quoted marks, by index, the lines that findings may quote.
func Quoted(findings []Finding, lines int) []bool {
	quoted := make([]bool, lines)
	for _, f := range findings {
		for _, q := range f.Quotes {
			if q.Number > 0 && q.Worth > 0 {
				quoted[q.Index] = true
			}
		}
	}
	return quoted
}

// Remark returns a finding of one line in our own words.
func Remark(section Section, text string, worth float32) Finding {
	return Finding{Section: section, Quotes: []Quote{{Text: text, Worth: worth}}}
}

// Scale multiplies the worth of every quote.
func (f *Finding) Scale(factor float32) {
	for i := range f.Quotes {
		f.Quotes[i].Worth *= factor
	}
}

// Trim drops the quotes worth less than floor. A head worth less stays, with no
// worth, so that the finding can still be named.
func (f *Finding) Trim(floor float32) {
	head, kept := f.Head, f.Quotes[:0]
	isQuoted := f.Quotes[head].Worth >= floor
	for n, q := range f.Quotes {
		switch {
		case n == head:
			f.Head = len(kept)
			if !isQuoted {
				q.Worth = 0
			}
			kept = append(kept, q)
		case isQuoted && q.Worth >= floor:
			kept = append(kept, q)
		case isQuoted && q.Marked:
			f.Omit(q.Number)
		}
	}
	f.Quotes = kept
}

// ByPosition orders findings as they stand in the output.
func ByPosition(a, b Finding) int { return a.start() - b.start() }

// start returns the number of the first quoted line, or 0 if there is none.
func (f *Finding) start() int {
	for _, q := range f.Quotes {
		if q.Number > 0 {
			return q.Number
		}
	}
	return 0
}
