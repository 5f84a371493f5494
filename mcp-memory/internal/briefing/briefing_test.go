package briefing

import (
	"fmt"
	"slices"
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
		notices := slices.Repeat([]string{strings.Repeat("bad ", 99)}, rapid.IntRange(0, 4).Draw(t, "notices"))
		budget := rapid.IntRange(MinBudget, 3000).Draw(t, "budget")
		text := Briefing{Entries: entries, Notices: notices}.Write(budget)
		complete := strings.Count(text, "END") == len(entries)
		if len(text) > budget || !utf8.ValidString(text) || complete == strings.Contains(text, "Left out: ") {
			t.Fatalf("%d bytes:\n%s", len(text), text)
		}
	})
}

func TestNotesComeNewestFirstWithSecretsMasked(t *testing.T) {
	got := Briefing{Entries: []*entry.Entry{
		{Kind: entry.Passage, Text: "# Title"},
		{Kind: entry.Manual, Text: "undated"},
		{Kind: entry.Note, Text: "newest", Time: "2026-01-01T23:00:00-05:00"},
		{Kind: entry.Working, Text: "API_KEY=zq81hd7sk2mv93xa", Time: "2026-01-02T01:00:00Z"},
	}}.Write(DefaultBudget)
	if want := "Notes, newest first:\n- newest\n- [manual] undated\nWorking notes, newest first:\n- API_KEY=[REDACTED]\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoKindPushesAnotherOut(t *testing.T) {
	kinds := []entry.Kind{entry.Directive, entry.Fact, entry.Note, entry.Working}
	for _, crowded := range kinds {
		entries := []*entry.Entry{{Kind: entry.Priority, Text: "the priority"}}
		for _, kind := range kinds {
			entries = append(entries, &entry.Entry{Kind: kind, Text: "the only " + string(kind)})
		}
		for i := range 100 {
			entries = append(entries, &entry.Entry{Kind: crowded, Text: fmt.Sprint("one of very many entries, number ", i)})
		}
		text := Briefing{Entries: entries}.Write(DefaultBudget)
		for _, kind := range kinds {
			if kind != crowded && !strings.Contains(text, "the only "+string(kind)) {
				t.Errorf("%s entries pushed out the %s", crowded, kind)
			}
		}
		if !strings.Contains(text, "the priority") || len(text) < DefaultBudget-2*shortestCut {
			t.Errorf("with many %s entries, got %d bytes:\n%s", crowded, len(text), text)
		}
	}
}
