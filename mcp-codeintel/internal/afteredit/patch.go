package afteredit

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"omx/shared/codex/rollout"
	"omx/shared/project"
)

// parsePatch reads the text that the model gave to apply_patch. Unlike the rollout's
// record, it has no line numbers, and not the content of a deleted file.
func parsePatch(text, dir string) (changes []rollout.FileChange) {
	kinds := map[string]rollout.ChangeKind{"Add File": rollout.Added, "Delete File": rollout.Deleted, "Update File": rollout.Updated}
	var body strings.Builder
	finish := func() {
		if len(changes) > 0 {
			changes[len(changes)-1].Diff = body.String()
		}
		body.Reset()
	}
	for line := range strings.Lines(text) {
		marker, isMarker := strings.CutPrefix(line, "*** ")
		if !isMarker {
			body.WriteString(line)
			continue
		}
		word, path, _ := strings.Cut(strings.TrimSpace(marker), ": ")
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		if kind, ok := kinds[word]; ok {
			finish()
			changes = append(changes, rollout.FileChange{Kind: kind, Path: path})
		} else if word == "Move to" && len(changes) > 0 {
			changes[len(changes)-1].MovedTo = path
		} else if word == "End Patch" {
			break
		}
	}
	finish()
	return changes
}

// withRealPaths resolves the links in the changes' paths.
func withRealPaths(changes []rollout.FileChange) []rollout.FileChange {
	changes = slices.Clone(changes)
	for i, c := range changes {
		changes[i].Path = project.RealPrefix(c.Path)
		if c.MovedTo != "" {
			changes[i].MovedTo = project.RealPrefix(c.MovedTo)
		}
	}
	return changes
}

// hunk is a stretch of lines as it was and as it is.
type hunk struct {
	before, after []string
	line          int    // where after starts, from 0; -1 if not said
	anchor        string // a line above it, if the patch names one
}

func hunksOf(diff string) (hunks []hunk) {
	for line := range strings.Lines(diff) {
		line = strings.TrimRight(line, "\r\n")
		header, isHeader := strings.CutPrefix(line, "@@")
		if isHeader || len(hunks) == 0 {
			hunks = append(hunks, hunkAt(header, isHeader))
		}
		h := &hunks[len(hunks)-1]
		switch {
		case isHeader, strings.HasPrefix(line, `\`): // "\ No newline at end of file"
		case strings.HasPrefix(line, "-"):
			h.before = append(h.before, line[1:])
		case strings.HasPrefix(line, "+"):
			h.after = append(h.after, line[1:])
		default:
			line = strings.TrimPrefix(line, " ")
			h.before, h.after = append(h.before, line), append(h.after, line)
		}
	}
	return hunks
}

// hunkAt reads what follows "@@": " -1,2 +3,4 @@", or a line of the file.
func hunkAt(header string, isHeader bool) hunk {
	words := strings.Fields(header)
	if !isHeader {
		return hunk{line: -1}
	}
	if len(words) < 3 || words[2] != "@@" {
		return hunk{line: -1, anchor: strings.TrimSpace(header)}
	}
	first, count, _ := strings.Cut(words[1], ",")
	line, _ := strconv.Atoi(first)
	if count == "0" { // which names the line before
		line++
	}
	return hunk{line: max(line-1, 0)}
}

// undo returns the text that a diff was applied to. It fails if the text no longer has the diff's lines.
func undo(text, diff string) (string, bool) {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	var restored []string
	done := 0
	for _, h := range hunksOf(diff) {
		start, ok := h.find(lines, done)
		if !ok {
			return "", false
		}
		restored = append(append(restored, lines[done:start]...), h.before...)
		done = start + len(h.after)
	}
	return strings.Join(append(restored, lines[done:]...), "\n"), true
}

// find returns where the hunk's new lines stand: nearest to its line number, or else first after its anchor.
func (h hunk) find(lines []string, from int) (start int, found bool) {
	same := func(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) } // as Codex matches
	isAt := func(start int) bool {
		return start >= from && start+len(h.after) <= len(lines) && slices.EqualFunc(lines[start:start+len(h.after)], h.after, same)
	}
	expected := h.line
	switch {
	case expected >= 0:
	case len(h.before) == 0 && len(h.after) > 0: // with no context, Codex appends
		expected = len(lines) - len(h.after)
	case h.anchor != "":
		from += max(0, slices.IndexFunc(lines[from:], func(line string) bool { return same(line, h.anchor) })+1)
		expected = from
	default:
		expected = from
	}
	expected = min(expected, len(lines))
	for distance := range len(lines) + 1 {
		for _, start := range []int{expected + distance, expected - distance} {
			if isAt(start) {
				return start, true
			}
		}
	}
	return 0, false
}
