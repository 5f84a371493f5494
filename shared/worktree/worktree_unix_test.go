//go:build unix

package worktree

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"omx/shared/testenv"
)

func TestWhatChangesTheHash(t *testing.T) {
	env := testenv.New(t)
	t.Setenv("HOME", env.Home)
	env.Run("sh", "-c", `echo '*.log' > .gitignore; echo a > a; echo k > kept.log; ln -s a link
		git add . && git add -f kept.log && git commit -qm Start && git init -q nested && git config core.fsmonitor 'touch ran;'`)
	read := func() Tree {
		tree, err := Read(t.Context(), env.Project)
		if err != nil {
			t.Fatal(err)
		}
		return tree
	}
	const git = "git -c core.fsmonitor=false "
	for _, step := range []struct{ script, changed string }{
		{"touch a; echo x > ignored.log; mkdir -p .omx sub/.omx; echo x > .omx/x; echo x > sub/.omx/x; mkfifo pipe", ""},
		{"cp -p a .git/old; echo b > a; touch -r .git/old a", "a"},
		{"echo x > 'new ü'", "new ü"},
		{git + "add a 'new ü' .omx && " + git + "commit -qm More", ""},
		{"echo x > kept.log", "kept.log"},
		{"chmod +x a", "a"},
		{"ln -sf missing link", "link"},
		{"echo x > nested/file", "nested/file"},
		{"mv a b", "a,b"},
		{git + "rm -q --cached a", ""},
	} {
		before := read()
		env.Run("sh", "-c", step.script)
		after := read()
		if got := strings.Join(Changed(before, after), ","); got != step.changed || (before.Hash == after.Hash) != (got == "") {
			t.Errorf("%s: changed %q, want %q", step.script, got, step.changed)
		}
	}
	if _, err := os.Stat(env.Path("ran")); err == nil {
		t.Error("a program from the repository's config was run")
	}
}

func TestOutsideGit(t *testing.T) {
	root := t.TempDir()
	before, err := Read(t.Context(), root)
	if err = errors.Join(err, os.WriteFile(root+"/a", nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	if after, err := Read(t.Context(), root); err != nil || !slices.Equal(Changed(before, after), []string{"a"}) {
		t.Errorf("got %q, %v", Changed(before, after), err)
	}
}

func TestInAFolderThatTheCheckoutIgnores(t *testing.T) {
	env := testenv.New(t)
	t.Setenv("HOME", env.Home)
	env.Write(".gitignore", "*\n")
	env.Write("shop/a", "1")
	before, err := Read(t.Context(), env.Path("shop"))
	env.Write("shop/a", "2")
	after, errAfter := Read(t.Context(), env.Path("shop"))
	testenv.Must(t, err, errAfter)
	if !slices.Equal(Changed(before, after), []string{"a"}) {
		t.Errorf("changed: %q", Changed(before, after))
	}
}
