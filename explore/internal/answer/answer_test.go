package answer

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"omx/explore/internal/guard"
	"omx/explore/internal/relation"
	"omx/explore/internal/search"
	"omx/shared/jsondoc"
)

func newRepository(t testing.TB) *Repository {
	t.Setenv(guard.RootVar, "")
	base := t.TempDir()
	files := []string{"src/auth.go", "my docs/읽기.md", "Makefile", "../outside.go"}
	for _, name := range files {
		path := filepath.Join(base, "repo", name)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte("1\n2\n3"), 0o644) != nil {
			t.Fatal("cannot write ", path)
		}
	}
	g, err := guard.New(filepath.Join(base, "repo"))
	if err != nil {
		t.Fatal(err)
	}
	return NewRepository(g, files[:3])
}

func hasTheFourHeadings(markdown string) bool {
	return slices.Equal(regexp.MustCompile(`(?m)^#.*`).FindAllString(markdown, -1),
		[]string{"## Files", "## Relationships", "## Answer", "## Next steps"})
}

func TestEntriesOfFiles(t *testing.T) {
	repo := newRepository(t)
	for entry, want := range map[string]File{
		"- `src/auth.go:2-3` - checks":                    {"src/auth.go", 2, 3, "checks"},
		"1. **src/auth.go:2** — checks":                   {"src/auth.go", 2, 2, "checks"},
		"* `auth.go` (lines 1-90): checks":                {"src/auth.go", 1, 3, "checks"},
		"- [src/auth.go#L2](src/auth.go) checks":          {"src/auth.go", 2, 2, "checks"},
		"- `" + repo.guard.Dir + "/src/auth.go:3` checks": {"src/auth.go", 3, 3, "checks"},
		"- `my docs/읽기.md:2`":                             {"my docs/읽기.md", 2, 2, ""},
		"- `Makefile`: builds":                            {"Makefile", 1, 3, "builds"},
		"- Makefile:2 builds":                             {"Makefile", 2, 2, "builds"},
		"- src/auth.go:40 checks":                         {"src/auth.go", 1, 3, "checks [no such line: the file has 3]"},
	} {
		if got := FromModel("### files:\r\n"+entry, repo).Files; !slices.Equal(got, []File{want}) {
			t.Errorf("%s: got %+v", entry, got)
		}
	}
	a := FromModel("## Files\n- `src/gone.go:1` x\n- `../outside.go:1` y\n", repo)
	if a.Files != nil || !strings.Contains(a.Notice, "src/gone.go, ../outside.go") {
		t.Errorf("got %+v", a)
	}
}

func TestProseIsMarked(t *testing.T) {
	repo := newRepository(t)
	const gone, past = " [not found in the repository]", " [no such line: the file has 3]"
	for _, want := range []string{
		"See src/gone.go" + gone + ", `gone.py`" + gone + " and `lib/`" + gone + ".",
		"At `src/auth.go:4`" + past + ", auth.go:2-9" + past + " and src/auth.go line 7" + past + ".",
		"Run `cat src/gone.go`" + gone + ".",
		"Node.js and/or `os.Open`, `*.go`, `.go`, `/api/v1/`, https://example.com/a.go, v1.2, 10:30, error:3 and src/auth.go:3에서.",
		"It listens on `localhost:8080` or 127.0.0.1:80, and imports `net/http`.",
		"```\nimport \"src/gone.go\"\n```",
	} {
		text := strings.NewReplacer(gone, "", past, "").Replace(want)
		if got := FromModel(text, repo).Answer; got != want {
			t.Errorf(" got %s\nwant %s", got, want)
		}
	}
}

func FuzzFromModel(f *testing.F) {
	f.Add("# Title\n## Answer\n```sh\n## Files\n")
	f.Add("## Next steps\n- # x\n## Summary\nsrc/auth.go:99999999999999999999 `a b`:3")
	f.Add("## Answer\n  # x")
	repo := newRepository(f)
	f.Fuzz(func(t *testing.T, text string) {
		if got := FromModel(text, repo).Markdown(); !hasTheFourHeadings(got) {
			t.Error(got)
		}
	})
}

func TestARankingFitsTheBudget(t *testing.T) {
	text := rapid.Custom(func(t *rapid.T) string {
		return strings.Repeat(rapid.SampledFrom([]string{"a", "가", "\"", "\n## x", "\xff"}).Draw(t, "unit"), rapid.IntRange(1, 400).Draw(t, "count"))
	})
	rapid.Check(t, func(t *rapid.T) {
		long := text.Draw(t, "text")
		hit := search.Hit{Path: text.Draw(t, "path"), Start: 1, End: 60, Focus: 9, Kind: "function", Name: long, Excerpt: slices.Repeat([]string{long}, 60)}
		result := search.Result{
			Hits: slices.Repeat([]search.Hit{hit}, 10), Links: []search.Link{{From: hit.Path, To: hit.Path}},
			Unmatched: []string{long}, Skipped: []string{long},
		}
		result.Calls = []search.Call{{From: hit, To: hit}}
		related := relation.Result{
			Question: relation.Question{Kind: relation.Kind(rapid.IntRange(1, 3).Draw(t, "kind")), Symbol: long},
			Ranking:  result, Definitions: result.Hits, Uses: result.Hits, Total: 99, Commands: []string{long},
		}
		for _, a := range []Answer{FromRanking(result, true, long), FromRelation(related, long)} {
			encoded, err := jsondoc.Marshal(a)
			if err != nil || len(encoded) >= Budget || len(a.Markdown()) > Budget || !hasTheFourHeadings(a.Markdown()) {
				t.Fatalf("%v, %d bytes of JSON, and:\n%s", err, len(encoded), a.Markdown())
			}
		}
	})
}

func TestTheBestHitIsWholeOrSaysThatItIsNot(t *testing.T) {
	for lines, isWhole := range map[int]bool{60: true, 120: false} {
		hit := search.Hit{Path: "a.py", Start: 1, End: lines, Focus: 50, Excerpt: slices.Repeat([]string{"    total += price(item)  # in cents"}, lines)}
		a := FromRanking(search.Result{Hits: []search.Hit{hit}}, false, "")
		if !strings.Contains(a.Answer, "\n50:     total += price(item)  # in cents\n") {
			t.Errorf("the focus is missing, or has lost its indentation:\n%s", a.Answer)
		}
		if (strings.Count(a.Answer, "total") == lines) != isWhole || (a.NextSteps == nil) != isWhole {
			t.Errorf("%d lines gave:\n%s", lines, a.Markdown())
		}
	}
}
