package jsonl

import (
	"strings"
	"testing"
)

// Each line stands at its offset, where it is read again later, and no text is passed over.
func FuzzEach(f *testing.F) {
	f.Add("\ufeff{\"a\":1}\r\n\n \t{}\n\r{\"cut")
	var reader Reader
	f.Fuzz(func(t *testing.T, text string) {
		done := 0
		skip := func(to int) {
			if gap := strings.ReplaceAll(text[done:to], "\ufeff", ""); strings.TrimSpace(gap) != "" {
				t.Errorf("%q was passed over", gap)
			}
		}
		err := reader.Each(strings.NewReader(text), func(line Line) bool {
			if !strings.HasPrefix(text[line.Offset:], line.Text) {
				t.Fatalf("%q is not at %d", line.Text, line.Offset)
			}
			skip(int(line.Offset))
			done = int(line.Offset) + len(line.Text)
			return true
		})
		if skip(len(text)); err != nil {
			t.Error(err)
		}
	})
}
