package format

import (
	"slices"
	"strings"

	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/logline"
)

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
