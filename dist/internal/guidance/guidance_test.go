package guidance

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"omx/shared/textfile"
)

type fataler interface {
	Fatalf(format string, args ...any)
}

func edit(t fataler, text string, change func(*Document)) string {
	doc, err := Parse(text)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	change(doc)
	return doc.String()
}

func roundTrip(t fataler, original string) {
	set := func(d *Document) { d.Set("a", "one"); d.Set("b", "two") }
	text := edit(t, original, set)
	if !strings.HasPrefix(text, original) || edit(t, text, set) != text {
		t.Fatalf("%q became %q", original, text)
	}
	text = edit(t, text, func(d *Document) { d.Delete("a") })
	if strings.Contains(text[len(original):], "- a: one") || !strings.Contains(text, "- b: two") {
		t.Fatalf("after deleting a: %q", text)
	}
	if undone := edit(t, text, func(d *Document) { d.Delete("b") }); undone != original {
		t.Fatalf("%q was undone to %q", original, undone)
	}
}

func TestAnyTextSurvives(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"\n", "\r\n", "\r", " ", "# Rules", "- a: mine", textfile.BOM, "\xe9", "see " + startMarker})
	rapid.Check(t, func(t *rapid.T) {
		roundTrip(t, strings.Join(rapid.SliceOfN(pieces, 0, 8).Draw(t, "text"), ""))
	})
}

func FuzzParse(f *testing.F) {
	f.Add("# Rules\r\n")
	f.Add(startMarker + "\n" + endMarker)
	f.Fuzz(func(t *testing.T, text string) {
		if doc, err := Parse(text); err == nil && !doc.found {
			roundTrip(t, text)
		}
	})
}

func TestAMovedAndReformattedBlockIsUpdatedInPlace(t *testing.T) {
	around := func(line string) string {
		return "top\n " + startMarker + " \n\n" + line + "\nmy own line\n<!--OMX-Go:End-->\nbottom\n"
	}
	if got := edit(t, around("* a:  old"), func(d *Document) { d.Set("a", "new") }); got != around("- a: new") {
		t.Errorf("got %q", got)
	}
}

func TestDoubtfulFilesAreRefused(t *testing.T) {
	block := startMarker + "\n" + endMarker + "\n"
	for _, text := range []string{startMarker + "\nmine", endMarker + "\n" + startMarker, block + block, strings.ReplaceAll("mine\n"+block, "\n", "\r")} {
		if _, err := Parse(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
