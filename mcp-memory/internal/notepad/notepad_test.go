package notepad

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"omx/mcp-memory/internal/entry"
)

func TestNotesReadBackAsWritten(t *testing.T) {
	lines := rapid.SampledFrom([]string{
		"plain", "", "  indented", "## PRIORITY", "##manual", " ## Working Memory:", "## Own", "# Title", "### Sub",
		`\## MANUAL`, `\\# x`, `\`, "[2020-01-01T00:00:00Z] old", `\[2020-01-01]`, "<<<<<<< HEAD", "```", "a\r",
	})
	rapid.Check(t, func(t *rapid.T) {
		stored := rapid.SampledFrom([]string{"", "## Own\r\nmine", "## MANUAL\n## WORKING MEMORY\n\n## Own\nmine\n"}).Draw(t, "start")
		own := strings.Contains(stored, "mine")
		written := make(map[entry.Kind][]string)
		for range rapid.IntRange(1, 8).Draw(t, "writes") {
			e := &entry.Entry{
				Kind: rapid.SampledFrom([]entry.Kind{entry.Priority, entry.Working, entry.Manual}).Draw(t, "kind"),
				Text: Clean(strings.Join(rapid.SliceOfN(lines, 1, 5).Draw(t, "lines"), "\n")),
				Time: "2026-01-01T00:00:00.000Z",
			}
			pad, err := Parse(stored)
			if err != nil {
				t.Fatal(err)
			}
			if e.Text == "" {
				continue
			}
			if e.Kind == entry.Priority {
				pad.Clear(e.Kind)
				written[e.Kind] = nil
			}
			pad.Append(e)
			stored, written[e.Kind] = pad.Text(), append(written[e.Kind], e.Text)
		}
		pad, err := Parse(stored)
		if err != nil {
			t.Fatal(err)
		}
		read := make(map[entry.Kind][]string)
		for _, e := range pad.Entries() {
			read[e.Kind] = append(read[e.Kind], e.Text)
		}
		if !slices.Equal(read[entry.Working], written[entry.Working]) || !slices.Equal(read[entry.Priority], written[entry.Priority]) ||
			pad.Section(entry.Manual) != strings.Join(written[entry.Manual], "\n\n") || own != slices.Equal(read[entry.Passage], []string{"mine"}) {
			t.Fatalf("wrote %q\nread %q\nfrom %q", written, read, stored)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("\n\n## PRIORITY\na\n\n# Own\nb\n## WORKING MEMORY\n[2026-01-01T00:00:00Z] c\nd\n## MANUAL\ne\n\nf\n")
	f.Fuzz(func(t *testing.T, text string) {
		pad, err := Parse(text)
		if err != nil {
			return
		}
		pad.Entries()
		if !strings.Contains(text, "\r") && strings.HasSuffix(text, "\n") && pad.Text() != text {
			t.Errorf("%q became %q", text, pad.Text())
		}
	})
}
