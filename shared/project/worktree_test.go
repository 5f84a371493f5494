package project

import (
	"os"
	"path/filepath"
	"testing"

	"omx/shared/testenv"
)

func TestFindShared(t *testing.T) {
	env := testenv.New(t)
	main, err := RealPath(env.Project)
	if err != nil {
		t.Fatal(err)
	}
	base := tree(t, "copied", "forged", "linked")
	worktree, relative := filepath.Join(base, "feature"), filepath.Join(base, "relative")
	env.Run("git", "commit", "-q", "--allow-empty", "-m", "Start")
	env.Run("git", "worktree", "add", "-q", worktree)
	env.Run("git", "worktree", "add", "-q", relative)
	env.Write("app/.omx/notepad.md", "")
	env.Write(worktree+"/app/src/main.go", "")
	env.Write(worktree+"/only/here/.omx/notepad.md", "")

	record := filepath.Join(main, ".git/worktrees/relative")
	there, _ := filepath.Rel(relative, record)
	back, _ := filepath.Rel(record, relative+"/.git")
	env.Write(relative+"/.git", "gitdir: "+there+"\r\n")
	env.Write(record+"/gitdir", back+"\n")

	env.Write(base+"/copied/.git", env.Read(worktree+"/.git"))
	env.Write(base+"/forged/.git", "gitdir: worktrees/own\n")
	env.Write(base+"/forged/worktrees/own/gitdir", base+"/forged/.git\n")
	env.Write(base+"/forged/worktrees/own/commondir", main+"/.git\n")
	if err := os.Symlink(worktree+"/.git", base+"/linked/.git"); err != nil {
		t.Skip("no symbolic links here:", err)
	}

	for from, want := range map[string]string{
		main:                    main,
		worktree:                main,
		relative:                main,
		worktree + "/only/here": main,
		worktree + "/app/src":   main + "/app",
		base + "/copied":        base + "/copied",
		base + "/forged":        base + "/forged",
		base + "/linked":        base + "/linked",
	} {
		if got, err := FindShared(from); err != nil || got.Root != filepath.Clean(want) {
			t.Errorf("from %s: got %s, %v; want %s", from, got.Root, err, want)
		}
	}
}
