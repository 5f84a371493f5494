//go:build unix

package main

import (
	"errors"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"omx/shared/testenv"
)

var binDir string

func TestMain(m *testing.M) {
	testenv.Main(m, &binDir, ".")
}

func TestManual(t *testing.T) {
	t.Parallel()
	testenv.RunScripts(t, testscript.Params{
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", binDir+":/usr/bin:/bin")
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			// Logs stay out of the project, which is the work folder here.
			outside := t.TempDir()
			env.Setenv("XDG_CACHE_HOME", filepath.Join(outside, "cache"))
			env.Setenv("TMPDIR", outside)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "remember-id": rememberID},
	})
}

// exits implements "exits CODE PROGRAM ARGS...".
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if got := exitCode(ts.Exec(args[1], args[2:]...)); strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit code %d, want %s", got, args[0])
	}
}

// rememberID sets $ID to the id that the last command printed.
func rememberID(ts *testscript.TestScript, _ bool, _ []string) {
	id := idIn(ts.ReadFile("stdout"))
	if id == "" {
		ts.Fatalf("stdout names no id")
	}
	ts.Setenv("ID", id)
}

func idIn(text string) string {
	if match := regexp.MustCompile(`--show ([0-9a-f]+)`).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	if err != nil {
		return -1
	}
	return 0
}
