package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/tidwall/gjson"

	"omx/shared/mcptest"
	"omx/shared/testenv"
)

const (
	codeMode       = "code-mode-shell-mcp-patch"
	codeModeThread = "01a2d749-c1f6-72b2-aa4e-2ad40d32cc1e"
)

var binDir string

func TestMain(m *testing.M) { testenv.Main(m, &binDir, ".") }

func TestScripts(t *testing.T) { testenv.Scripts(t, binDir) }

// addRollouts copies a folder of testdata/rollouts, each written by a real Codex,
// into env's Codex home, as if its sessions had run in dir. It returns the paths.
func addRollouts(t testing.TB, env *testenv.Env, folder, dir string) []string {
	sources, err := filepath.Glob(filepath.Join("testdata/rollouts", folder, "*"))
	if err != nil || len(sources) == 0 {
		t.Fatalf("no rollouts in %s: %v", folder, err)
	}
	var paths []string
	for _, source := range sources {
		content, err := os.ReadFile(source)
		if err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(env.CodexHome, "sessions/2027/01/02", filepath.Base(source))
		env.Write(path, strings.ReplaceAll(string(content), "/home/dev/project", filepath.ToSlash(dir)))
		paths = append(paths, path)
	}
	return paths
}

// want checks fields of a reply, given as pairs of a gjson path and its value.
func want(t testing.TB, reply string, pairs ...any) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := gjson.Get(reply, pairs[i].(string)).String(); got != fmt.Sprint(pairs[i+1]) {
			t.Errorf("%s is %q, want %v, in %.3000s", pairs[i], got, pairs[i+1], reply)
		}
	}
}

// The token counts are the last running totals that Codex itself logged.
func TestEveryGenerationOfRollouts(t *testing.T) {
	for folder, fields := range map[string][]any{
		"0.25.0":  {"turns.total", 1, "tokens.total", 0, "tools.calls", 2, "tools.byName.shell.failures", 1},
		"0.46.0":  {"turns.total", 1, "tokens.total", 10597, "tools.calls", 2, "tools.byName.shell.failures", 1},
		"0.80.0":  {"turns.byType.agent-turn-complete", 2, "tokens.total", 26108, "costliestCommands.0.command", "ls nope"},
		"0.120.0": {"turns.total", 3, "tokens.total", 57333 + 6172, "tools.calls", 3, "tools.failures", 1}, // with a subagent that copied its parent
		codeMode: {
			"turns.total", 1, "tokens.byModel.gpt-6\\.1-sol", `{"input":71874,"cached":35935,"output":100,"reasoning":25,"total":71974}`,
			"tokens.byDay.2027-01-02.total", 71974, "tools.calls", 5, "tools.failures", 2, "costliestCommands.0.command", "ls missing.txt",
		},
		"direct-tools-resumed":           {"turns.total", 2, "tokens.total", 61731},
		"exec-aborted":                   {"turns.byType.agent-turn-aborted", 1, "tokens.total", 13865},
		"tui-interrupt-approval-compact": {"turns.total", 3, "tokens.total", 76876},
	} {
		t.Run(folder, func(t *testing.T) {
			env := testenv.New(t, binDir)
			addRollouts(t, env, folder, env.Project)
			want(t, env.Run("omx-mcp-trace", "summary"), append(fields, "damagedLines", "", "problems", "")...)
		})
	}
}

func TestOlderSubagentBelongsToItsParentsSession(t *testing.T) {
	const parent = "01a2d78c-a647-7442-8c98-0f05844c568e"
	env := testenv.New(t, binDir)
	addRollouts(t, env, "0.120.0", env.Project)
	addRollouts(t, env, "0.80.0", env.Project)
	want(t, env.Run("omx-mcp-trace", "summary", "--session-id", parent), "rollouts", 2, "tokens.total", 57333+6172)
	want(t, env.Run("omx-mcp-trace", "search", "look around"), "total", 1, "hits.0.session_id", parent)
	want(t, env.Run("omx-mcp-trace", "search", "first prompt", "--session-id", parent), "total", 1)
}

func TestASessionHasOnlyTheRootModesOfItsOwnTime(t *testing.T) {
	env := testenv.New(t, binDir)
	addRollouts(t, env, codeMode, env.Project)
	for mode, start := range map[string]string{"before": "2026-12-01", "during": "2027-01-02T16:44:26Z", "after": "2027-01-03"} {
		env.Write(".omx/state/"+mode+"-state.json", `{"active":true,"started_at":"`+start+`"}`)
	}
	want(t, env.Run("omx-mcp-trace", "summary", "--session-id", codeModeThread), "modes.@keys", `["during"]`)
}

func TestAFileInAnyShapeCountsOnce(t *testing.T) {
	compressor, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, change := range map[string]func(env *testenv.Env, path, text string) (damaged any){
		"compressed and archived": func(env *testenv.Env, path, text string) any {
			env.Write(filepath.Join(env.CodexHome, "archived_sessions", filepath.Base(path)+".zst"), string(compressor.EncodeAll([]byte(text), nil)))
			if err := os.Remove(path); err != nil {
				t.Error(err)
			}
			return ""
		},
		"being compressed": func(env *testenv.Env, path, text string) any {
			env.Write(path+".zst", string(compressor.EncodeAll([]byte(text), nil)))
			return ""
		},
		"BOM and CRLF": func(env *testenv.Env, path, text string) any {
			env.Write(path, "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"))
			return ""
		},
		"long, null, unknown and torn lines": func(env *testenv.Env, path, text string) any {
			long := `{"timestamp":"2027-01-02T17:00:00Z","type":"new_kind","payload":{"x":"` + strings.Repeat("x", 10<<20) + "\"}}\n"
			torn := `{"timestamp":"2027-01-02T17:00:00Z","type":"token_usage_record","payload":{"usage":{"input_tokens":5}`
			env.Write(path, text+long+"null\n"+strings.Repeat("y", 25<<20)+"\n"+torn)
			return 3
		},
		"repeated token events": func(env *testenv.Env, path, text string) any {
			var doubled strings.Builder
			for line := range strings.Lines(text) {
				doubled.WriteString(line)
				if strings.Contains(line, "token_usage") {
					doubled.WriteString(line)
				}
			}
			env.Write(path, doubled.String())
			return ""
		},
		"also in upstream's log": func(env *testenv.Env, _, _ string) any {
			env.Write(".omx/logs/turns-2027-01-02.jsonl",
				`{"timestamp":"2027-01-02T16:44:27.000Z","thread_id":"`+codeModeThread+`","turn_id":"01a2d749-c21a-7d43-99aa-86ba8eb5dac9"}`)
			return ""
		},
	} {
		t.Run(name, func(t *testing.T) {
			env := testenv.New(t, binDir)
			path := addRollouts(t, env, codeMode, env.Project)[0]
			damaged := change(env, path, env.Read(path))
			want(t, env.Run("omx-mcp-trace", "summary"), "turns.total", 1, "tokens.total", 71974, "damagedLines", damaged)
		})
	}
}

func TestScopes(t *testing.T) {
	env := testenv.New(t, binDir)
	worktree, other := filepath.Join(env.Home, "tree"), env.Path("vendor/other")
	env.Run("git", "commit", "-q", "--allow-empty", "-m", "Start")
	env.Run("git", "worktree", "add", "-q", worktree)
	env.Run("git", "init", "-q", other)
	addRollouts(t, env, codeMode, env.Path("deleted/folder"))
	addRollouts(t, env, "0.46.0", worktree)
	addRollouts(t, env, "0.80.0", other)
	addRollouts(t, env, "0.120.0", env.Project+"-2")

	client := mcptest.Start(t, env.Command("omx-mcp-trace"))
	want(t, client.Call("trace_summary", `{}`), "scope", "project", "rollouts", 2)
	want(t, env.Run("omx-mcp-trace", "summary", "--working-directory", worktree), "rollouts", 2)
	client.Meta = `{"sessionId":"` + codeModeThread + `"}`
	want(t, client.Call("trace_summary", `{}`), "scope", "session", "rollouts", 1)
	want(t, client.Call("trace_summary", `{"scope":"project"}`), "rollouts", 2)
	want(t, client.Call("trace_timeline", `{"filter":"failures"}`), "timeline.#.tool", `["shell","mcp__probe__err"]`, "timeline.0.exit_code", 2)

	want(t, client.Call("trace_search", `{"query":"ls nope"}`), "total", 1, "hits.0.kind", "command")
	want(t, env.Run("omx-mcp-trace", "search", "ls nope", "--all-projects"), "total", 3)
	want(t, client.Fail("trace_search", `{"query":"ls","all_projects":true}`), "code", "not_allowed")
	want(t, client.Fail("trace_search", fmt.Sprintf(`{"query":"ls","workingDirectory":%q}`, env.Home)), "code", "not_allowed")
	want(t, client.Fail("trace_search", `{"query":"ls","session_id":"01a2d78c-9dd2-7830-9de7-12cc22eb6bdb"}`), "code", "not_found")
}

// writeTurns writes upstream turns, ten to each second, in lines of about 380 bytes.
func writeTurns(env *testenv.Env, count int) {
	var log strings.Builder
	for i := range count {
		second := i / 10
		fmt.Fprintf(&log, `{"timestamp":"2027-01-02T%02d:%02d:%02d.000Z","type":"agent-turn-complete","thread_id":"019c0000-aaaa-7000-8000-000000000001",`+
			`"turn_id":"turn-%d","input_preview":"%[4]d","output_preview":%q}`+"\n",
			second/3600, second/60%60, second%60, i, strings.Repeat("The cart rounds once. ", 9))
	}
	env.Write(".omx/logs/turns-2027-01-02.jsonl", log.String())
}

func TestTheCursorLeadsThroughEveryEntryOnce(t *testing.T) {
	const turns = 500
	env := testenv.New(t, binDir)
	writeTurns(env, turns)
	client := mcptest.Start(t, env.Command("omx-mcp-trace"))
	next := int64(turns - 1)
	for cursor := ""; ; {
		reply := client.Call("trace_timeline", fmt.Sprintf(`{"cursor":%q}`, cursor))
		want(t, reply, "totalAvailable", turns)
		for _, number := range gjson.Get(reply, "timeline.#.input_preview|@reverse").Array() {
			if number.Int() != next || len(reply) > 8000 {
				t.Fatalf("got turn %s in a reply of %d bytes, want turn %d", number, len(reply), next)
			}
			next--
		}
		cursor = gjson.Get(reply, "cursor").Str
		if cursor == "" {
			break
		}
	}
	if next != -1 {
		t.Errorf("the pages ended before turn %d", next)
	}
}

func TestReportInChromium(t *testing.T) {
	const markup = `<img src=x onerror=document.title=1><script>document.body.remove()</script>`
	env := testenv.New(t, binDir)
	env.Link("chromium")
	path := addRollouts(t, env, codeMode, env.Project)[0]
	env.Write(path, strings.ReplaceAll(env.Read(path), "Inspect the project", `\">`+markup))
	env.Run("omx-mcp-trace", "report", "-o", "trace.html")

	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + env.Path("profile"), "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	browser := env.Command("chromium", append(args, "file://"+env.Path("trace.html"))...)
	browser.Env = append(browser.Env, "TMPDIR="+os.TempDir()) // its socket needs a short path
	output, err := browser.Output()
	if err != nil {
		t.Fatal(err)
	}
	page := string(output)
	for _, part := range []string{"<title>Trace of project", "71,974", "&lt;script&gt;document.body.remove()", `class="lane failures"><i `, "Where the input went", `<details class="turn">`} {
		if !strings.Contains(page, part) {
			t.Errorf("the page lacks %s", part)
		}
	}
	for _, part := range []string{"<script>document.body.remove()</script></td>", "<img src=\"", "http:", "https:", "ZgotmplZ"} {
		if strings.Contains(page, part) {
			t.Errorf("the page has %s", part)
		}
	}
}
