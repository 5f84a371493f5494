package project

import (
	"os"
	"path/filepath"
	"testing"

	"omx/shared/fault"
	"omx/shared/testenv"
)

// tree makes folders below a new one, and returns that.
func tree(t *testing.T, folders ...string) string {
	base, err := RealPath(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range folders {
		if err := os.MkdirAll(filepath.Join(base, folder), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return base
}

func TestFind(t *testing.T) {
	base := tree(t, ".omx", "plain/sub", "repo/.git", "repo/a/b", "repo/app/.omx", "repo/app/src",
		"repo/sandboxed/.git", "repo/sandboxed/.codex")
	for from, want := range map[string]string{
		"plain/sub":      "plain/sub",
		"repo/a/b":       "repo",
		"repo/app/src":   "repo/app",
		"repo/.git":      "repo",
		"repo/sandboxed": "repo",
	} {
		if got, err := Find(filepath.Join(base, from)); err != nil || got.Root != filepath.Join(base, want) {
			t.Errorf("from %s: got %s, %v; want %s", from, got.Root, err, want)
		}
	}
}

func TestWorkDir(t *testing.T) {
	base := tree(t, "allowed/a..b", "allowed-not", "outside")
	if err := os.Symlink(filepath.Join(base, "outside"), filepath.Join(base, "allowed/link")); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	t.Setenv(RootsVar, string(os.PathListSeparator)+filepath.Join(base, "allowed"))
	if got, err := WorkDir(base, " allowed/a..b "); err != nil || got != filepath.Join(base, "allowed/a..b") {
		t.Errorf("got %s, %v", got, err)
	}
	for argument, want := range map[string]fault.Code{
		"":                   fault.NotAllowed,
		"allowed-not":        fault.NotAllowed,
		"allowed/link":       fault.NotAllowed,
		"allowed/../allowed": fault.InvalidInput,
		"allowed\x00":        fault.InvalidInput,
		"allowed/missing":    fault.NotFound,
	} {
		if _, err := WorkDir(base, argument); err == nil || fault.CodeOf(err) != want {
			t.Errorf("%q: got %v, want %s", argument, err, want)
		}
	}
}

func TestAFolderThatItsRepositoryIgnoresIsItsOwnProject(t *testing.T) {
	env := testenv.New(t)
	t.Setenv("HOME", env.Home)
	env.Write(".gitignore", "*\n")
	for _, file := range []string{".omx/notepad.md", "work/shop/a", "work/blog/a", "config/editor/settings"} {
		env.Write(file, "")
	}
	env.Run("git", "add", "--force", "config")
	for from, want := range map[string]string{"work/shop": "work/shop", "work/blog": "work/blog", "config/editor": ".", ".": "."} {
		own, err := Find(env.Path(from))
		if err != nil || own.Root != env.Path(want) {
			t.Errorf("from %s: got %s, %v; want %s", from, own.Root, err, want)
		}
	}
}
