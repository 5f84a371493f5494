// Package answer shortens output that is itself the answer, such as search
// results, a commit log or a diff. It sees all of the output, so its totals are true.
package answer

import (
	"bytes"
	"fmt"
	"time"

	"omx/shared/cmdline"
	"omx/shared/page"
	"omx/shared/textfile"
	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/digest/weight"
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
	kind cmdline.Answer
	// groups holds the first mostGroups groups. After those, current is a scratch group.
	groups  []*group
	byName  map[string]*group
	current *group
	name    []byte // of current
	inHunk  bool
	// unreadable is set after a line of another form. Totals would then be false.
	unreadable bool

	lines, samples         int
	groupTotal             int
	countTotal, removedAll int
}

// New returns an empty Excerpt.
func New(kind cmdline.Answer) *Excerpt {
	return &Excerpt{kind: kind, byName: map[string]*group{}}
}

// Observe reads a run of whole lines.
func (e *Excerpt) Observe(lines []byte) {
	if e.kind == cmdline.NoAnswer || e.kind == cmdline.Text || e.kind == cmdline.Log {
		return
	}
	for line := range bytes.Lines(lines) {
		e.lines++
		if e.lines == 1 {
			line = bytes.TrimPrefix(line, []byte(textfile.BOM))
		}
		if bytes.IndexByte(line[:min(len(line), 16)], 0x1b) >= 0 {
			line = []byte(logline.Clean(string(bytes.TrimSuffix(line, []byte("\n")))))
		}
		switch e.kind {
		case cmdline.Matches:
			e.readMatch(line)
		case cmdline.Commits:
			e.readCommit(line)
		case cmdline.Diff:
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
	isFull := e.samples >= mostSamples && len(g.samples) > 0
	if isFull || len(g.samples) >= limit || e.groupTotal > mostGroups {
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

// readMatch reads "file:line:text" or "file:text".
func (e *Excerpt) readMatch(line []byte) {
	const longestName = 1000
	file, rest, found := bytes.Cut(line[:min(len(line), longestName)], []byte(":"))
	if e.current == nil || !bytes.Equal(file, e.name) {
		if !found || bytes.ContainsAny(file, "\t\"") || isCutInName(file, rest) {
			e.unreadable = true
			return
		}
		e.enter(file)
	}
	e.count()
	e.sample(rest, 40)
}

// isCutInName reports whether the colon between before and after seems not to end a file's
// name: before is a line's number, or the name goes on, as in "logs/10:30:00.log:".
func isCutInName(before, after []byte) bool {
	if len(bytes.Trim(before, "0123456789")) == 0 {
		return true
	}
	if bytes.LastIndexByte(before, '.') > bytes.LastIndexByte(before, '/') {
		return false
	}
	word, _, _ := bytes.Cut(after, []byte(" "))
	dot := bytes.IndexByte(word, '.')
	return dot >= 0 && bytes.IndexByte(word[dot:], ':') >= 0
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
		e.unreadable = e.unreadable || bytes.HasPrefix(line, []byte("diff --cc")) // a merge has a column for each parent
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
	case e.groupTotal == 0, e.unreadable, e.kind == cmdline.Paths && e.groupTotal == 1:
		return "", nil, false
	case e.kind == cmdline.Commits:
		return page.Count(e.groupTotal, "commit"), e.commitFindings(), true
	case e.kind == cmdline.Diff:
		totals = fmt.Sprintf("%s changed, +%d -%d", page.Count(e.groupTotal, "file"), e.countTotal, e.removedAll)
	case e.kind == cmdline.Matches:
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
	case e.kind == cmdline.Diff:
		title = fmt.Sprintf("%s (+%d -%d)", g.name, g.count, g.removed)
	case g.name == "":
		title = "./" + title
	}
	f := evidence.Remark(evidence.Summary, title, weight.Decay(weight.GroupNameRate, float32(n)))
	for i, q := range g.samples {
		q.Worth = weight.Sample / (1 + weight.SampleGroupRate*float32(n) + weight.SampleLineRate*float32(i))
		if e.kind == cmdline.Diff {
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
