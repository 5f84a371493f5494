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
	// mostBlocks is how many blocks at each end of a long list become findings.
	mostBlocks = 1000
	// mostNames is how many repeats of one finding can be named.
	mostNames   = 5000
	longestName = 200
)

// group is the blocks that say exactly the same.
type group struct {
	finding int
	count   int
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
		scanner: s, result: Reading{Harmless: s.harmless, Taken: s.taken, Finished: s.finished}, detailed: s.detailedNames(),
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
		first := &f.result.Findings[g.finding]
		first.Quotes[first.Head].Suffix = evidence.Times(s.log, g.count, "")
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
	named := f.nameOf(b)
	identity := (exact*31+hash(named.String()))*31 + hash(b.caption+b.pkg)
	if f.counted[identity] {
		return
	}
	f.counted[identity] = true
	r.count(b)
	isKnownKind := f.alike[rough] > 0 || len(f.alike) >= 2*mostBlocks
	if g := f.groups[exact]; g != nil {
		f.addRepeat(g, b, named, nearEnd)
	} else if nearEnd || !isKnownKind {
		f.addFinding(b, named, exact, rough)
	}
}

func (f *folder) addRepeat(g *group, b *block, named evidence.Name, nearEnd bool) {
	g.count++
	if first := &f.result.Findings[g.finding]; len(first.Names) < mostNames {
		first.Names = append(first.Names, named)
	}
	if nearEnd && g.count <= mostQuotes {
		f.result.Findings = append(f.result.Findings, f.finding(b, weight.Spare))
	}
}

func (f *folder) addFinding(b *block, named evidence.Name, exact, rough uint64) {
	r := &f.result
	factor := weight.LaterReportCurve.At(f.ranks[b.class]) * weight.AlikeReportCurve.At(f.alike[rough])
	if b.class == crash && b.family == cmdline.Python && f.hasPythonTests {
		factor *= weight.StrayTracebackFactor
	}
	if f.alike[rough] == 0 {
		f.ranks[b.class]++
	}
	f.alike[rough]++
	f.factors[lastName(b.name)] = factor
	f.groups[exact] = &group{finding: len(r.Findings), count: 1}
	finding := f.finding(b, factor)
	finding.Names = []evidence.Name{named}
	r.Findings = append(r.Findings, finding)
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

// signatures hash what a block says, apart from where it happened: once
// exactly, and once without its numbers and names.
func (s *scanner) signatures(b *block) (exact, rough uint64) {
	const roughLines = 4
	head := &s.lines[b.head]
	if b.class != test {
		exact, rough = hash(b.message(head)), head.Shape
	}
	said, captured := 0, false
	for _, i := range b.lines {
		l := &s.lines[i]
		switch {
		case i == b.head || !s.saysWhy(b, l):
		case b.listing && !isRaised(l):
			if captured {
				exact = exact*31 + hash(l.Body)
			}
			captured = captured || startsCapture(l)
		default:
			exact = exact*31 + hash(afterPlace(l))
			if said < roughLines {
				rough = rough*31 + l.Shape
			}
			said++
		}
	}
	if b.class == test && said == 0 {
		exact = hash(head.Body)
	}
	return exact + uint64(b.class), rough + uint64(b.class)
}

// message returns what the head of a block says. One that gives only a place leaves that to the lines below.
func (b *block) message(head *logline.Line) string {
	switch {
	case b.class != mention && b.name != "":
		return b.name
	case b.class == diagnostic && len(b.lines) > 1:
		return ""
	}
	return head.Body
}

// saysWhy reports whether a line under a block's head is part of its message.
func (s *scanner) saysWhy(b *block, l *logline.Line) bool {
	isText := l.Kind == logline.Plain || l.Kind == logline.Warning || l.Guessed
	isNote := b.class == diagnostic && b.name != "" && strings.Contains(l.Body, "note:")
	return isText && !isNote && b.class != warning && !s.isListed(b, l)
}

func afterPlace(l *logline.Line) string {
	_, message, _ := strings.Cut(l.Body, l.Place())
	return message
}

// isListed reports whether the line is part of a listing of the test's source.
func (s *scanner) isListed(b *block, l *logline.Line) bool {
	isIndented := l.Indent > s.lines[b.head].Indent && l.Kind != logline.Frame
	return b.listing && (isIndented || strings.HasPrefix(l.Body, ">"))
}

func isLibrary(l *logline.Line) bool {
	return l.Kind == logline.LibraryFrame || l.Kind == logline.Advice || logline.InLibrary(l.Place())
}
