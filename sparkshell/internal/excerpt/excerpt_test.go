package excerpt

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestParseRange(t *testing.T) {
	for text, want := range map[string]Range{"4:8": {4, 8}, "4 : 8": {4, 8}, "4": {4, 4}, ":8": {1, 8}, "4:": {4, math.MaxInt}} {
		if got, err := ParseRange(text); got != want || err != nil {
			t.Errorf("ParseRange(%q) = %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "0:3", "8:4", "-1", "a:b", "1:2:3"} {
		if got, err := ParseRange(text); err == nil {
			t.Errorf("ParseRange(%q) = %v", text, got)
		}
	}
}

func FuzzParseRange(f *testing.F) {
	f.Add("4:8")
	f.Fuzz(func(t *testing.T, text string) {
		if r, err := ParseRange(text); err == nil && (r.First < 1 || r.First > r.Last) {
			t.Fatalf("ParseRange(%q) = %v", text, r)
		}
	})
}

func TestLinesAreCopiedExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		log := rapid.StringMatching(`[ab\r\n]{1,30}`).Draw(t, "log")
		lines := slices.Collect(strings.Lines(log))
		first := rapid.IntRange(1, len(lines)).Draw(t, "first")
		last := rapid.IntRange(first, len(lines)+2).Draw(t, "last")
		var got strings.Builder
		err := Lines(&got, strings.NewReader(log), Range{first, last})
		if want := strings.Join(lines[first-1:min(last, len(lines))], ""); got.String() != want || err != nil {
			t.Fatalf("got %q, %v; want %q", &got, err, want)
		}
	})
}

func TestGrepReadsPastLongLinesBOMAndCRLF(t *testing.T) {
	log := strings.Repeat("x", 3*bufferSize) + "\r\n\ufeffthe end\r\n"
	var got strings.Builder
	if err := Grep(&got, strings.NewReader(log), All(), regexp.MustCompile(`^the end$`)); got.String() != "2:the end\n" || err != nil {
		t.Errorf("got %q, %v", &got, err)
	}
}
