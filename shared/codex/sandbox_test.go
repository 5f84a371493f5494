//go:build unix

package codex_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"omx/shared/codex"
	"omx/shared/fault"
	"omx/shared/testenv"
)

func sandboxOf(t *testing.T, meta string) codex.Sandbox {
	t.Helper()
	caller, err := codex.CallerFromMeta([]byte(meta))
	if err != nil {
		t.Fatal(err)
	}
	sandbox, err := caller.Sandbox()
	if err != nil {
		t.Fatal(err)
	}
	return sandbox
}

func TestCanWriteAgreesWithCodex(t *testing.T) {
	env := testenv.New(t)
	env.Link("codex", "node")
	for _, file := range []string{"a.go", "docs/a.md", "docs/open/a.md", "sub/prod.env", "../outside/a"} {
		env.Write(file, "")
	}
	if err := os.Symlink("../outside", env.Path("link")); err != nil {
		t.Fatal(err)
	}
	sandbox := sandboxOf(t, testenv.SandboxMeta(env.Project, map[string]string{
		env.Project: "write", env.Path(".git"): "read", env.Path("docs"): "read", env.Path("docs/open"): "write",
		env.Path("**/*.env"): "deny",
	}))
	for path, want := range map[string]bool{
		"a.go": true, "new.go": true, "docs/open/a.md": true,
		"docs/a.md": false, ".git/config": false, "sub/prod.env": false, "link/a": false, "link/new": false,
	} {
		argv, err := sandbox.Wrap(env.Project, []string{"sh", "-c", `echo text >> "$0"`, path})
		if err != nil {
			t.Fatal(err)
		}
		got := sandbox.CanWrite(env.Path(path))
		output, err := env.Command(argv[0], argv[1:]...).CombinedOutput()
		if got != want || (err == nil) != want {
			t.Errorf("%s: CanWrite is %v, want %v; the write gave %v: %s", path, got, want, err, output)
		}
	}
	if sandbox.CanRead(env.Path("sub/prod.env")) || !sandbox.CanRead(env.Path("docs/a.md")) {
		t.Error("CanRead does not follow the profile")
	}
	if sandbox.CanWrite(env.Path("sub/.codex/config.toml")) {
		t.Error("a nested .codex is writable")
	}
}

func TestWrapKeepsFolderAndVariablesAndOpensOwnData(t *testing.T) {
	env := testenv.New(t)
	env.Link("codex", "node")
	env.Write(".omx/cache/keep", "")
	env.Vars = append(env.Vars, "GREETING=hello")
	sandbox := sandboxOf(t, testenv.SandboxMeta(env.Project, nil))
	cache := env.Path(".omx/cache")
	argv, err := sandbox.Wrap(cache, []string{"sh", "-c", `echo "$GREETING" > a; touch ../b; true`}, cache)
	if err != nil {
		t.Fatal(err)
	}
	output := env.Run(argv[0], argv[1:]...)
	if _, err := os.Stat(env.Path(".omx/b")); err == nil || env.Read(filepath.Join(cache, "a")) != "hello\n" {
		t.Errorf("the command did not write exactly its own folder: %s", output)
	}
}

func TestWindowsGetsTheFolderWithoutAShellAndNoMoreAccess(t *testing.T) {
	env := testenv.New(t)
	env.Link("codex", "node")
	env.Write("../other/keep", "")
	const project = `"entries":[{"path":{"type":"special","value":{"kind":"project_roots"}},"access":"write"},`
	sandbox := sandboxOf(t, strings.Replace(testenv.SandboxMeta(env.Project, nil), `"entries":[`, project, 1))
	other := filepath.Clean(env.Path("../other"))
	argv, err := sandbox.WrapOn("windows", other, []string{"sh", "-c", `touch here; pwd > "$0"`, env.Path("folder")})
	if err != nil || slices.Contains(argv, "/bin/sh") {
		t.Fatalf("got %q, %v", argv, err)
	}
	output := env.Run(argv[0], argv[1:]...)
	if _, err := os.Stat(filepath.Join(other, "here")); err == nil || env.Read("folder") != other+"\n" {
		t.Errorf("the command ran elsewhere, or could write its folder: %s", output)
	}
}

func TestCallersThatDescribeNoSandbox(t *testing.T) {
	const modeOnly = `{"x-codex-turn-metadata":{"sandbox_mode":%q}}`
	for _, meta := range []string{`{}`, fmt.Sprintf(modeOnly, "danger-full-access"),
		`{"codex/sandbox-state":{"permissionProfile":{"type":"disabled"}}}`} {
		sandbox := sandboxOf(t, meta)
		if argv, err := sandbox.Wrap("/", []string{"true"}); err != nil || strings.Join(argv, " ") != "true" || !sandbox.CanWrite("/a") {
			t.Errorf("%s: got %q, %v", meta, argv, err)
		}
	}
	for mode, writes := range map[string]bool{"read-only": false, "workspace-write": true} {
		sandbox := sandboxOf(t, fmt.Sprintf(modeOnly, mode))
		if _, err := sandbox.Wrap("/", []string{"true"}); fault.CodeOf(err) != fault.NotAllowed {
			t.Errorf("%s: Wrap gave %v", mode, err)
		}
		if sandbox.CanWrite("a.go") != writes || sandbox.CanWrite("../a.go") || !sandbox.CanRead("/a") {
			t.Errorf("%s: wrong access", mode)
		}
	}
}

func TestFoldersThatStartProgramsAreNeverWritable(t *testing.T) {
	env := testenv.New(t)
	sandbox := sandboxOf(t, testenv.SandboxMeta(env.Project, map[string]string{env.Project: "write"}))
	for path, want := range map[string]bool{
		".git/hooks/pre-commit": false, ".codex/config.toml": false, ".agents/skills/a/SKILL.md": false,
		"sub/.Agents/a": false, ".aws/config": false, ".github/a.yml": true, "agents/a": true,
	} {
		if got := sandbox.CanWrite(env.Path(path)); got != want {
			t.Errorf("CanWrite(%s) = %v", path, got)
		}
	}
}
