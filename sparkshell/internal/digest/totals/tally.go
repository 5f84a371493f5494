package totals

import (
	"fmt"
	"slices"
	"strings"

	"omx/shared/page"
	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/digest/weight"
)

const (
	digits = "0123456789"
	// mostLines is how many lines one summary may have, and reach how far apart they may be.
	mostLines = 4
	reach     = 12
	// longestText is the most bytes quoted of a summary.
	longestText = 300
)

// cargoTotals adds up the tallies of "cargo test", which prints one for each test program.
func (r Run) cargoTotals() Totals {
	var t Totals
	var passed, failed, ignored, filtered int
	for i := range r.Log.Lines {
		body, ok := strings.CutPrefix(r.Log.Lines[i].Body, "test result: ")
		if !ok || r.Known.Taken[i] || !r.Steps.Covers(i) {
			continue
		}
		var verdict string
		var p, f, g, measured, out int
		if _, err := fmt.Sscanf(body, "%s %d passed; %d failed; %d ignored; %d measured; %d filtered", &verdict, &p, &f, &g, &measured, &out); err == nil {
			passed, failed, ignored, filtered = passed+p, failed+f, ignored+g, filtered+out
			t.Lines = append(t.Lines, i)
		}
	}
	if len(t.Lines) == 0 || r.Filtered || r.Log.Partial() {
		return Totals{}
	}
	t.Text = fmt.Sprintf("%d passed; %d failed; %d ignored", passed, failed, ignored)
	if filtered > 0 {
		t.Text += fmt.Sprintf("; %d filtered out", filtered)
	}
	if len(t.Lines) > 1 {
		t.Text += " in " + page.Count(len(t.Lines), "test program")
	}
	t.Failures, t.Printed = failed > 0, true
	return t
}

// tallies quotes the last summary of the log. Of several alike, such as one for
// each suite, it prefers the last that counts a failure, then the largest.
// Beside totals that were counted already, only another runner's summary is quoted.
func (r Run) tallies(counted Totals) Totals {
	lines := r.Log.Lines
	var all, picked []int
	last := -1
	for i := len(lines) - 1; i >= 0; i-- {
		if !r.isTally(i) || (counted.Text != "" && !isOtherRunners(&lines[i])) {
			continue
		}
		all = append(all, i)
		alike := slices.IndexFunc(picked, func(j int) bool { return sameForm(&lines[j], &lines[i]) })
		switch {
		case alike >= 0 && outranks(&lines[i], &lines[picked[alike]]):
			picked[alike] = i
		case alike < 0 && len(picked) < mostLines && (last < 0 || last-i <= reach):
			picked, last = append(picked, i), i
		}
	}
	slices.Sort(picked)
	t := Totals{Printed: true, Lines: picked}
	var parts []string
	summaries := len(all)
	for _, i := range picked {
		parts = append(parts, strings.Join(strings.Fields(strings.Trim(lines[i].Body, "=!#ℹ ")), " "))
		t.Failures = t.Failures || lines[i].Alarm >= weight.Clear
		summaries = min(summaries, countAlike(lines, all, &lines[i]))
	}
	t.Text = logline.Clip(strings.Join(parts, "; "), longestText)
	if summaries > 1 {
		t.Text += fmt.Sprintf(" (1 of %d summaries)", summaries)
	}
	return t
}

func (r Run) isTally(i int) bool {
	l := &r.Log.Lines[i]
	return l.Kind == logline.Totals && !r.Known.Taken[i] && r.Steps.Covers(i) && strings.ContainsAny(l.Body, "123456789")
}

func isOtherRunners(l *logline.Line) bool {
	return !strings.HasPrefix(l.Body, "test result:") && (strings.Contains(l.Body, " passed") || strings.Contains(l.Body, " failed"))
}

// sameForm reports whether two tallies count the same kind of thing, as those of two suites do.
func sameForm(a, b *logline.Line) bool {
	return a.Shape == b.Shape || (labelOf(a) != "" && labelOf(a) == labelOf(b))
}

// labelOf returns the label before a tally's first number, such as "Tests:". All of pytest's rules are one label.
func labelOf(l *logline.Line) string {
	label := strings.TrimSpace(l.Body[:max(0, strings.IndexAny(l.Body, digits))])
	if strings.HasPrefix(label, "=") {
		return "="
	}
	if !strings.Contains(label, ":") {
		return ""
	}
	return label
}

// countAlike counts the tallies of the same form as one. A runner that repeats its summary word for word counts once.
func countAlike(lines []logline.Line, tallies []int, one *logline.Line) int {
	texts := map[string]bool{}
	for _, i := range tallies {
		if sameForm(&lines[i], one) {
			texts[lines[i].Text] = true
		}
	}
	return len(texts)
}

func outranks(a, b *logline.Line) bool {
	if failsA, failsB := a.Alarm >= weight.Clear, b.Alarm >= weight.Clear; failsA != failsB {
		return failsA
	}
	return firstNumber(a.Body) > firstNumber(b.Body)
}

func firstNumber(s string) (n int) {
	_, _ = fmt.Sscanf(s[max(0, strings.IndexAny(s, digits)):], "%d", &n)
	return n
}
