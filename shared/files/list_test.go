package files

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

func list(t testing.TB, dir string) []string {
	tree, err := List(t.Context(), dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	return tree.Files
}

// walked lists the project as it is listed outside git.
func walked(t testing.TB, env *testenv.Env) []string {
	hidden := env.Home + "/hidden.git"
	if err := os.Rename(env.Path(".git"), hidden); err != nil {
		t.Fatal(err)
	}
	files := list(t, env.Project)
	if err := os.Rename(hidden, env.Path(".git")); err != nil {
		t.Fatal(err)
	}
	return files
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
	env.Write(env.Home+"/ignored", "*.swp\n")
	env.Run("git", "config", "--global", "core.excludesFile", "~/ignored")
	if got, want := walked(t, env), gitList(env, env.Project); !slices.Equal(got, want) {
		t.Errorf("the walk:\n got %q\nwant %q", got, want)
	}
	env.Write(".git/info/exclude", "private\n")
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
		if got, want := walked(t, env), gitList(env, env.Project); !slices.Equal(got, want) {
			rt.Fatalf("got %q, git lists %q", got, want)
		}
	})
}

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTrackedFilesAreListedWhateverIsIgnored(t *testing.T) {
	env := newRepo(t, "cmd/shop/main.go", "cmd/[a]/x.go", "cmd/a/y.go", "deleted.go", ".omx/notepad.md", "web/node_modules/kept.js")
	env.Run("git", "add", ".")
	env.Run("rm", "deleted.go")
	env.Write(".gitignore", "shop\n")
	env.Write("shop", "the built program\n")
	env.Write("node_modules/x.js", "text\n")
	expect(t, list(t, env.Project), ".gitignore", "cmd/[a]/x.go", "cmd/a/y.go", "cmd/shop/main.go", "web/node_modules/kept.js")
	expect(t, list(t, env.Path("cmd")), "[a]/x.go", "a/y.go", "shop/main.go")
	expect(t, list(t, env.Path("cmd/[a]")), "x.go")
}

func TestFolderThatTheRepositoryIgnoresIsWalked(t *testing.T) {
	for _, rules := range []string{"*\n", "/*\n", "code/\n", "*\n!*/\n"} {
		env := newRepo(t, "code/app/a.go", "code/app/src/b.go")
		env.Write(".gitignore", rules)
		expect(t, list(t, env.Path("code/app")), "a.go", "src/b.go")
	}
	env := newRepo(t, "app/a.go", "app/b.go", "app/a.log")
	env.Write(".gitignore", "*\n")
	env.Write("app/.gitignore", "*.log\n")
	env.Run("git", "add", "-f", "app/a.go")
	expect(t, list(t, env.Path("app")), ".gitignore", "a.go", "b.go")
}

func TestSubmodulesAndNestedRepositoriesKeepTheirOwnRules(t *testing.T) {
	env := newRepo(t, "sub/a.log", "sub/tracked.tmp", "nested/b.log", "skipped/c.go")
	env.Write(".gitignore", "*.log\nskipped\n")
	env.Write("sub/.gitignore", "*.tmp\n")
	for _, dir := range []string{"sub", "nested", "skipped"} {
		env.Run("git", "init", "-q", dir)
	}
	env.Run("git", "-C", "sub", "add", "-f", "tracked.tmp")
	env.Run("git", "-C", "sub", "commit", "-qm", "one")
	env.Run("git", "submodule", "-q", "add", "./sub", "sub")
	env.Run("git", "submodule", "-q", "absorbgitdirs")
	env.Write("sub/untracked.tmp", "text\n")
	expect(t, list(t, env.Project), ".gitignore", ".gitmodules", "nested/b.log", "sub/.gitignore", "sub/a.log", "sub/tracked.tmp")
}

func TestLinksAreNamedAndNeverFollowed(t *testing.T) {
	env := newRepo(t, "src/deep/a.go")
	env.Run("git", "add", ".")
	env.Run("mv", "src", env.Home+"/outside")
	env.Run("ln", "-s", env.Home+"/outside", "src")
	tree, err := List(t.Context(), env.Project, nil)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, tree.Files)
	expect(t, tree.Links, "src")
}

func TestListIsNotCompleteWhenGitFails(t *testing.T) {
	env := newRepo(t, "a.go", "src/b.go", "src/b.log")
	env.Write(".gitignore", "*.log\n")
	env.Write(".git/index", "damaged")
	tree, err := List(t.Context(), env.Project, nil)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, tree.Files, ".gitignore", "a.go", "src/b.go")
	expect(t, tree.Unreadable, ".git")
}

func TestUnreadableFoldersAreNamed(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root reads every folder")
	}
	env := newRepo(t, "a.go", "tracked/b.go")
	env.Run("git", "add", ".")
	env.Write("untracked/c.go", "text\n")
	env.Run("chmod", "0", "tracked", "untracked")
	defer env.Run("chmod", "755", "tracked", "untracked")
	tree, err := List(t.Context(), env.Project, nil)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, tree.Unreadable, "tracked", "untracked")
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
