package format

import (
	"cmp"
	"hash/fnv"
	"slices"
	"strings"

	"omx/shared/cmdline"
	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/digest/weight"
)

const (
	// alsoLimit is the room for the names of a finding's repeats.
	alsoLimit = 260
	// mostBlocks is how many blocks at each end of a long list become findings.
	mostBlocks = 1000
)

// group is the blocks that say exactly the same.
type group struct {
	finding int
	count   int
	also    []string
}

// folder turns blocks into findings. Repeats are folded into a count, and a
// block is worth less for each one before it that differs only in its values.
type folder struct {
	*scanner
	result   Reading
	detailed map[string]bool
	groups   map[uint64]*group // by exact signature
	counted  map[uint64]bool   // by exact signature and label, as runners print some reports twice
	alike    map[uint64]int    // by rough signature
	ranks    [harmless]int
	factors  map[string]float32 // by test name
	mentions []*block

	hasPythonTests bool
}

func (s *scanner) reading() Reading {
	slices.SortFunc(s.blocks, func(a, b *block) int { return a.head - b.head })
	f := &folder{
		scanner: s, result: Reading{Harmless: s.harmless, Taken: s.taken}, detailed: s.detailedNames(),
		groups: map[uint64]*group{}, counted: map[uint64]bool{}, alike: map[uint64]int{}, factors: map[string]float32{},
		hasPythonTests: slices.ContainsFunc(s.blocks, func(b *block) bool { return b.class == test && b.family == cmdline.Python }),
	}
	for i, b := range s.blocks {
		f.fold(b, i < mostBlocks || i >= len(s.blocks)-mostBlocks)
	}
	// A runner's closing list has the fullest ids, so the last mention counts.
	for _, b := range slices.Backward(f.mentions) {
		factor := float32(weight.Spare)
		if name := lastName(b.name); s.inJob {
			factor = max(factor, weight.JobMentionFactor*f.factors[name])
			delete(f.factors, name)
		}
		f.result.Findings = append(f.result.Findings, s.finding(b, factor))
	}
	for _, g := range f.groups {
		g.annotate(&f.result.Findings[g.finding], s.log)
	}
	return f.result
}

// fold counts a block. It becomes a finding if it is near either end of the
// list, or the first of its kind.
func (f *folder) fold(b *block, nearEnd bool) {
	r := &f.result
	r.Family = cmp.Or(r.Family, b.family)
	name := lastName(b.name)
	if b.class == mention && f.detailed[name] {
		if nearEnd {
			f.mentions = append(f.mentions, b)
		}
		return
	}
	if b.class == mention && name != "" {
		f.detailed[name] = true
	}
	exact, rough := f.signatures(b)
	label := f.label(b)
	identity := (exact*31+hash(label))*31 + hash(b.caption)
	if f.counted[identity] {
		return
	}
	f.counted[identity] = true
	r.count(b)
	if g := f.groups[exact]; g != nil {
		g.add(label)
		if nearEnd && g.count <= mostQuotes {
			r.Findings = append(r.Findings, f.finding(b, weight.Spare))
		}
		return
	}
	if !nearEnd && (f.alike[rough] > 0 || len(f.alike) >= 2*mostBlocks) {
		return
	}
	factor := weight.LaterReportCurve.At(f.ranks[b.class]) * weight.AlikeReportCurve.At(f.alike[rough])
	if b.class == crash && b.family == cmdline.Python && f.hasPythonTests {
		factor *= weight.StrayTracebackFactor
	}
	if f.alike[rough] == 0 {
		f.ranks[b.class]++
	}
	f.alike[rough]++
	f.factors[name] = factor
	f.groups[exact] = &group{finding: len(r.Findings), count: 1}
	r.Findings = append(r.Findings, f.finding(b, factor))
}

func hash(s string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(s))
	return h.Sum64()
}

func (r *Reading) count(b *block) {
	switch b.class {
	case test, mention:
		r.Tests++
	case diagnostic:
		r.Errors++
	case crash:
		r.Crashes++
	case warning:
		r.Warnings++
	case harmless:
	}
}

func (g *group) add(label string) {
	g.count++
	if len(g.also) < alsoLimit/4 {
		g.also = append(g.also, label)
	}
}

// annotate adds the count and the first names of the repeats to their finding.
func (g *group) annotate(f *evidence.Finding, log *logline.Log) {
	if g.count == 1 {
		return
	}
	head := &f.Quotes[f.Head]
	head.Suffix = evidence.Times(log, g.count, "")
	names, size := g.also, 0
	for i, name := range names {
		size += len(name) + 2
		if size > alsoLimit {
			names = append(names[:i:i], "…")
			break
		}
	}
	if f.Section == evidence.Failures && len(names[0]) > len("…") {
		f.Quotes = append(f.Quotes, evidence.Quote{Text: "also: " + strings.Join(names, ", "), Worth: weight.RepeatNamesFactor * head.Worth})
	}
}

// detailedNames collects the tests that have a block with details, under every
// name by which a bare mention may refer to them.
func (s *scanner) detailedNames() map[string]bool {
	names := map[string]bool{}
	for _, b := range s.blocks {
		for parent := parentOf(b.name); b.inline && parent != ""; parent = parentOf(parent) {
			names[lastName(parent)] = true
		}
		if b.class != test {
			continue
		}
		// Some runners give the name on the line below, after the suite's.
		below, _, _ := strings.Cut(s.lines[b.lines[1]].Body, " [")
		for _, name := range []string{b.name, strings.TrimSuffix(below, ":")} {
			for range 12 {
				names[lastName(name)] = true
				_, name, _ = strings.Cut(name, " ")
			}
		}
	}
	delete(names, "")
	return names
}

// lastName drops the file, class and suite from a test's name.
func lastName(name string) string {
	name, parameters, _ := strings.Cut(name, "[")
	for _, separator := range []string{"::", " › ", " > ", "."} {
		if at := strings.LastIndex(name, separator); at >= 0 && !strings.HasSuffix(name, ".py") {
			name = name[at+len(separator):]
		}
	}
	return name + parameters
}

// label names a block among its repeats.
func (s *scanner) label(b *block) string {
	place := ""
	for _, i := range b.lines {
		if l := &s.lines[i]; place == "" && !isLibrary(l) {
			place = l.Place()
		}
	}
	switch {
	case b.class == test && b.name != "":
		place = cmp.Or(place, b.caption)
		return strings.TrimSpace(b.name + " " + place[strings.LastIndexByte(place, '/')+1:])
	case b.class == test && len(b.lines) > 1:
		return s.lines[b.lines[1]].Body
	case b.class == mention:
		return b.name
	case b.caption != "":
		position, _, _ := strings.Cut(s.lines[b.head].Body, " ")
		return b.caption[strings.LastIndexByte(b.caption, '/')+1:] + ":" + position
	}
	if at := slices.IndexFunc(b.lines, func(i int) bool { return s.lines[i].Kind == logline.Frame }); place == "" && at >= 0 {
		return s.lines[b.lines[at]].Body
	}
	return cmp.Or(place, s.lines[b.head].Body)
}

// signatures hash what a block says, apart from where it happened: once
// exactly, and once without its numbers and names.
func (s *scanner) signatures(b *block) (exact, rough uint64) {
	head := &s.lines[b.head]
	said := 0
	if b.class != test {
		message := head.Body
		if b.class != mention && b.name != "" {
			message = b.name
		}
		// A heading that gives only a place leaves the message to the lines below.
		if b.class != diagnostic || b.name != "" || len(b.lines) == 1 {
			exact = exact*31 + hash(message)
		}
		rough = head.Shape
	}
	for _, i := range b.lines {
		l := &s.lines[i]
		if i == b.head || b.class == warning || s.isListed(b, l) || l.Kind != logline.Plain && l.Kind != logline.Warning {
			continue
		}
		if b.class == diagnostic && b.name != "" && strings.Contains(l.Body, "note:") {
			continue
		}
		if b.listing && !isRaised(l) {
			continue
		}
		message := l.Body
		if place := l.Place(); place != "" {
			_, message, _ = strings.Cut(message, place)
		}
		exact = exact*31 + hash(message)
		if said < 4 {
			rough = rough*31 + l.Shape
		}
		said++
	}
	if b.class == test && said == 0 {
		exact = hash(head.Body)
	}
	return exact + uint64(b.class), rough + uint64(b.class)
}

// isListed reports whether the line is part of a listing of the test's source.
func (s *scanner) isListed(b *block, l *logline.Line) bool {
	return b.listing && (l.Indent > s.lines[b.head].Indent && l.Kind != logline.Frame || strings.HasPrefix(l.Body, ">"))
}

func isLibrary(l *logline.Line) bool {
	return l.Kind == logline.LibraryFrame || l.Kind == logline.Advice || logline.InLibrary(l.Place())
}
