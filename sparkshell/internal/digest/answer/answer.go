// Package answer shortens output that is itself the answer, such as search
// results, a commit log or a diff. It sees all of the output, so its totals are true.
package answer

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"

	"omx/shared/page"
	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/digest/weight"
)

// Kind is a kind of answer.
type Kind uint8

// The kinds of answer. None is for commands whose output is a report on their work.
const (
	None Kind = iota
	Text
	Matches
	Commits
	Diff
	Paths
)

const (
	// mostGroups bounds the files, commits or folders that are remembered.
	mostGroups = 2000
	// mostSamples bounds the lines remembered in all.
	mostSamples = 4000
	sampleLimit = 200
)

// group is the lines about one file, commit or folder.
type group struct {
	name           string
	count, removed int
	samples        []evidence.Quote
}

// Excerpt collects the groups of an answer as its lines go by.
type Excerpt struct {
	kind Kind
	// groups holds the first mostGroups groups. After those, current is a scratch group.
	groups  []*group
	byName  map[string]*group
	current *group
	name    []byte // of current
	inHunk  bool

	lines, samples         int
	groupTotal             int
	countTotal, removedAll int
}

// New returns an empty Excerpt.
func New(kind Kind) *Excerpt {
	return &Excerpt{kind: kind, byName: map[string]*group{}}
}

// Observe reads a run of whole lines.
func (e *Excerpt) Observe(lines []byte) {
	if e.kind == None || e.kind == Text {
		return
	}
	for line := range bytes.Lines(lines) {
		if e.lines++; e.lines == 1 {
			line = bytes.TrimPrefix(line, []byte("\ufeff"))
		}
		if bytes.IndexByte(line[:min(len(line), 16)], 0x1b) >= 0 {
			line = []byte(logline.Clean(string(bytes.TrimSuffix(line, []byte("\n")))))
		}
		switch e.kind {
		case Matches:
			e.readMatch(line)
		case Commits:
			e.readCommit(line)
		case Diff:
			e.readDiff(line)
		default:
			e.readPath(line)
		}
	}
}

// enter makes the group of this name the current one.
func (e *Excerpt) enter(name []byte) {
	if e.current != nil && bytes.Equal(name, e.name) {
		return
	}
	e.name = append(e.name[:0], name...)
	if known := e.byName[string(name)]; known != nil {
		e.current = known
		return
	}
	e.groupTotal++
	switch {
	case len(e.groups) < mostGroups:
		e.current = &group{name: logline.Clip(logline.Clean(string(name)), sampleLimit)}
		e.groups = append(e.groups, e.current)
		e.byName[string(name)] = e.current
	case e.groupTotal == mostGroups+1:
		e.current = &group{}
	}
}

// sample remembers a line of the current group, if it has fewer than limit.
func (e *Excerpt) sample(line []byte, limit int) {
	g := e.current
	if len(g.samples) >= limit || e.samples >= mostSamples && len(g.samples) > 0 || e.groupTotal > mostGroups {
		return
	}
	text := logline.Clean(string(bytes.TrimSuffix(line[:min(len(line), 4*sampleLimit)], []byte("\n"))))
	g.samples = append(g.samples, evidence.Quote{Text: logline.Clip(text, sampleLimit)})
	e.samples++
}

func (e *Excerpt) count() {
	e.current.count++
	e.countTotal++
}

// readMatch reads "file:line:text" or "file:text", and skips lines of context.
func (e *Excerpt) readMatch(line []byte) {
	file, rest, found := bytes.Cut(line[:min(len(line), 1000)], []byte(":"))
	if !found {
		return
	}
	if e.current == nil || !bytes.Equal(file, e.name) {
		if !bytes.ContainsAny(file, "./") || bytes.ContainsAny(file, "\t(=\"") || isContext(file) {
			return
		}
		e.enter(file)
	}
	e.count()
	e.sample(rest, 40)
}

// isContext recognises the start of "file-12-text".
func isContext(s []byte) bool {
	for part := range bytes.SplitSeq(s, []byte("-")) {
		if len(part) > 0 && len(bytes.TrimLeft(part, "0123456789")) == 0 {
			return bytes.Contains(s[:bytes.Index(s, append([]byte("-"), part...))+1], []byte("."))
		}
	}
	return false
}

// readCommit keeps each commit's short id, author, date and subject.
func (e *Excerpt) readCommit(line []byte) {
	const shortID = 10
	if id, ok := bytes.CutPrefix(line, []byte("commit ")); ok && len(id) > shortID {
		e.enter(id[:shortID])
		return
	}
	if e.current == nil || e.current.count > 0 {
		return
	}
	if author, ok := bytes.CutPrefix(line, []byte("Author: ")); ok {
		author, _, _ = bytes.Cut(author, []byte(" <"))
		e.sample(author, 3)
	} else if date, ok := bytes.CutPrefix(line, []byte("Date: ")); ok {
		e.sample(bytes.TrimSpace(date), 3)
	} else if subject, ok := bytes.CutPrefix(line, []byte("    ")); ok {
		e.sample(subject, 3)
		e.count()
	}
}

// readDiff counts each file's added and removed lines, and keeps the first ones.
func (e *Excerpt) readDiff(line []byte) {
	switch {
	case len(line) == 0:
	case bytes.HasPrefix(line, []byte("diff ")):
		line = bytes.TrimSpace(line)
		at := bytes.LastIndex(line, []byte(" b/")) + len(" b/")
		if at < len(" b/") {
			at = bytes.LastIndexByte(line, ' ') + 1
		}
		e.enter(line[at:])
		e.inHunk = false
	case e.current == nil:
	case line[0] == '@':
		e.inHunk = true
		e.sample(line, 200)
	case e.inHunk && line[0] == '+':
		e.count()
		e.sample(line, 200)
	case e.inHunk && line[0] == '-':
		e.current.removed++
		e.removedAll++
		e.sample(line, 200)
	}
}

// readPath groups a list of paths by folder.
func (e *Excerpt) readPath(line []byte) {
	at := bytes.LastIndexByte(line, '/') + 1
	e.enter(line[:at])
	e.count()
	e.sample(line[at:], 40)
}

// Findings returns the totals and the excerpt. ok is false if the output did
// not have the expected form.
func (e *Excerpt) Findings() (totals string, findings []evidence.Finding, ok bool) {
	switch {
	case e.groupTotal == 0, e.kind == Matches && e.countTotal*20 < e.lines, e.kind == Paths && e.groupTotal == 1:
		return "", nil, false
	case e.kind == Commits:
		return page.Count(e.groupTotal, "commit"), e.commitFindings(), true
	case e.kind == Diff:
		totals = fmt.Sprintf("%s changed, +%d -%d", page.Count(e.groupTotal, "file"), e.countTotal, e.removedAll)
	case e.kind == Matches:
		totals = page.Count(e.countTotal, "matching line") + " in " + page.Count(e.groupTotal, "file")
	case e.groupTotal > mostGroups:
		// A walk comes back to a folder, which is then no longer told from a new one.
		totals = fmt.Sprintf("%s in over %d folders", page.Count(e.countTotal, "path"), mostGroups)
	default:
		totals = page.Count(e.countTotal, "path") + " in " + page.Count(e.groupTotal, "folder")
	}
	for n, g := range e.groups {
		findings = append(findings, e.groupFinding(g, n))
	}
	return totals, findings, true
}

// groupFinding lists a group. The first groups' samples and the later groups'
// names take turns, so that the excerpt shows both what and where.
func (e *Excerpt) groupFinding(g *group, n int) evidence.Finding {
	title := fmt.Sprintf("%s (%d)", g.name, g.count)
	switch {
	case e.kind == Diff:
		title = fmt.Sprintf("%s (+%d -%d)", g.name, g.count, g.removed)
	case g.name == "":
		title = "./" + title
	}
	f := evidence.Remark(evidence.Summary, title, weight.Decay(weight.GroupNameRate, float32(n)))
	for i, q := range g.samples {
		q.Worth = weight.Sample / (1 + weight.SampleGroupRate*float32(n) + weight.SampleLineRate*float32(i))
		if e.kind == Diff {
			q.Worth = weight.Change / (1 + weight.ChangeGroupRate*float32(n) + weight.ChangeLineRate*float32(i))
		}
		f.Quotes = append(f.Quotes, q)
	}
	f.Prefix = true
	return f
}

func (e *Excerpt) commitFindings() []evidence.Finding {
	list := evidence.Finding{Prefix: true}
	for n, g := range e.groups {
		text := g.name
		if len(g.samples) == 3 {
			text += fmt.Sprintf(" %s (%s, %s)", g.samples[2].Text, g.samples[0].Text, day(g.samples[1].Text))
		} else if len(g.samples) > 0 {
			text += " " + g.samples[len(g.samples)-1].Text
		}
		list.Quotes = append(list.Quotes, evidence.Quote{Text: text, Worth: 1 / float32(1+n)})
	}
	return []evidence.Finding{list}
}

// day shortens git's default date to the day.
func day(date string) string {
	if t, err := time.Parse("Mon Jan 2 15:04:05 2006 -0700", date); err == nil {
		return t.Format(time.DateOnly)
	}
	return date
}

// Ends returns the start of a text, and a little of its end. Of a text that only
// counts, a few lines say all.
func Ends(log *logline.Log) []evidence.Finding {
	reach := 1000
	if onlyCounts(log) {
		reach = 3
	}
	start := evidence.Finding{Caption: "starts:", Prefix: true}
	end := evidence.Finding{Caption: "ends:", Passage: true}
	for i, l := range log.Lines {
		fromStart, toEnd := float32(i), float32(len(log.Lines)-1-i)*weight.TextEndRate
		if l.Kind == logline.Blank || min(i+1, len(log.Lines)-i) > reach {
			continue
		}
		q := evidence.QuoteLine(log, i, weight.TextEnd/(1+min(fromStart, toEnd)))
		q.Aligned = true
		if fromStart <= toEnd {
			start.Quotes = append(start.Quotes, q)
		} else {
			end.Quotes = append(end.Quotes, q)
		}
	}
	return []evidence.Finding{start, end}
}

// onlyCounts reports whether all lines are the same but for one number.
func onlyCounts(log *logline.Log) bool {
	const digits = "0123456789"
	around := func(s string) [2]string {
		at := max(0, strings.IndexAny(s, digits))
		return [2]string{s[:at], strings.TrimLeft(s[at:], digits)}
	}
	return !slices.ContainsFunc(log.Lines, func(l logline.Line) bool { return around(l.Text) != around(log.Lines[0].Text) })
}

// Preamble returns what precedes the first file of a diff, such as a commit's message.
func Preamble(log *logline.Log) []evidence.Finding {
	const mostLines = 12
	f := evidence.Finding{Prefix: true}
	for i, l := range log.Lines {
		if strings.HasPrefix(l.Text, "diff ") || len(f.Quotes) == mostLines {
			break
		}
		if l.Kind != logline.Blank {
			f.Quotes = append(f.Quotes, evidence.QuoteLine(log, i, weight.Full))
		}
	}
	return []evidence.Finding{f}
}
