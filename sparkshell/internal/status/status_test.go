package status

import (
	"strings"
	"testing"
)

func TestLatestLine(t *testing.T) {
	for tail, want := range map[string]string{
		"one\ntwo\n\n  \n":                   "two",
		"10%\r20%\r":                         "20%",
		"\x1b]0;title\a\x1b[1mbold\x1b[0m\n": "bold",
		"a\tb\a\x1b":                         "a b",
		"\xa9 cut":                           "cut",
		strings.Repeat("한", 500):             strings.Repeat("한", maxLatest),
	} {
		if got := latestLine([]byte(tail)); got != want {
			t.Errorf("latestLine(%q) = %q, want %q", tail, got, want)
		}
	}
}
