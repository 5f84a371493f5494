package memoryfile

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"omx/mcp-memory/internal/entry"
	"omx/shared/jsondoc"
)

const byHand = "{\n\t\"ports\": [80, 443],\n\n\t\"Notes\": [\n\t\t\"just text\",\n\t\t{\"Content\": \"caf\\u00e9\", \"by\": \"me\"}\n\t],\n\t\"z\": 1.50\n}\n"

func TestAnEditKeepsAPersonsLayout(t *testing.T) {
	file, err := Parse([]byte(byHand))
	if err != nil {
		t.Fatal(err)
	}
	note, _ := NewNote("c", "new", "now")
	file, _, _ = file.Add(&note)
	if file, err = file.Merge(jsondoc.AsObject([]byte(`{"a":[1],"ports":[80,443]}`))); err != nil {
		t.Fatal(err)
	}
	want := strings.NewReplacer(
		`"me"}`, "\"me\"},\n\t\t{\n\t\t\t\"category\": \"c\",\n\t\t\t\"content\": \"new\",\n\t\t\t\"timestamp\": \"now\"\n\t\t}",
		"1.50", "1.50,\n\t\"a\": [\n\t\t1\n\t]",
	).Replace(byHand)
	if got := string(file.Bytes()); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got := file.Entries(); got[1].Text != "just text" || got[2].Text != "café" {
		t.Errorf("the notes read as %q and %q", got[1].Text, got[2].Text)
	}
}

func TestEditsAgreeWithTheStoredText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file, err := Parse([]byte(rapid.SampledFrom([]string{`{}`, `{"notes":null}`, `{"a":1,"notes":[ ]}`, "{\r\n \"a\": 1\r\n}", byHand}).Draw(t, "start")))
		for i := rapid.IntRange(1, 10).Draw(t, "edits"); i > 0 && err == nil; i-- {
			switch entries := file.Entries(); rapid.IntRange(0, 2).Draw(t, "edit") {
			case 0:
				note, _ := NewNote("c", "n"+rapid.String().Draw(t, "text"), "now")
				file, _, err = file.Add(&note)
			case 1:
				patch := rapid.SampledFrom([]string{`{"a":null}`, `{"a":{"b":[]}}`, `{"notes":[]}`, `{"ports":null}`}).Draw(t, "patch")
				file, err = file.Merge(jsondoc.AsObject([]byte(patch)))
			case min(2, 2*len(entries)):
				file, _ = file.Remove(func(e *entry.Entry) bool { return e.HasID(entries[i%len(entries)].ID()) })
			}
		}
		if err != nil {
			t.Fatal(err)
		}
		stored, err := Parse(file.Bytes())
		if err != nil || len(stored.Entries()) != len(file.Entries()) {
			t.Fatalf("%v:\n%s", err, file.Bytes())
		}
		for i, e := range stored.Entries() {
			if *e != *file.Entries()[i] {
				t.Fatalf("%v is stored as %v", file.Entries()[i], e)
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
		file, err := Parse([]byte(text))
		_, reference := jsondoc.Parse([]byte(text))
		if err == nil {
			file, _ = file.copy()
		}
		if err == nil && (reference != nil || !jsondoc.Equal(file.Bytes(), []byte(text))) {
			t.Errorf("%q became %q (%v)", text, file.Bytes(), reference)
		}
	})
}
