package briefing

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"omx/mcp-memory/internal/entry"
)

func TestABriefingFitsAndOwnsUpToWhatItOmits(t *testing.T) {
	kinds := []entry.Kind{entry.Fact, entry.Note, entry.Directive, entry.Priority, entry.Working, entry.Manual}
	rapid.Check(t, func(t *rapid.T) {
		var entries []*entry.Entry
		for _, size := range rapid.SliceOfN(rapid.IntRange(1, 300), 0, 30).Draw(t, "sizes") {
			kind := rapid.SampledFrom(kinds).Draw(t, "kind")
			entries = append(entries, &entry.Entry{Kind: kind, Text: strings.Repeat("가\n", size) + "END"})
		}
		problem := rapid.SampledFrom([]error{nil, errors.New(strings.Repeat("bad ", 99))}).Draw(t, "problem")
		budget := rapid.IntRange(MinBudget, 3000).Draw(t, "budget")
		text := Write(entries, problem, budget)
		complete := strings.Count(text, "END") == len(entries)
		if len(text) > budget || !utf8.ValidString(text) || complete == strings.Contains(text, "Left out: ") {
			t.Fatalf("%d bytes:\n%s", len(text), text)
		}
	})
}

func TestNotesComeNewestFirstWithSecretsMasked(t *testing.T) {
	got := Write([]*entry.Entry{
		{Kind: entry.Passage, Text: "# Title"},
		{Kind: entry.Manual, Text: "undated"},
		{Kind: entry.Note, Text: "newest", Time: "2026-01-01T23:00:00-05:00"},
		{Kind: entry.Working, Text: "API_KEY=zq81hd7sk2mv93xa", Time: "2026-01-02T01:00:00Z"},
	}, nil, DefaultBudget)
	if want := "Notes, newest first:\n- newest\n- [working] API_KEY=[REDACTED]\n- [manual] undated\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
