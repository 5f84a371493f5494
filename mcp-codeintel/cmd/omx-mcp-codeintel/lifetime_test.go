//go:build linux

package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"omx/shared/testenv"
)

// freeze stops those processes. Their other threads run on until one has taken the signal, so it waits for each.
func freeze(t *testing.T, env *testenv.Env, word string) []int {
	t.Helper()
	pids := running(env, word)
	for _, pid := range pids {
		_ = syscall.Kill(pid, syscall.SIGSTOP)
	}
	canRun := func(stat string) bool {
		content, err := os.ReadFile(stat)
		return err == nil && !bytes.ContainsAny(content[bytes.LastIndexByte(content, ')')+1:][:2], "TZX")
	}
	for _, pid := range pids {
		await(t, "the server to stop", func() bool {
			threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/stat", pid))
			return !slices.ContainsFunc(threads, canRun)
		})
	}
	return pids
}

func TestServersWorkInTheSandboxAndDieWithUs(t *testing.T) {
	for _, access := range []string{"write", "read", "no sandbox"} {
		t.Run(access, func(t *testing.T) {
			t.Parallel()
			files, programs := map[string]string{}, []string{"codex", "node", "go", "gopls", "tsc", "pyright-langserver", "clangd"}
			for _, s := range samples() {
				maps.Copy(files, s.files)
			}
			env := newEnv(t, files, programs...)
			client := serve(t, env)
			if access != "no sandbox" {
				client.Meta = testenv.SandboxMeta(env.Project, map[string]string{env.Project: access, filepath.Join(env.Home, "tmp"): access})
			}
			for _, s := range samples() {
				replaceIn(env, s.library, s.good, s.bad)
				exact := fmt.Sprintf(`"backend":%q,"exact":true`, s.backend)
				testenv.Want(t, diagnostics(client, s.user), `"severity":"error"`, exact)
				replaceIn(env, s.library, s.bad, s.good)
				testenv.Want(t, client.Call("lsp_find_references", fmt.Sprintf(`{"symbol":"Price","file":%q}`, s.library)), `"referenceCount":2,`, exact)
			}
			if _, err := os.Stat(env.Path(".omx")); (err == nil) != (access == "read") {
				t.Errorf("only a session that can write nowhere needs a cache in the project: %v", err)
			}
			// A stopped server would not even notice the end of its input.
			freeze(t, env, "clangd")
			if len(running(env, "")) < 5 {
				t.Fatal("the servers were not kept warm")
			}
			_ = client.Cmd.Process.Kill()
			awaitNone(t, env, "")
		})
	}
}

func TestProjectCodeStaysInTheSandbox(t *testing.T) {
	env := newEnv(t, map[string]string{"a.ts": "export {};\n", "tsconfig.json": "{}"}, "codex", "node")
	env.Write("node_modules/.bin/tsc", "#!/bin/sh\necho ran > inside\necho ran > ../outside\nexit 1\n")
	client := serve(t, env)
	client.Meta = `{"x-codex-turn-metadata":{"sandbox_mode":"workspace-write"}}`
	testenv.Want(t, diagnostics(client, "a.ts"), "does not describe the sandbox")
	if _, err := os.Stat(env.Path("inside")); err == nil {
		t.Fatal("it ran with no sandbox")
	}
	client.Meta = testenv.SandboxMeta(env.Project, map[string]string{env.Project: "write"})
	testenv.Want(t, diagnostics(client, "a.ts"), `"exact":false`)
	if _, err := os.Stat(env.Path("../outside")); err == nil || env.Read("inside") != "ran\n" {
		t.Error("the project's tsc did not run, or not in the sandbox")
	}
}

func TestCrashAndIdleness(t *testing.T) {
	t.Parallel()
	s := samples()[3]
	env := newEnv(t, s.files, s.programs...)
	client := serve(t, env)
	testenv.Want(t, diagnostics(client, s.user), clean)
	first := running(env, "clangd")
	testenv.Want(t, diagnostics(client, s.user), clean)
	if again := running(env, "clangd"); len(first) != 1 || len(again) != 1 || again[0] != first[0] {
		t.Fatalf("the server was not kept: %v, then %v", first, again)
	}
	if err := syscall.Kill(first[0], syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	awaitNone(t, env, "clangd")
	configure(env, "[code_intel]\nidle_seconds = 0.2\n")
	replaceIn(env, s.library, s.good, s.bad)
	testenv.Want(t, diagnostics(client, s.user), `"severity":"error"`, `"backend":"clangd"`)
	awaitNone(t, env, "clangd")
	testenv.Want(t, diagnostics(client, s.user), `"severity":"error"`, `"backend":"clangd"`)
}

func TestSlowServerIsNeverCalledClean(t *testing.T) {
	t.Parallel()
	for _, s := range []sample{samples()[0], samples()[3]} { // one that is asked, and one that tells
		env := newEnv(t, s.files, s.programs...)
		client := serve(t, env)
		testenv.Want(t, diagnostics(client, s.user), clean)
		frozen := freeze(t, env, s.backend)
		configure(env, "[code_intel]\ntimeout_seconds = 0.3\n")
		replaceIn(env, s.library, s.good, s.bad)
		if got := diagnostics(client, s.user); !strings.Contains(got, `"status":"not_ready"`) || strings.Contains(got, "diagnosticCount") {
			t.Errorf("%s: %s", s.backend, got)
		}
		// With a file, nothing but the server is waited for.
		testenv.Want(t, client.Fail("lsp_find_references", fmt.Sprintf(`{"symbol":"Price","file":%q}`, s.library)), `"code":"not_ready"`)
		for _, pid := range frozen {
			_ = syscall.Kill(pid, syscall.SIGCONT)
		}
		configure(env, "")
		testenv.Want(t, diagnostics(client, s.user), `"severity":"error"`)
	}
}

func TestManyFilesUnderFewDescriptors(t *testing.T) {
	t.Parallel()
	env := newEnv(t, map[string]string{"main.c": "int needle(void) { return 0; }\n"}, "clangd")
	for folder := range 500 {
		dir := env.Path(fmt.Sprint("d", folder))
		env.Write(filepath.Join(dir, "0.c"), "")
		for file := 1; file < 100; file++ {
			if err := os.Link(filepath.Join(dir, "0.c"), filepath.Join(dir, fmt.Sprint(file, ".c"))); err != nil {
				t.Fatal(err)
			}
		}
	}
	limited := func(command string) string { return env.Run("/bin/sh", "-c", "ulimit -n 256; "+binary+" "+command) }
	testenv.Want(t, limited("find needle"), `"resultCount":1,`)
	testenv.Want(t, limited("references --symbol needle"), `"referenceCount":1,`, `"backend":"clangd","exact":true`)
}
