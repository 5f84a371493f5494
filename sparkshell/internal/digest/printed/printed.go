// Package printed chooses from the output that is neither a failure nor routine:
// what tests print, coverage, timings, skip reasons, and the results of unknown tools.
package printed

import (
	"cmp"
	"slices"
	"strings"

	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/format"
	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/digest/weight"
)

const (
	caption = "output:"
	// fewAlike is how many lines of one shape are each worth quoting, and fewAlikeResults the same with Distinct.
	fewAlike, fewAlikeResults = 3, 12
	// oddLines is how many of the most unusual lines are kept even beside many failures.
	oddLines = 3
	// mostWarnings is how many warnings of tests are quoted whatever else there is.
	mostWarnings = 12
	// mostLines bounds the lines that compete for the budget.
	mostLines = 2000
)

// Want says how much of the output the reader of the digest is after.
type Want uint8

const (
	// Little is for output beside a verdict that says what happened.
	Little Want = iota
	// Brief is All for output up to briefBytes, such as a build's table of sizes, and else Little.
	Brief
	// Distinct is for a tool whose output is its result. Lines that repeat are counted.
	Distinct
	// All is for a command whose options asked for the output.
	All
)

const (
	// triflingBytes is so little that choosing among the lines saves nothing.
	triflingBytes = 400
	// littleBytes is how much is quoted with Little. Tests may print as much again before their repeats are folded.
	littleBytes = 800
	briefBytes  = 2000
)

// candidate is a line that may be quoted.
type candidate struct {
	index int
	role  role
	// alike counts the lines of its shape, and repeat those before it.
	alike, repeat int
	score         float32
	// byTest is set if a runner says that a test printed the line.
	byTest bool
	// keepsRepeats is set if the line is wanted even if many others have its shape.
	keepsRepeats bool
}

// Find returns the output that others does not quote.
func Find(log *logline.Log, known *format.Reading, others []evidence.Finding, want Want) evidence.Finding {
	all := candidates(log, known, evidence.Quoted(others, len(log.Lines)), want == All)
	size, byTests := 0, 0
	for _, c := range all {
		if c.role != text {
			continue
		}
		size += len(log.Lines[c.index].Text)
		if c.byTest {
			byTests += len(log.Lines[c.index].Text)
		}
	}
	if want == Brief {
		want = All
		if size > briefBytes {
			want = Little
		}
	}
	for n := range all {
		c := &all[n]
		isFew := (c.byTest && byTests <= littleBytes) || (want == Little && size <= triflingBytes)
		c.keepsRepeats = want == All || isFew || (want == Distinct && c.alike <= fewAlikeResults)
	}
	return quote(log, all, choose(log, all, want))
}

func candidates(log *logline.Log, known *format.Reading, quoted []bool, asked bool) []candidate {
	var all []candidate
	shapes := map[uint64]int{}
	for i, role := range rolesOf(log, known, asked) {
		if role == routine {
			continue
		}
		shape := log.Lines[i].Shape
		if !quoted[i] {
			all = append(all, candidate{index: i, role: role, repeat: shapes[shape], byTest: known.Harmless[i]})
		}
		shapes[shape]++
	}
	for n := range all {
		c, l := &all[n], &log.Lines[all[n].index]
		c.alike = shapes[l.Shape]
		c.score = weight.Decay(weight.PrintedAlikeRate, float32(c.repeat))
		if l.Crowded {
			c.score *= weight.PrintedInListFactor
		}
		c.score *= 1 + weight.PrintedOddBonus*max(l.Oddness, l.Alarm)
	}
	return all
}

// choose returns the worth of the candidates to quote, by their position in all.
func choose(log *logline.Log, all []candidate, want Want) map[int]float32 {
	order := make([]int, len(all))
	for n := range order {
		order[n] = n
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(all[b].score, all[a].score) })

	worths := map[int]float32{}
	room, odd, reports, warnings := littleBytes, 0, 0, 0
	for _, n := range order {
		c, l := all[n], &log.Lines[all[n].index]
		switch {
		case c.role == result:
			worths[n] = weight.ReportTotal
		case c.role == report && reports < mostLines:
			worths[n] = reportWorth(l)
			reports++
		case c.role != text, len(worths)-reports >= mostLines, !want.takes(c, l):
		case c.byTest && l.Kind == logline.Warning && warnings < mostWarnings:
			worths[n] = weight.Printed
			warnings++
		case want == Little && !c.keepsRepeats && len(l.Text) > room:
		case c.alike == 1 && !l.Crowded && odd < oddLines:
			worths[n] = weight.PrintedOdd
			room -= len(l.Text)
			odd++
		default:
			worths[n] = weight.Printed * c.score
			room -= len(l.Text)
		}
	}
	return worths
}

// takes reports whether a printed line is wanted if there is room for it.
func (w Want) takes(c candidate, l *logline.Line) bool {
	isRare := c.alike <= fewAlike
	switch {
	case c.keepsRepeats:
		return true
	case !isRare && c.repeat > 0:
		return false
	case w == Distinct, c.byTest, l.Place() != "", l.Alarm >= weight.Clear:
		return true
	}
	// A list beside a verdict is most likely of the tests that passed, or of the work that was done.
	isListed := l.Crowded && l.Oddness < weight.OddInListFloor
	return isRare && !isListed && !strings.HasPrefix(l.Text, "[INFO] ")
}

func quote(log *logline.Log, all []candidate, worths map[int]float32) evidence.Finding {
	f := evidence.Finding{Section: evidence.Summary, Caption: caption, Passage: true}
	folded := map[uint64]bool{} // the shapes whose first line stands for all
	times := 0                  // how often the last quote stands in a row
	for n, c := range all {
		l := &log.Lines[c.index]
		worth, chosen := worths[n]
		if c.role == skipVerdict {
			worth, chosen = worths[n-1] // it names the test whose reason stands above it
		}
		switch last := len(f.Quotes) - 1; {
		case !chosen && (folded[l.Shape] || c.role == skipVerdict):
		case !chosen:
			f.Omit(l.Number)
		case last >= 0 && c.keepsRepeats && log.Lines[f.Quotes[last].Index].Text == l.Text:
			times++
			f.Quotes[last].Suffix = evidence.Times(log, times, "")
		default:
			q := evidence.QuoteLine(log, c.index, worth)
			q.Marked = true
			if !c.keepsRepeats && c.role == text && c.alike > fewAlike {
				q.Suffix, folded[l.Shape] = evidence.Times(log, c.alike, " alike"), true
			}
			f.Quotes, times = append(f.Quotes, q), 1
		}
	}
	return f
}
