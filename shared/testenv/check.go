package testenv

import (
	"errors"
	"strings"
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
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: func(env *testscript.Env) error {
		env.Setenv("PATH", binDir)
		return nil
	}})
}
