package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"omx/dist/internal/hook"
	"omx/dist/internal/hooksfile"
	"omx/shared/testenv"
)

var binDir string

func TestMain(m *testing.M) {
	testenv.Main(m, &binDir, ".", "omx/sparkshell/cmd/omx-sparkshell", "omx/mcp-state/cmd/omx-mcp-state")
}

// TestScripts runs the manual in testdata. Each script starts in an empty home folder, $WORK.
func TestScripts(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the scripts use sh")
	}
	bin, err := filepath.EvalSymlinks(binDir)
	if err != nil {
		t.Fatal(err)
	}
	testenv.RunScripts(t, testscript.Params{
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("BIN", bin)
			env.Setenv("PATH", bin+":/usr/bin:/bin")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"trust": trust},
	})
}

// trust records what a person's "trust all" in Codex would. The end-to-end tests compare these hashes with Codex's own.
func trust(ts *testscript.TestScript, _ bool, _ []string) {
	home := filepath.Join(ts.Getenv("HOME"), ".codex")
	hooksPath, configPath := filepath.Join(home, "hooks.json"), filepath.Join(home, "config.toml")
	file, err := hooksfile.Parse(ts.ReadFile(hooksPath))
	ts.Check(err)
	config := ts.ReadFile(configPath)
	for _, h := range hook.All() {
		if entry, found := file.Find(h); found {
			config += fmt.Sprintf("\n[hooks.state.%q]\ntrusted_hash = %q\n", entry.Key(hooksPath), entry.Hash())
		}
	}
	ts.Check(os.WriteFile(configPath, []byte(config), 0o600))
}

func withCodex(t *testing.T) *testenv.Env {
	t.Parallel()
	env := testenv.New(t, binDir)
	env.Link("codex", "node")
	return env
}

// Codex rewrites all of mcp_servers when it adds a server, and drops the comments there.
func TestUninstallAfterCodexEditsTheConfig(t *testing.T) {
	const upstream = "\n[mcp_servers.omx_state]\ncommand = \"node\"\nargs = [\"/x/state-server.js\"]\nstartup_timeout_sec = 5.0\n"
	for name, entry := range map[string]string{"new entry": "", "replaced entry": upstream} {
		t.Run(name, func(t *testing.T) {
			env := withCodex(t)
			path := filepath.Join(env.CodexHome, "config.toml")
			original := "# mine\nmodel = \"m\"\n" + entry
			letCodexEdit := func() {
				env.Run("codex", "mcp", "add", "other", "--", "other-server")
				env.Run("codex", "features", "enable", "hooks")
				env.Write(path, env.Read(path)+"\n[projects.\"/p\"]\ntrust_level = \"trusted\"\n")
			}
			env.Write(path, original)
			letCodexEdit()
			want := env.Read(path)

			env.Write(path, original)
			env.Run("omx", "setup")
			letCodexEdit()
			if got := env.Run("codex", "mcp", "get", "omx_state"); !strings.Contains(got, "omx-mcp-state") {
				t.Errorf("Codex sees:\n%s", got)
			}
			if got := env.Run("omx", "setup"); !strings.Contains(got, "Nothing to change") {
				t.Errorf("setup after Codex's edit:\n%s", got)
			}
			env.Run("omx", "uninstall")
			// Codex drops an empty args, so a restored one can land on another line.
			if got := env.Read(path); !slices.Equal(slices.Sorted(strings.Lines(got)), slices.Sorted(strings.Lines(want))) {
				t.Errorf("got:\n%s\nwant what Codex alone would have written:\n%s", got, want)
			}
		})
	}
}

func TestCodexReadsTheInstructionsThatSetupChooses(t *testing.T) {
	cases := map[string]struct {
		scope string
		files map[string]string
	}{
		"user override":          {"user", map[string]string{"../.codex/AGENTS.override.md": "my rule\n"}},
		"blank user override":    {"user", map[string]string{"../.codex/AGENTS.override.md": "\n", "../.codex/AGENTS.md": "my rule\n"}},
		"project override":       {"project", map[string]string{"AGENTS.override.md": "my rule\n", "AGENTS.md": "hidden\n"}},
		"blank project override": {"project", map[string]string{"AGENTS.override.md": "\n", "AGENTS.md": "my rule\n"}},
		"project fallback": {"project", map[string]string{
			"../.codex/config.toml": "project_doc_fallback_filenames = [\"TEAM.md\"]\n", "TEAM.md": "my rule\n",
		}},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			env := withCodex(t)
			for path, content := range c.files {
				env.Write(path, content)
			}
			before := env.Run("codex", "debug", "prompt-input")
			env.Run("omx", "setup", "--scope", c.scope, "--only", "sparkshell")
			after := env.Run("codex", "debug", "prompt-input")
			if !strings.Contains(after, "- sparkshell: ") {
				t.Error("the model is not told about sparkshell")
			}
			if strings.Contains(after, "my rule") != strings.Contains(before, "my rule") {
				t.Error("setup changed which of the user's files the model is given")
			}
		})
	}
}

func TestDoctorAndCodexAgreeOnTrust(t *testing.T) {
	env := withCodex(t)
	env.Run("git", "commit", "--allow-empty", "-m", "start")
	repository := env.Project
	env.Run("git", "worktree", "add", "../linked")
	env.Project = filepath.Join(env.Home, "linked")
	env.Run("omx", "setup", "--scope", "project", "--no-hooks")

	for level, want := range map[string]bool{"untrusted": false, "trusted": true} {
		env.Write(filepath.Join(env.CodexHome, "config.toml"), "[projects.'"+repository+"']\ntrust_level = '"+level+"'\n")
		loaded := strings.Contains(env.Run("codex", "mcp", "list"), "omx_state")
		report, err := env.Command("omx", "doctor").Output()
		if loaded != want || (err == nil) != want {
			t.Errorf("%s: Codex loads the server: %v; doctor says:\n%s", level, loaded, report)
		}
	}
}

// BenchmarkHandOver compares a product started through omx with the same one started directly.
func BenchmarkHandOver(b *testing.B) {
	env := testenv.New(b, binDir)
	for _, argv := range [][]string{{"omx-sparkshell", "true"}, {"omx", "sparkshell", "true"}} {
		b.Run(argv[0], func(b *testing.B) {
			for b.Loop() {
				cmd := env.Command(argv[0], argv[1:]...)
				cmd.Stderr = os.Stderr
				if err := cmd.Run(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
