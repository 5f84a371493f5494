package hooksfile

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"omx/dist/internal/codexconfig"
	"omx/dist/internal/hook"
)

const theirs = `{"matcher":"Bash","hooks":[{"type":"command","command":"audit \u00e9"}]}`

type failer interface{ Fatalf(string, ...any) }

// roundTrip installs every hook twice, and removes them in the given order.
func roundTrip(t failer, f *File, order []hook.Hook) {
	original, emptied := f.String(), Emptied{}
	for _, want := range []codexconfig.Outcome{codexconfig.Added, codexconfig.Unchanged} {
		for _, h := range hook.All() {
			if got, err := f.Install(h, "/my bin/omx", emptied); got != want || err != nil {
				t.Fatalf("got %v, %v; want %v in\n%s", got, err, want, f)
			}
			entry, _ := f.Find(h)
			isLast := entry.group == len(f.groups(h))-1
			if entry.Program != "/my bin/omx" || (want == codexconfig.Added && !isLast) {
				t.Fatalf("%s is not the last in\n%s", h.Name, f)
			}
		}
	}
	for _, h := range order {
		if moved, err := f.Remove(h, emptied); moved || err != nil {
			t.Fatalf("removing %s: %v, %v", h.Name, moved, err)
		}
	}
	if f.String() != original || len(emptied) > 0 {
		t.Fatalf("got %q, want %q; still recorded: %q", f, original, emptied)
	}
}

func TestRemoveUndoesInstall(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Each space stands for any white space.
		shape := rapid.SampledFrom([]string{
			` `, ` { } `, ` { "description" : "x" } `, `{ "hooks" : { } }`,
			`{ "hooks" : { "PreToolUse" : [ ] } , "description" : "x" } `,
			`{ "hooks" : { "Stop" : [ G ] , "SessionStart" : [ ] } } `,
			`{ "hooks" : { "SessionStart" : [ G ] , "PreToolUse" : [ G , G ] } } `,
		}).Draw(t, "shape")
		text := rapid.SampledFrom([]string{"", "\uFEFF"}).Draw(t, "bom")
		for i, part := range strings.Split(shape, " ") {
			if i > 0 {
				text += rapid.SampledFrom([]string{"", " ", "\n", "\r\n\t", "\n    "}).Draw(t, "space")
			}
			text += strings.ReplaceAll(part, "G", theirs)
		}
		f, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		roundTrip(t, f, rapid.Permutation(hook.All()).Draw(t, "order"))
	})
}

func TestALaterHookKeepsItsPosition(t *testing.T) {
	h := hook.All()[0]
	f, err := Parse(`{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"/old/omx hook pre-tool-use"}]},` + theirs + `]}}`)
	if err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if _, err := f.Remove(h, Emptied{}); err != nil || len(f.groups(h)) != 2 || strings.Contains(f.String(), h.Name) {
			t.Fatalf("after removing: %v\n%s", err, f)
		}
		if _, err := f.Install(h, "/new/omx", Emptied{}); err != nil || !strings.HasSuffix(f.String(), theirs+"]}}") {
			t.Fatalf("after installing: %v\n%s", err, f)
		}
	}
}

func TestParseNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"hooks\": {},\n}":          "line 2",
		"{}\n{}":                        "line 2",
		`{"hooks":{},"hooks":{}}`:       "occurs twice",
		`[]`:                            "should be an object",
		`{"hooks":{"PreToolUse":null}}`: "should be a list",
		strings.Repeat("[", 1<<20):      "nested",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzInstall(f *testing.F) {
	f.Add(`{"hooks":{"PreToolUse":[` + theirs + `, 1, {"hooks":{}}]}}`)
	f.Add(`{"a":[1,`)
	f.Fuzz(func(t *testing.T, text string) {
		if file, err := Parse(text); err == nil && !strings.Contains(text, "omx") {
			roundTrip(t, file, hook.All())
		}
	})
}
