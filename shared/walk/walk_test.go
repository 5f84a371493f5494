package walk

import (
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"omx/shared/testenv"
)

func newRepo(t *testing.T, files ...string) *testenv.Env {
	env := testenv.New(t)
	t.Setenv("HOME", env.Home)
	t.Setenv("XDG_CONFIG_HOME", "")
	for _, file := range files {
		env.Write(file, "text\n")
	}
	return env
}

func list(t *testing.T, dir string) []string {
	tree, err := Files(t.Context(), dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	return tree.Files
}

func gitList(env *testenv.Env, dir string) []string {
	out := env.Run("git", "-C", dir, "ls-files", "-z", "--others", "--exclude-standard")
	files := strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
	slices.Sort(files)
	return files
}

func TestAgreesWithGit(t *testing.T) {
	env := newRepo(t, "a.log", "keep.log", "build/x", "src/build", "src/a.log", "src/gen/x.go", "src/gen/keep.go",
		"#x", "sp ", "doc/a/b/c.md", "doc/c.md", "private", "src/private", "mine.swp", ".hidden/x", "f1", "fa", "f-", "{a,b}",
		"한글.txt", strings.Repeat("d/", 60)+"deep.go")
	env.Write(".gitignore", "\ufeff*.log\r\n!keep.log\r\nbuild/  \r\n# note\n\\#x\nsp\\ \ndoc/**/c.md\nf[[:digit:]-]\n{a,b}\n")
	env.Write("src/.gitignore", "!a.log\n/gen/*\n!/gen/keep.go\n")
	env.Write(".git/info/exclude", "private\n")
	env.Write(env.Home+"/ignored", "*.swp\n")
	env.Run("git", "config", "--global", "core.excludesFile", "~/ignored")
	for _, dir := range []string{env.Project, env.Path("src"), env.Path("src/gen")} {
		if got, want := list(t, dir), gitList(env, dir); !slices.Equal(got, want) {
			t.Errorf("in %s:\n got %q\nwant %q", dir, got, want)
		}
	}
}

func TestRandomRulesAgreeWithGit(t *testing.T) {
	env := newRepo(t, "a/a/a", "a/a/b.c", "a/b/a/b", "a/ab", "b/a", "b/b/ab", "b.c", "ab")
	part := rapid.SampledFrom([]string{"a", "b", "*", "**", "*.c", "?", "a*", "[!a]", "[a-b]b"})
	line := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "!", "/", "!/"}).Draw(t, "start") +
			strings.Join(rapid.SliceOfN(part, 1, 3).Draw(t, "parts"), "/") +
			rapid.SampledFrom([]string{"\n", "/\n"}).Draw(t, "end")
	})
	rapid.Check(t, func(rt *rapid.T) {
		for _, file := range []string{".gitignore", "a/.gitignore"} {
			env.Write(file, strings.Join(rapid.SliceOfN(line, 0, 3).Draw(rt, file), ""))
		}
		if got, want := list(t, env.Project), gitList(env, env.Project); !slices.Equal(got, want) {
			rt.Fatalf("got %q, git lists %q", got, want)
		}
	})
}

func TestLinksNestedCheckoutsAndIgnoredRoots(t *testing.T) {
	env := newRepo(t, "inner/a.log", "inner/.git/HEAD", "out/b.log", "node_modules/x.js")
	env.Write(".gitignore", "*.log\nout\n")
	if err := os.Symlink("inner", env.Path("link")); err != nil {
		t.Fatal(err)
	}
	if got := list(t, env.Project); !slices.Equal(got, []string{".gitignore", "inner/a.log"}) {
		t.Errorf("got %q", got)
	}
	if got := list(t, env.Path("out")); !slices.Equal(got, []string{"b.log"}) {
		t.Errorf("an ignored root gives %q", got)
	}
}

func TestReadNamesWhatItLeftOut(t *testing.T) {
	env := newRepo(t, "small")
	env.Write("binary", "a\x00b")
	env.Write("fits", strings.Repeat("x", 9000))
	env.Write("large", strings.Repeat("x", 9001))
	tree := Tree{Root: env.Project, Files: []string{"binary", "fits", "gone", "large", "small"}}
	var mu sync.Mutex
	sizes := map[string]int{}
	unread, err := tree.Read(t.Context(), 9000, func() Visitor {
		return func(index int, content []byte) {
			mu.Lock()
			defer mu.Unlock()
			sizes[tree.Files[index]] = len(content)
		}
	})
	if err != nil || !slices.Equal(unread, []string{"gone", "large"}) || len(sizes) != 2 || sizes["fits"] != 9000 {
		t.Errorf("read %v, left out %q, error %v", sizes, unread, err)
	}
}

func FuzzRules(f *testing.F) {
	f.Add("!/a/**/[!b-]*\\ \n/\n", "a/b/c")
	f.Fuzz(func(t *testing.T, text, path string) {
		rules := (*ruleSet)(nil).with(parseRules(text+"\n!*"), 0)
		if rules.ignores(strings.Split(path, "/"), true) {
			t.Error("the last rule did not win")
		}
	})
}
