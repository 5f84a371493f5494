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
	identity := (exact*31+hash(named.String()))*31 + hash(b.caption)
	if f.counted[identity] {
		return
	}
	f.counted[identity] = true
	r.count(b)
	if g := f.groups[exact]; g != nil {
		g.count++
		if first := &r.Findings[g.finding]; len(first.Names) < mostNames {
			first.Names = append(first.Names, named)
		}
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

// nameOf names a block among its repeats.
func (s *scanner) nameOf(b *block) evidence.Name {
	head := &s.lines[b.head]
	name := splitPlace(s.placeOf(b))
	switch {
	case b.class == test || b.class == mention:
		name.Test = b.name
		if b.name == "" && len(b.lines) > 1 {
			name.Test = s.lines[b.lines[1]].Body
		}
		if name.File == "" && b.caption != "" {
			name.File = strings.TrimSpace(strings.TrimPrefix(b.caption, "FAIL"))
		}
	case b.class == crash && b.name != "":
		name.Test = b.name
	case b.caption != "":
		position, _, _ := strings.Cut(head.Body, " ")
		name = evidence.Name{File: b.caption, Position: ":" + position}
	case name.File == "" && strings.HasSuffix(head.Body, "━━"):
		name.File, _, _ = strings.Cut(head.Body, " ")
	case name.File == "":
		name.Test = head.Body
		if at := slices.IndexFunc(b.lines, func(i int) bool { return s.lines[i].Kind == logline.Frame }); at >= 0 {
			name.Test = s.lines[b.lines[at]].Body
		}
	}
	name.Test = logline.Clip(name.Test, longestName)
	return name
}

// placeOf returns the block's first place in the project, or "".
func (s *scanner) placeOf(b *block) string {
	for _, i := range b.lines {
		if l := &s.lines[i]; !isLibrary(l) && !l.QuotesSource() && l.Place() != "" {
			return l.Place()
		}
	}
	return ""
}

func splitPlace(place string) evidence.Name {
	file := strings.TrimRight(place, "0123456789:,()[]")
	return evidence.Name{File: file, Position: place[len(file):]}
}

// signatures hash what a block says, apart from where it happened: once
// exactly, and once without its numbers and names.
func (s *scanner) signatures(b *block) (exact, rough uint64) {
	head := &s.lines[b.head]
	said, captured := 0, false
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
			if captured {
				exact = exact*31 + hash(l.Body)
			}
			captured = captured || startsCapture(l)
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
