package memoryfile

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"omx/mcp-memory/internal/entry"
	"omx/shared/jsondoc"
)

const byHand = "{\n\t\"ports\": [80, 443],\n\n\t\"Notes\": [\n\t\t\"just text\",\n\t\t{\"Content\": \"caf\\u00e9\", \"by\": \"me\"}\n\t],\n\t\"z\": 1.50\n}\n"

func TestAnEditKeepsAPersonsLayout(t *testing.T) {
	file, err := Parse(byHand)
	if err != nil {
		t.Fatal(err)
	}
	note, _ := NewNote("c", "new", "now")
	file, _ = file.Add(&note)
	file, err = file.Merge(jsondoc.AsObject([]byte(`{"a":[1],"ports":[80,443]}`)))
	if err != nil {
		t.Fatal(err)
	}
	want := strings.NewReplacer(
		`"me"}`, "\"me\"},\n\t\t{\n\t\t\t\"category\": \"c\",\n\t\t\t\"content\": \"new\",\n\t\t\t\"timestamp\": \"now\"\n\t\t}",
		"1.50", "1.50,\n\t\"a\": [\n\t\t1\n\t]",
	).Replace(byHand)
	if got := file.Text(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got := file.Entries(); got[1].Text != "just text" || got[2].Text != "café" {
		t.Errorf("the notes read as %q and %q", got[1].Text, got[2].Text)
	}
}

func TestEditsGiveTheEntriesThatTheySay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file, err := Parse(rapid.SampledFrom([]string{`{}`, `{"notes":null}`, `{"a":1,"notes":[ ]}`, "{\r\n \"a\": 1\r\n}", byHand}).Draw(t, "start"))
		if err != nil {
			t.Fatal(err)
		}
		texts := func() (texts []string) {
			for _, e := range file.List(entry.Note) {
				texts = append(texts, e.Text)
			}
			return texts
		}
		want := texts()
		for i := range rapid.IntRange(1, 10).Draw(t, "edits") {
			at := rapid.IntRange(0, len(want)).Draw(t, "place")
			if at < len(want) && rapid.Bool().Draw(t, "remove") {
				file, _, err = file.Remove(func(e *entry.Entry) bool { return e.Text == want[at] })
				want = slices.Delete(want, at, at+1)
			} else {
				note, _ := NewNote("c", fmt.Sprint("n", i, "-", rapid.String().Draw(t, "text")), "now")
				text, _ := file.Insert(at, &note)
				file, err = Parse(text)
				want = slices.Insert(want, at, note.Text)
			}
			if err != nil || !slices.Equal(texts(), want) {
				t.Fatalf("got %v, want %q", err, want)
			}
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{byHand, `{"a":1,"a":2}`, `{"notes":[1,]}`, `{"directives":[{"priority":3,"":"\ud800"}]} x`, `{"\ud800":[]}`, `[]`, ``} {
		f.Add(seed)
	}
	f.Add(`{"a":` + strings.Repeat("[", 200) + strings.Repeat("]", 200) + `}`)
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return // the store refuses such a file before it is parsed
		}
		file, err := Parse(text)
		_, reference := jsondoc.Parse([]byte(text))
		if err == nil {
			file = file.spread()
		}
		if err == nil && (reference != nil || !jsondoc.Equal([]byte(file.Text()), []byte(text))) {
			t.Errorf("%q became %q (%v)", text, file.Text(), reference)
		}
	})
}
