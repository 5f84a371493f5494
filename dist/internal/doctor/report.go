package doctor

import (
	"fmt"
	"io"
	"slices"

	"omx/shared/page"
)

// A finding is the result of one check.
type finding struct {
	subject, text string
	fix           string // of a problem
}

// Report is what a checkup found.
type Report struct {
	problems, notes, passed []finding
}

func (r *Report) problem(subject, text, fix string) {
	r.problems = append(r.problems, finding{subject, text, fix})
}

func (r *Report) note(subject, text string) {
	r.notes = append(r.notes, finding{subject: subject, text: text})
}

func (r *Report) pass(subject, text string) {
	r.passed = append(r.passed, finding{subject: subject, text: text})
}

// HasProblems reports whether something needs doing.
func (r *Report) HasProblems() bool { return len(r.problems) > 0 }

// Print writes what needs doing first. The checks that passed are only counted, unless verbose is set.
func (r *Report) Print(out io.Writer, verbose bool) {
	line := func(status, subject, text string) { fmt.Fprintf(out, "%-8s %s: %s\n", status, subject, text) }
	for _, f := range r.problems {
		line("PROBLEM", f.subject, f.text)
		line("", "fix", f.fix)
	}
	for _, f := range r.notes {
		line("note", f.subject, f.text)
	}
	passed := page.Count(len(r.passed), "check") + " passed"
	if verbose {
		for _, f := range r.passed {
			line("ok", f.subject, f.text)
		}
	} else {
		passed += "; --verbose lists them"
	}
	found := "No problems"
	if r.HasProblems() {
		found = page.Count(len(r.problems), "problem")
	}
	fmt.Fprintf(out, "%s found. %s.\n", found, passed)
}

// Lines returns each finding as one sentence, problems first.
func (r *Report) Lines() []string {
	var lines []string
	for _, f := range r.problems {
		lines = append(lines, f.text+"; "+f.fix)
	}
	for _, f := range slices.Concat(r.passed, r.notes) {
		lines = append(lines, f.text)
	}
	return lines
}
