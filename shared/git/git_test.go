//go:build unix

package git

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"omx/shared/testenv"
)

// trapped returns a repository with a changed file, whose configuration names a program
// in every place that git has for one. The program leaves the file "ran" in the home folder.
func trapped(t *testing.T) (*testenv.Env, Call) {
	env := testenv.New(t)
	env.Write(".gitattributes", "*.txt filter=trap diff=trap\n")
	env.Write("a.txt", "one\n")
	env.Run("git", "add", ".")
	env.Run("git", "commit", "-qm", "Start")
	env.Write("a.txt", "two\n")
	trap := "#!/bin/sh\necho \"$0\" >> " + env.Home + "/ran\ncat\n"
	env.Write(".git/hooks/reference-transaction", trap)
	for _, key := range []string{"core.fsmonitor", "filter.trap.clean", "diff.trap.textconv", "diff.external"} {
		env.Write(filepath.Join(env.Bin, key), trap)
		env.Run("git", "config", key, filepath.Join(env.Bin, key))
	}
	return env, Call{Dir: env.Project, Env: env.Vars}
}

func TestNoProgramOfTheRepositoryStarts(t *testing.T) {
	env, call := trapped(t)
	for command, want := range map[string]string{
		"status --porcelain":           " M a.txt",
		"diff":                         "+two",
		"ls-files -m":                  "a.txt",
		"log -p":                       "+one",
		"update-ref refs/heads/b HEAD": "",
	} {
		if got, err := call.Run(t.Context(), strings.Fields(command)...); err != nil || !strings.Contains(got, want) {
			t.Errorf("git %s: got %q, %v", command, got, err)
		}
	}
	variables, err := call.Variables(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	env.Vars = append(env.Vars, variables...)
	env.Run("git", "add", "a.txt")
	if ran, err := os.ReadFile(env.Home + "/ran"); err == nil {
		t.Errorf("git started %s", ran)
	}
}

func TestTrustConfigRunsOnlyFilters(t *testing.T) {
	env, call := trapped(t)
	call.TrustConfig = true
	if _, err := call.Run(t.Context(), "add", "a.txt"); err != nil {
		t.Fatal(err)
	}
	testenv.Want(t, env.Read(env.Home+"/ran"), "filter.trap.clean", "!fsmonitor")
}

func TestAHooksVariablesDoNotRedirect(t *testing.T) {
	env, call := trapped(t)
	t.Setenv("GIT_DIR", env.Home+"/elsewhere")
	t.Setenv("GIT_INDEX_FILE", env.Home+"/index")
	if got, err := call.Run(t.Context(), "ls-files", "-z"); err != nil || len(SplitNul(got)) != 2 {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := call.Run(t.Context(), "rev-parse", "--verify", "--quiet", "missing"); !AnsweredNo(err) {
		t.Errorf("got %v", err)
	}
}
