package jsonl

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestObjectsGivesEveryLineOnceAndInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var reader Reader // one for all files, as in a scan
	for _, count := range []int{0, 3, 3 * batchLines, 1, 500} {
		var text strings.Builder
		var want, got []Line
		for i := range count {
			size := random.IntN(100)
			if random.IntN(200) == 0 {
				size = random.IntN(2 * batchBytes)
			}
			line := Line{fmt.Sprintf(`{"%d":"%s"}`, i, strings.Repeat("x", size)), int64(text.Len())}
			if random.IntN(10) == 0 {
				text.WriteString(line.Text[:len(line.Text)-1] + "\n")
				line.Text = ""
			} else {
				text.WriteString(line.Text + "\r\n")
			}
			want = append(want, line)
		}
		err := reader.Objects(strings.NewReader(text.String()), func(int) bool { return true }, func(line Line) {
			got = append(got, Line{strings.Clone(line.Text), line.Offset})
		})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%d lines came as %d, or changed (%v)", count, len(got), err)
		}
	}
}

func TestObjectsStopsWhenNoMoreIsWanted(t *testing.T) {
	for _, line := range []string{"{}\n", "damaged\n"} {
		lines := 0
		err := new(Reader).Objects(strings.NewReader(strings.Repeat(line, 5*batchLines)), func(int) bool { return false }, func(Line) { lines++ })
		if err != nil || lines > batchLines+1 {
			t.Errorf("%d lines of %q came after the stop (%v)", lines, line, err)
		}
	}
}
