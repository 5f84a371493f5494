// Package format reads the reports of known test runners, compilers and
// linters. It recognises them by content, so it does not matter which command
// ran them or what else is in the log.
package format

import (
	"strings"

	"omx/shared/cmdline"
	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/has"
	"omx/sparkshell/internal/digest/logline"
)

const (
	longestBlock = 2000
	// lookBack is how far above its start a block's opener may be.
	lookBack = 200
)

// Reading is what the format readers made of a log.
type Reading struct {
	Findings []evidence.Finding
	// Harmless marks, by index, lines that are known not to report a failure.
	Harmless []bool
	// Taken marks the lines that belong to a known report, harmless or not.
	Taken []bool
	// Finished marks the harmless lines of steps that went well beside one that failed.
	Finished []bool
	// Family is that of the tool whose report came first, if it shows.
	Family cmdline.Family

	Tests, Errors, Crashes, Warnings int
}

// Failures is the number of failed tests, errors and crashes.
func (r *Reading) Failures() int { return r.Tests + r.Errors + r.Crashes }

// Take marks lines that the digest gives in another way, so that they are not quoted.
func (r *Reading) Take(lines []int) {
	for _, i := range lines {
		r.Taken[i] = true
	}
}

// block is the lines that report one test, diagnostic or crash.
type block struct {
	family  cmdline.Family
	class   class
	head    int    // index of the line that names it
	lines   []int  // with head, in the order in which they are quoted
	name    string // of the test; for a diagnostic, its message
	caption string
	pkg     string // the Go package of a test
	listing bool
	inline  bool // quoted as "name: first line"
}

// matcher is a rule that is ready for use.
type matcher struct {
	*rule
	start, stop, opener, after, under, caption logline.Pattern

	enabled     bool
	lastCaption string
	captionAt   int
}

type scanner struct {
	log      *logline.Log
	lines    []logline.Line
	failed   bool
	inJob    bool
	matchers []matcher
	// watchers are the matchers that depend on earlier lines.
	watchers []*matcher
	blocks   []*block
	taken    []bool
	harmless []bool
	finished []bool
}

// Mode says how much is known of a run, and wanted from it.
type Mode uint8

const (
	// Wary trusts only layouts that nothing but a failure has.
	Wary Mode = iota
	// Failed is for a run that is known to have failed.
	Failed
	// FailedJob is for a failed CI job. It cannot be run again for details, so
	// full test ids and the top of every trace are wanted too.
	FailedJob
)

// Read finds the known reports in log.
func Read(log *logline.Log, mode Mode) Reading {
	s := &scanner{
		log: log, lines: log.Lines, failed: mode != Wary, inJob: mode == FailedJob,
		matchers: make([]matcher, len(rules)),
		taken:    make([]bool, len(log.Lines)), harmless: make([]bool, len(log.Lines)), finished: make([]bool, len(log.Lines)),
	}
	for i := range rules {
		r := &rules[i]
		s.matchers[i] = matcher{
			rule: r, enabled: r.after == expr{},
			start: r.start.ready(), stop: r.stop.ready(), opener: r.opener.ready(), after: r.after.ready(),
			under: r.under.ready(), caption: r.caption.ready(),
		}
		if r.after != (expr{}) || r.caption != (expr{}) {
			s.watchers = append(s.watchers, &s.matchers[i])
		}
	}
	if s.failed {
		s.readImageBuild()
	}
	s.readGoTests()
	s.readOpened()
	for i := range s.lines {
		if s.lines[i].Kind == logline.Blank {
			continue
		}
		s.watch(i)
		if !s.taken[i] && !s.readRule(i) {
			s.readDiagnostic(i)
		}
	}
	return s.reading()
}

func (e expr) ready() logline.Pattern { return logline.NewPattern(e.hint, e.pattern) }

// readOpened reads the blocks that are named at their end, before other rules
// take their first lines.
func (s *scanner) readOpened() {
	for j := range s.matchers {
		m := &s.matchers[j]
		for i := 0; m.rule.opener != (expr{}) && i < len(s.lines); i++ {
			if !s.taken[i] && m.start.Matches(&s.lines[i]) {
				s.readRule(i)
			}
		}
	}
}

func (s *scanner) watch(i int) {
	l := &s.lines[i]
	for _, m := range s.watchers {
		m.enabled = m.enabled || m.after.Matches(l)
		if l.Indent <= 1 && m.caption.Matches(l) {
			m.lastCaption, m.captionAt = logline.Clip(l.Body, 200), i
		}
	}
}

// match returns the first rule that starts a block at line i.
func (s *scanner) match(i int) (*matcher, string) {
	l := &s.lines[i]
	if l.Kind == logline.Pass || l.Kind == logline.Blank {
		return nil, ""
	}
	for j := range s.matchers {
		m := &s.matchers[j]
		if m.rule.under != (expr{}) && (i == 0 || !m.under.Matches(&s.lines[i-1])) {
			continue
		}
		if name, ok := m.start.Match(l); ok && m.enabled && (s.failed || !m.loose || l.Kind == logline.Warning) {
			return m, name
		}
	}
	return nil, ""
}

func (s *scanner) readRule(i int) bool {
	m, name := s.match(i)
	if m == nil {
		return false
	}
	b := block{family: m.family, class: m.class, head: i, name: name, caption: m.lastCaption, listing: m.listing}
	if b.class == diagnostic && s.isWarning(m, i) {
		b.class = warning
	}
	if b.caption != "" {
		s.taken[m.captionAt] = true
	}
	s.add(b, s.opening(m, i), s.end(m, i))
	return true
}

// isWarning reports whether the diagnostic at line i is a warning. Biome says so two lines below.
func (s *scanner) isWarning(m *matcher, i int) bool {
	if m.extent == ruled && i+2 < len(s.lines) {
		return has.Prefix(s.lines[i+2].Body, "! ", "⚠ ", "i ", "ℹ ")
	}
	return s.lines[i].Kind == logline.Warning
}

// add records a block that spans the lines from first to just before end.
func (s *scanner) add(b block, first, end int) {
	for i := first; i < end; i++ {
		if s.lines[i].Kind != logline.Blank && !s.taken[i] {
			b.lines = append(b.lines, i)
		}
		s.taken[i] = true
		s.harmless[i] = b.class == harmless
	}
	if b.class == test && len(b.lines) == 1 {
		b.class = mention
	}
	if b.class != harmless {
		s.blocks = append(s.blocks, &b)
	}
}

// setAside marks lines as harmless.
func (s *scanner) setAside(lines []int) {
	for _, i := range lines {
		s.taken[i], s.harmless[i] = true, true
	}
}

// opening returns the index at which the block named at head begins.
func (s *scanner) opening(m *matcher, head int) int {
	if m.rule.opener == (expr{}) {
		return head
	}
	first := head
	for i := head - 1; i >= max(0, head-lookBack); i-- {
		if s.taken[i] {
			if m.start.Matches(&s.lines[i]) && first == head {
				return i + 1 // the verdict of the test before
			}
			break
		}
		if !m.opener.Matches(&s.lines[i]) {
			continue
		}
		// A title between two rules belongs to the block.
		if first < head || s.lines[i].Kind != logline.Rule {
			return i + 1
		}
		first = i + 1
	}
	return first
}

// end returns the index just past the block that starts at head.
func (s *scanner) end(m *matcher, head int) int {
	limit := min(len(s.lines), head+longestBlock)
	for i := head + 1; i < limit; i++ {
		l := &s.lines[i]
		if s.lines[i-1].Number+1 < l.Number || isRunnerMark(l) || m.stop.Matches(l) {
			return i
		}
		if m.extent == traceback && l.Kind != logline.Blank && l.Indent <= s.lines[head].Indent {
			return i + 1
		}
		if !s.continues(m, head, i) {
			return i
		}
	}
	return limit
}

// continues reports whether line i still belongs to the block that starts at head.
func (s *scanner) continues(m *matcher, head, i int) bool {
	l := &s.lines[i]
	deeper := l.Indent > s.lines[head].Indent
	switch m.extent {
	case traceback:
		return true
	case indented:
		return l.Kind == logline.Blank || (deeper && l.Kind != logline.Pass) || l.QuotesSource()
	case comments:
		return deeper || ((l.Kind == logline.Blank || s.isComment(i)) && !s.startsTest(i))
	case paragraph:
		return l.Kind != logline.Blank && l.Kind != logline.Pass && !s.startsTest(i)
	case ruled:
		return !strings.HasSuffix(l.Body, "━━")
	case section:
		return s.continuesSection(m, head, i)
	case oneLine:
	}
	return false
}

// isComment recognises a TAP comment on the test above. After a YAML block, a comment is the title of the next test.
func (s *scanner) isComment(i int) bool {
	l := &s.lines[i]
	return strings.HasPrefix(l.Body, "#") && l.Kind != logline.Pass && l.Kind != logline.Totals && s.lines[i-1].Body != "..."
}

func (s *scanner) continuesSection(m *matcher, head, i int) bool {
	l := &s.lines[i]
	switch {
	case m.class == harmless:
		return l.Kind != logline.Totals
	case m.listing:
		return !m.start.Matches(l) // pytest quotes the whole output of a test, which may hold anything
	case has.Suffix(l.Body, "===") && has.Part(l.Body, "= FAILURES =", "= ERRORS ="):
		return false // pytest's report begins
	}
	isRunners := (l.Kind == logline.Pass || l.Kind == logline.Totals) && l.Indent <= s.lines[head].Indent+2
	return !isRunners && !s.startsTest(i)
}

func (s *scanner) startsTest(i int) bool {
	m, _ := s.match(i)
	return m != nil && (m.class == test || m.class == mention || m.class == harmless)
}

// isRunnerMark recognises the lines that a CI runner puts between commands.
func isRunnerMark(l *logline.Line) bool {
	return l.Indent == 0 && (l.Kind == logline.Command || has.Prefix(l.Text, "##[error]Process", `The command "`))
}
