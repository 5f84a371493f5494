package page

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestListPagesJoinToTheList(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		items := rapid.SliceOf(rapid.String()).Draw(t, "items")
		budget := rapid.IntRange(0, 100).Draw(t, "budget")
		got, more := List(items, 0, budget)
		for got = slices.Clone(got); more.NextOffset != 0; {
			if more.Total != len(items) {
				t.Fatalf("the total is %d, want %d", more.Total, len(items))
			}
			var shown []string
			shown, more = List(items, more.NextOffset, budget)
			got = append(got, shown...)
		}
		if !slices.Equal(got, items) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestDocumentPagesJoinToTheText(t *testing.T) {
	if part := Document(strings.Repeat("x", DocumentBudget), 0); part.Paged {
		t.Error("a document within the budget was paged")
	}
	text := strings.Repeat("가나다😀", 10_000)
	var got strings.Builder
	for part := Document(text, 0); ; part = Document(text, part.NextOffset) {
		if !part.Paged || !utf8.ValidString(part.Content) {
			t.Fatalf("the page at %d is not marked as one, or splits a character", part.Offset)
		}
		got.WriteString(part.Content)
		if part.NextOffset == 0 {
			break
		}
	}
	if got.String() != text {
		t.Error("the pages do not join to the text")
	}
}

func TestLine(t *testing.T) {
	for text, want := range map[string]string{" a\r\n\x1bb \n": "a b", "가나다라": "가나…", "abcdef \n": "abcdef"} {
		if got := Line(text, 6); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
