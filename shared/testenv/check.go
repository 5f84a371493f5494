package testenv

import (
	"errors"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// Want checks that got holds each part. A part that starts with "!" must be absent.
func Want(t testing.TB, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if absent, ok := strings.CutPrefix(part, "!"); ok && strings.Contains(got, absent) {
			t.Errorf("got %.6000s\nwant no %s", got, absent)
		} else if !ok && !strings.Contains(got, part) {
			t.Errorf("got %.6000s\nwant %s", got, part)
		}
	}
}

// Must ends the test if any of its steps failed.
func Must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// Scripts runs the testscript files in testdata, with only binDir on PATH.
func Scripts(t *testing.T, binDir string) {
	RunScripts(t, testscript.Params{Setup: func(env *testscript.Env) error {
		env.Setenv("PATH", binDir)
		return nil
	}})
}

// RunScripts runs the testscript files in testdata. A file that was open for writing
// while a parallel test forked cannot be run until that child has started its program,
// so a script waits for those children first, and copies programs with "exec /bin/cp".
func RunScripts(t *testing.T, params testscript.Params) {
	setup := params.Setup
	params.Dir, params.Setup = "testdata", func(env *testscript.Env) error {
		syscall.ForkLock.RLock()
		syscall.ForkLock.RUnlock() //nolint:staticcheck // the wait is the purpose
		return setup(env)
	}
	testscript.Run(t, params)
}
