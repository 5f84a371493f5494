package pane

import (
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestOverlapFindsExactlyWhatWasWritten(t *testing.T) {
	const height = 5
	rapid.Check(t, func(t *rapid.T) {
		var next uint64
		write := func(count int) (lines []uint64) {
			for range count {
				next++
				lines = append(lines, next)
			}
			return lines
		}
		before := write(rapid.IntRange(30, 60).Draw(t, "lines"))
		gone := rapid.IntRange(0, 15).Draw(t, "lost at the top")
		redrawn := rapid.IntRange(0, height).Draw(t, "redrawn")
		kept := slices.Clone(before[gone : len(before)-redrawn])
		if rapid.Bool().Draw(t, "the top line lost its start") {
			kept[0] = 0
		}
		now := slices.Concat(kept, write(rapid.IntRange(0, 20).Draw(t, "new")))
		if got := overlap(before, now, height); got != len(kept) {
			t.Fatalf("got %d, want %d", got, len(kept))
		}
	})
}

func TestOutputThatRepeatsAnOldRunIsNew(t *testing.T) {
	before := []uint64{1, 2, 3, 4, 5, 6, 7, 8, 9}
	for _, afterClear := range [][]uint64{{1, 2, 3}, {3, 4, 5, 6}, {8, 9}, nil} {
		if got := overlap(before, afterClear, 2); got != 0 {
			t.Errorf("%v: %d lines count as seen", afterClear, got)
		}
	}
}

func TestLastLookOfVersion1IsRecognised(t *testing.T) {
	stored, err := os.ReadFile("testdata/v1/one-two-three.seen")
	if err != nil {
		t.Fatal(err)
	}
	now := []uint64{hash("one"), hash("two"), hash("three"), hash("four")}
	if seen := overlap(decode(stored), now, 10); seen != 3 {
		t.Errorf("%d lines count as seen, want 3", seen)
	}
}
