// Package digest condenses a command's output into a short report of what
// happened, with the evidence quoted as the tool printed it.
//
// A sieve keeps a bounded part of the output as it arrives. At the end, logline
// classifies the kept lines, the format and general readers (or answer) turn
// them into findings, and evidence fits those to the budget.
package digest

import (
	"strings"

	"omx/shared/cmdline"
	"omx/sparkshell/internal/digest/answer"
	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/digest/sieve"
	"omx/sparkshell/internal/digest/totals"
)

// Stream names the output stream that a chunk came from.
type Stream int

// The streams of a command.
const (
	Stdout Stream = iota
	Stderr
)

// Outcome is how the command ended. Known is false for piped text or a pane.
type Outcome struct {
	Known    bool
	ExitCode int
	Signal   string
}

func (o Outcome) failed() bool { return o.Known && (o.ExitCode != 0 || o.Signal != "") }

// ranToItsEnd reports that neither a signal nor timeout(1) stopped the command.
func (o Outcome) ranToItsEnd() bool {
	const timedOut, bySignal = 124, 128
	return o.Signal == "" && o.ExitCode != timedOut && o.ExitCode <= bySignal
}

// Reader takes in output as it arrives, in bounded memory.
type Reader struct {
	command  command
	sieve    *sieve.Sieve
	excerpt  *answer.Excerpt
	verdicts totals.GoVerdicts
}

// NewReader returns a Reader for the output of argv, which is nil for piped text.
func NewReader(argv []string) *Reader {
	r := &Reader{command: describe(argv)}
	r.excerpt = answer.New(r.command.answer)
	r.sieve = sieve.New(func(lines []byte) {
		r.excerpt.Observe(lines)
		r.verdicts.Observe(lines)
	})
	return r
}

// Write reads the next chunk of output. A chunk may end in the middle of a
// line, but the stream may change only between lines. Write does not retain p.
func (r *Reader) Write(s Stream, p []byte) {
	r.sieve.Write(s == Stderr, p)
}

// Report is what was found in the output.
type Report struct {
	// Family is the kind of tool, by its command line or else by its output.
	Family cmdline.Family
	// Recognised is set if a format reader knew the output.
	Recognised bool
	// IsAnswer is set if the output is itself the answer, as that of cat or rg is.
	IsAnswer bool
	// Classification is unknown, auth_error, type_error or test_failure.
	Classification string
	// EvidenceLines holds 1-based line numbers, the most telling first.
	EvidenceLines []int

	content evidence.Content
}

// Finish ends the output and reports on it. Call it once.
func (r *Reader) Finish(o Outcome) *Report { return r.report(logline.Read(r.sieve.Close()), o) }

// SoFar reports on the output of a command that still runs.
func (r *Reader) SoFar() *Report { return r.report(logline.Read(r.sieve.SoFar()), Outcome{}) }

func (r *Reader) report(log *logline.Log, o Outcome) *Report {
	rep := &Report{Family: r.command.family, IsAnswer: r.command.answer != cmdline.NoAnswer, Classification: "unknown"}
	if rep.IsAnswer {
		r.reportAnswer(rep, log, o)
	} else {
		r.reportWork(rep, log, o)
	}
	rep.EvidenceLines = evidence.Ranked(rep.content.Findings)
	return rep
}

// Digest is a Report fitted to a budget.
type Digest struct {
	// Text is the whole digest, in lines that end with a newline.
	Text string
	// Summary is the headline, and under it the other bullets of its section but the note.
	Summary string
	// Failures and Warnings hold the bullets of those sections.
	Failures, Warnings []string
	// LeftOut is set if evidence did not fit.
	LeftOut bool
}

// Fit renders the report in at most budget bytes, with note under the headline.
func (rep *Report) Fit(budget int, note string) Digest {
	page := rep.content.Render(note, budget)
	return Digest{
		Text:     page.Text,
		Summary:  strings.Join(append([]string{rep.content.Headline}, page.Items[evidence.Summary]...), "\n"),
		Failures: page.Items[evidence.Failures],
		Warnings: page.Items[evidence.Warnings],
		LeftOut:  page.LeftOut,
	}
}
