package format

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/has"
	"omx/sparkshell/internal/digest/logline"
)

const (
	// spare is the worth of what says nothing new: a repeat, or a mention of a
	// test whose details are quoted.
	spare = 0.14
	// alsoLimit is the room for the names of a finding's repeats.
	alsoLimit = 260
	// mostQuotes bounds the lines of one block that compete for the budget.
	mostQuotes = 400
)

// group is the blocks that say exactly the same.
type group struct {
	finding int
	count   int
	also    []string
	seen    map[string]bool
}

// reading turns the blocks into findings. Repeats are folded into a count, and
// a block is worth less for each one before it that differs only in its values.
func (s *scanner) reading() Reading {
	slices.SortStableFunc(s.blocks, func(a, b block) int { return a.head - b.head })
	r := Reading{Harmless: s.harmless, Taken: s.taken}
	detailed := s.detailedNames()
	groups := map[uint64]*group{}
	alike := map[uint64]int{}
	var ranks [harmless]int
	var mentions []*block
	weights := map[string]float32{}
	for i := range s.blocks {
		b := &s.blocks[i]
		r.Family = cmp.Or(r.Family, b.family)
		name := lastName(b.name)
		if b.class == mention && detailed[name] {
			mentions = append(mentions, b)
			continue
		}
		detailed[name] = detailed[name] || b.class == mention && name != ""
		exact, rough := s.signatures(b)
		label := s.label(b)
		if g := groups[exact]; g != nil {
			if !g.seen[label] {
				r.count(b)
				g.add(label)
				if g.count <= mostQuotes {
					r.Findings = append(r.Findings, s.finding(b, spare))
				}
			}
			continue
		}
		r.count(b)
		groups[exact] = &group{finding: len(r.Findings), count: 1, seen: map[string]bool{label: true}}
		weight := fade(ranks[b.class], 0.03, 0.55) * fade(alike[rough], 0.35, 0.1)
		if alike[rough] == 0 {
			ranks[b.class]++
		}
		alike[rough]++
		weights[name] = weight
		r.Findings = append(r.Findings, s.finding(b, weight))
	}
	// A runner's closing list has the fullest ids, so the last mention counts.
	for _, b := range slices.Backward(mentions) {
		weight := float32(spare)
		if name := lastName(b.name); s.thorough {
			weight = max(spare, 0.85*weights[name])
			delete(weights, name)
		}
		r.Findings = append(r.Findings, s.finding(b, weight))
	}
	for _, g := range groups {
		g.annotate(&r.Findings[g.finding], s.log.Partial())
	}
	return r
}

// fade falls from 1 towards floor as n grows.
func fade(n int, rate, floor float32) float32 {
	return floor + (1-floor)/(1+rate*float32(n)/(1-floor))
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
	g.seen[label] = true
	g.count++
	if len(g.also) < alsoLimit/4 {
		g.also = append(g.also, label)
	}
}

// annotate adds the count and the first names of the repeats to their finding.
func (g *group) annotate(f *evidence.Finding, partial bool) {
	if g.count == 1 {
		return
	}
	head := &f.Quotes[f.Head]
	if partial {
		head.Suffix = fmt.Sprintf(" (×%d or more)", g.count)
	} else {
		head.Suffix = fmt.Sprintf(" (×%d)", g.count)
	}
	names, size := g.also, 0
	for i, name := range names {
		if size += len(name) + 2; size > alsoLimit {
			names = append(names[:i:i], "…")
			break
		}
	}
	if f.Section == evidence.Failures && len(names[0]) > len("…") {
		f.Quotes = append(f.Quotes, evidence.Quote{Text: "also: " + strings.Join(names, ", "), Worth: 0.6 * head.Worth})
	}
}

// detailedNames collects the tests that have a block with details, under every
// name by which a bare mention may refer to them.
func (s *scanner) detailedNames() map[string]bool {
	names := map[string]bool{}
	for i := range s.blocks {
		b := &s.blocks[i]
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
		return strings.TrimSpace(b.name + " " + place[strings.LastIndexByte(place, '/')+1:])
	case b.class == test && len(b.lines) > 1:
		return s.lines[b.lines[1]].Body
	case b.class == mention:
		return b.name
	case b.caption != "":
		position, _, _ := strings.Cut(s.lines[b.head].Body, " ")
		return b.caption[strings.LastIndexByte(b.caption, '/')+1:] + ":" + position
	}
	return cmp.Or(place, s.lines[b.head].Body)
}

// signatures hash what a block says, apart from where it happened: once
// exactly, and once without its numbers and names.
func (s *scanner) signatures(b *block) (exact, rough uint64) {
	hash := fnv.New64a()
	head := &s.lines[b.head]
	said := 0
	if b.class != test {
		message := head.Body
		if b.class != mention && b.name != "" {
			message = b.name
		}
		// A heading that gives only a place leaves the message to the lines below.
		if b.class != diagnostic || b.name != "" || len(b.lines) == 1 {
			_, _ = hash.Write([]byte(message))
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
		if b.listing && !strings.HasPrefix(l.Body, "E ") {
			continue
		}
		message := l.Body
		if place := l.Place(); place != "" {
			_, message, _ = strings.Cut(message, place)
		}
		_, _ = hash.Write([]byte(message))
		if said < 4 {
			rough = rough*31 + l.Shape
		}
		said++
	}
	if b.class == test && said == 0 {
		_, _ = hash.Write([]byte(head.Body))
	}
	return hash.Sum64() + uint64(b.class), rough + uint64(b.class)
}

// isListed reports whether the line is part of a listing of the test's source.
func (s *scanner) isListed(b *block, l *logline.Line) bool {
	return b.listing && (l.Indent > s.lines[b.head].Indent && l.Kind != logline.Frame || strings.HasPrefix(l.Body, ">"))
}

func isLibrary(l *logline.Line) bool {
	return l.Kind == logline.LibraryFrame || l.Kind == logline.Advice || logline.InLibrary(l.Place())
}

// finding quotes a block, and weighs each of its lines.
func (s *scanner) finding(b *block, weight float32) evidence.Finding {
	f := evidence.Finding{Section: evidence.Failures, Caption: b.caption, Inline: b.inline && len(b.lines) > 1}
	if b.class == warning {
		f.Section = evidence.Warnings
	}
	lines := b.lines
	if weight <= spare && len(lines) > 12 {
		lines = lines[:max(12, slices.Index(lines, b.head)+1)]
	}
	for n, worth := range s.worths(b, lines) {
		i := lines[n]
		if i == b.head {
			f.Head = len(f.Quotes)
		} else if len(lines) > mostQuotes && worth < spare {
			continue
		}
		q := evidence.QuoteLine(s.log, i, worth*weight)
		if i == b.head {
			q.Brief = brief(b, &s.lines[i])
		}
		f.Quotes = append(f.Quotes, q)
	}
	return f
}

// brief is a test's heading without the runner's decoration, or "".
func brief(b *block, head *logline.Line) string {
	if b.class == test && (b.inline || has.Prefix(head.Body, "_", "----")) {
		return logline.Clip(b.name, 300)
	}
	return ""
}

// worths weighs the lines of a block by their kind. Each kind fades as it
// repeats, so that a long trace or log cannot crowd out the cause at its end.
func (s *scanner) worths(b *block, lines []int) []float32 {
	worths := make([]float32, len(lines))
	shapes := map[uint64]int{}
	var frames, libraryFrames, telling, plain int
	captured := false
	order := slices.All(lines)
	if strings.Contains(s.lines[b.head].Body, "Traceback") {
		order = slices.Backward(lines) // the innermost frame comes last
	}
	for n, i := range order {
		l := &s.lines[i]
		worth := l.Telling()
		captured = captured || b.listing && strings.Contains(l.Body, "-- Captured ")
		switch {
		case i == b.head:
			worth = 1
		case b.class == warning:
			worth = spare
			if n == 1 && l.Place() != "" && !strings.Contains(l.Body, "note:") {
				worth = 0.95
			}
		case b.listing && !captured && strings.HasPrefix(l.Body, ">"):
			worth = 0.6 * fade(frames, 0.2, 0.1)
		case !captured && s.isListed(b, l), b.class == diagnostic && logline.InLibrary(l.Place()):
			worth = min(worth, 0.12)
		case b.class == diagnostic && isQuotedSource(l) && n > 0 && logline.InLibrary(s.lines[b.head].Place()):
			worth = min(worth, 0.12)
		case l.Kind == logline.LibraryFrame && s.thorough:
			worth = 0.45 * fade(libraryFrames, 0.3, 0.1)
			libraryFrames++
		case l.Kind == logline.Frame || l.Kind == logline.Culprit:
			worth *= fade(frames, 0.12, 0.05)
			frames++
		case worth > 0.7:
			worth *= fade(telling, 0.03, 0.2) * fade(shapes[l.Shape], 0.15, 0.1)
			telling++
		default:
			worth *= fade(plain, 0.06, 0.05) * fade(shapes[l.Shape], 0.3, 0.05)
			plain++
		}
		if s.thorough && b.class != warning && l.Kind != logline.LibraryFrame && !l.Routine() {
			// Whole blocks read better than scraps, and there is the whole budget to spend.
			worth = max(worth, 0.36*fade(n, 0.03, 0.1))
		}
		if captured {
			worth *= 0.6
		}
		shapes[l.Shape]++
		worths[n] = worth
	}
	return worths
}
