package conflict

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"omx/mcp-memory/internal/entry"
	"omx/mcp-memory/internal/memoryfile"
	"omx/shared/testenv"
)

func textsOf(entries []*entry.Entry) (texts []string) {
	for _, e := range entries {
		texts = append(texts, e.Text)
	}
	slices.Sort(texts)
	return texts
}

// drawEdits adds notes at any place, and removes some.
func drawEdits(t *rapid.T, file *memoryfile.File, name string) *memoryfile.File {
	for i := range rapid.IntRange(1, 3).Draw(t, "edits") {
		list := file.List(entry.Note)
		at := rapid.IntRange(0, len(list)).Draw(t, "place")
		var err error
		if at < len(list) && rapid.Bool().Draw(t, "remove") {
			file, _, err = file.Remove(func(e *entry.Entry) bool { return e == list[at] })
		} else {
			note, _ := memoryfile.NewNote("c", fmt.Sprint(name, i), fmt.Sprint(name, " time ", i))
			text, _ := file.Insert(at, &note)
			file, err = memoryfile.Parse(text)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return file
}

// Whatever git makes of two sides, the result has what either added and not what either removed.
func TestAnyMergeByGitGivesTheRightEntries(t *testing.T) {
	env := testenv.New(t)
	rapid.Check(t, func(t *rapid.T) {
		base := drawEdits(t, new(memoryfile.File), "base")
		ours, theirs := drawEdits(t, base, "ours"), drawEdits(t, base, "theirs")
		lineEnd := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end")
		for name, file := range map[string]*memoryfile.File{"base": base, "ours": ours, "theirs": theirs} {
			env.Write(name, strings.ReplaceAll(file.Text(), "\n", lineEnd))
		}
		text, _ := env.Command("git", "merge-file", "-p", "ours", "base", "theirs").Output() // it fails for a conflict

		merged, err := memoryfile.Parse(string(text))
		if sides, isConflict := Split(string(text)); isConflict {
			merged, _, err = sides.WithStages(base.Text(), ours.Text(), theirs.Text()).Memory(func(q Question) Side {
				t.Fatalf("asked about %v", q)
				return ""
			})
		}
		removed := slices.Concat(entry.Without(base.Entries(), ours.Entries()), entry.Without(base.Entries(), theirs.Entries()))
		want := textsOf(entry.Without(slices.Concat(ours.Entries(), theirs.Entries()), removed))
		if err != nil || !slices.Equal(textsOf(merged.Entries()), want) {
			t.Fatalf("got %v, want %q from\n%s", err, want, text)
		}
	})
}

func TestMarkersOutOfOrderAreNoConflict(t *testing.T) {
	for _, text := range []string{"a\n=======\n", "<<<<<<< a\nb\n", "<<<<<<< a\n<<<<<<< b\n=======\n>>>>>>> c\n", "x <<<<<<< a\n"} {
		if _, isConflict := Split(text); isConflict {
			t.Errorf("%q was split", text)
		}
	}
}
