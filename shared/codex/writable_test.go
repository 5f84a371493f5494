package codex

import (
	"path/filepath"
	"slices"
	"testing"

	"omx/shared/testenv"
)

func TestWritableFoldersLeaveOutOneWithAReadOnlyPart(t *testing.T) {
	env := testenv.New(t)
	whole, carved := filepath.Join(env.Home, "whole"), filepath.Join(env.Home, "carved")
	caller, err := CallerFromMeta([]byte(testenv.SandboxMeta(env.Project, map[string]string{
		whole: "write", whole + "/.git": "read", whole + "/.aws": "read", carved: "write", carved + "/keys": "read",
	})))
	sandbox, sandboxErr := caller.Sandbox()
	testenv.Must(t, err, sandboxErr)
	if got := sandbox.WritableFolders(); !slices.Equal(got, []string{whole}) {
		t.Errorf("got %q", got)
	}
}

func TestConfiguredWritableRoots(t *testing.T) {
	env := testenv.New(t)
	t.Setenv("HOME", env.Home)
	t.Setenv("CODEX_HOME", env.CodexHome)
	env.Write(filepath.Join(env.CodexHome, "config.toml"), "\ufeff[sandbox_workspace_write]\r\nwritable_roots = ['/srv/cache', '~/go']\r\n")
	if got := ConfiguredWritableRoots(); !slices.Equal(got, []string{"/srv/cache", filepath.Join(env.Home, "go")}) {
		t.Errorf("got %q", got)
	}
}
