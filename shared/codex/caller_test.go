//go:build unix

package codex_test

import (
	"testing"

	"omx/shared/codex"
	"omx/shared/testenv"
)

// The sandbox that Wrap hands back to Codex allows what the caller's did.
func FuzzSandboxState(f *testing.F) {
	f.Add(testenv.SandboxMeta("/no/project", map[string]string{"/no/project": "write", "/no/**/*.env": "deny"}), "/no/project/a.env")
	f.Add(testenv.SandboxMeta("/no/project", map[string]string{"/no/project": "write"}), "/no/project/.git/config")
	f.Add(`{"x-codex-turn-metadata":{"sandbox_mode":"read-only"}}`, "/no/a")
	f.Fuzz(func(t *testing.T, meta, path string) {
		caller, err := codex.CallerFromMeta([]byte(meta))
		if err != nil {
			return
		}
		sandbox, err := caller.Sandbox()
		if err != nil {
			return
		}
		argv, err := sandbox.Wrap("", []string{"true"})
		if caller.Sandboxed && err == nil && len(argv) == 1 {
			t.Fatal("a sandboxed caller's command is not wrapped")
		}
		if err != nil || len(argv) == 1 {
			return
		}
		caller.SandboxState = []byte(argv[3])
		passed, err := caller.Sandbox()
		if err != nil || passed.CanRead(path) != sandbox.CanRead(path) || passed.CanWrite(path) != sandbox.CanWrite(path) {
			t.Errorf("%q has other rights under %s (%v)", path, argv[3], err)
		}
	})
}
