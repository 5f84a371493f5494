// Package digest condenses a command's output into a short report of what
// happened, with the evidence quoted as the tool printed it.
package digest

import (
	"bytes"
	"fmt"
	"strings"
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

// Reader takes in output as it arrives.
type Reader struct {
	name string
	tail []byte
}

// NewReader returns a Reader for the output of argv, which is nil for piped text.
func NewReader(argv []string) *Reader {
	if len(argv) == 0 {
		return &Reader{name: "input"}
	}
	return &Reader{name: argv[0]}
}

// Write reads the next chunk of output. It does not retain p.
func (r *Reader) Write(_ Stream, p []byte) {
	const keep = 2000
	r.tail = append(r.tail, p[max(0, len(p)-keep):]...)
	r.tail = r.tail[max(0, len(r.tail)-keep):]
}

// Report is what was found in the output.
type Report struct {
	Family         string
	Recognised     bool
	IsAnswer       bool
	Classification string
	// EvidenceLines holds 1-based line numbers, the most telling first.
	EvidenceLines []int

	summary  string
	failures []string
}

// Finish ends the output and reports on it.
func (r *Reader) Finish(o Outcome) *Report {
	rep := &Report{Family: "generic-shell", Classification: "unknown", summary: r.name + " finished"}
	if o.ExitCode != 0 {
		rep.summary = fmt.Sprintf("%s failed (exit %d)", r.name, o.ExitCode)
		rep.failures = strings.Split(string(bytes.TrimSpace(r.tail)), "\n")
	}
	return rep
}

// Digest is a Report fitted to a budget.
type Digest struct {
	Text               string
	Summary            string
	Failures, Warnings []string
	LeftOut            bool
}

// Fit renders the report in at most budget bytes, with note under the summary.
func (rep *Report) Fit(budget int, note string) Digest {
	text := "- summary: " + rep.summary + "\n  - " + note + "\n"
	if len(rep.failures) > 0 {
		text += "- failures:\n  - " + strings.Join(rep.failures, "\n  - ") + "\n"
	}
	text = strings.ToValidUTF8(text[:min(len(text), budget)], "")
	return Digest{Text: text, Summary: rep.summary, Failures: rep.failures}
}
