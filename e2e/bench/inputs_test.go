package bench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"omx/shared/eventlog"
	"omx/shared/testenv"
)

// sentence returns the same made-up words for the same seed.
func sentence(seed, words int) string {
	vocabulary := strings.Fields(`cart invoice retry cache schema deploy worker queue token session index migration
		timeout rounding webhook locale parser shard replica snapshot refund ledger fixture rollout`)
	random := rand.New(rand.NewPCG(1, uint64(seed)))
	parts := make([]string, words)
	for i := range parts {
		parts[i] = vocabulary[random.IntN(len(vocabulary))]
	}
	return strings.Join(parts, " ")
}

func repeat(count int, separator string, item func(i int) string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, separator)
}

func secondsAgo(seconds int) string {
	return eventlog.FormatTime(time.Now().Add(-time.Duration(seconds) * time.Second))
}

func writeTestLog(_ *testing.B, env *testenv.Env, lines int) {
	env.Write("log", repeat(lines/2, "\n", func(i int) string {
		name := "Test_" + strings.ReplaceAll(sentence(i, 3), " ", "_")
		if i == lines/4 {
			return fmt.Sprintf("    cart_test.go:41: got 41, want 42\n--- FAIL: %s (0.00s)", name)
		}
		return fmt.Sprintf("=== RUN   %s\n--- PASS: %[1]s (0.0%ds)", name, i%10)
	})+"\nFAIL\n")
	env.Write(filepath.Join(env.Bin, "run-tests"), "#!/bin/sh\ncat log\nexit 1\n")
	env.Write("banner", strings.Repeat("Only output that is too long to print gets an id.\n", 200))
	testenv.Tmux(env)
	env.Run("tmux", "new-session", "-d", "tail -n 1000 log; tmux wait-for -S shown; cat", ";", "wait-for", "shown")
}

// setUpCodex registers the products in a config that has many projects, and gives
// this one as many notes for the briefing.
func setUpCodex(b *testing.B, env *testenv.Env, entries int) {
	env.Link("codex", "tmux", "rg", "ast-grep")
	env.Write(filepath.Join(env.CodexHome, "config.toml"), repeat(entries, "\n", func(i int) string {
		return fmt.Sprintf("[projects.\"/home/you/project-%d\"]\ntrust_level = \"trusted\"\n", i)
	}))
	writeMemory(b, env, entries)
	event := fmt.Sprintf(`{"session_id":"s","cwd":%q,"hook_event_name":`, env.Project)
	env.Write("start.json", event+`"SessionStart","source":"startup"}`)
	env.Write("test.json", event+`"PreToolUse","tool_name":"Bash","tool_input":{"command":"go test ./..."}}`)
	env.Run("omx", "setup")
}

func writeState(_ *testing.B, env *testenv.Env, fields int) {
	env.Write(".omx/state/team-state.json", `{"active":true,"steps":{`+repeat(fields, ",", func(i int) string {
		return fmt.Sprintf(`"step-%d":%q`, i, sentence(i, 8))
	})+"}}")
}

func writeMemory(_ *testing.B, env *testenv.Env, notes int) {
	env.Write(".omx/project-memory.json", `{"techStack":"Go","notes":[`+repeat(notes, ",\n", func(i int) string {
		return fmt.Sprintf(`{"category":"build","content":%q,"timestamp":%q}`, sentence(i, 12), secondsAgo(notes-i))
	})+"]}")
	env.Write(".omx/notepad.md", "## PRIORITY\nShip it\n\n## WORKING MEMORY\n"+repeat(notes/10+1, "\n", func(i int) string {
		return fmt.Sprintf("[%s] %s", secondsAgo(notes-i), sentence(-i, 12))
	})+"\n")
}

func writeTurns(_ *testing.B, env *testenv.Env, turns int) {
	env.Write(".omx/logs/turns-2027-01-02.jsonl", repeat(turns, "\n", func(i int) string {
		return fmt.Sprintf(`{"timestamp":%q,"type":"agent-turn-complete","thread_id":"019c0000-aaaa-7000-8000-000000000001",`+
			`"turn_id":"turn-%d","input_preview":%q,"output_preview":%q}`, secondsAgo(turns-i), i, sentence(i, 10), sentence(-i, 18))
	})+"\n")
}

// writeRuntime gives the runtime a history to import, and the project a goal and
// one file for every ten events.
func writeRuntime(_ *testing.B, env *testenv.Env, events int) {
	env.Write(".omx/state/events.json", "["+repeat(events, ",", func(i int) string {
		return fmt.Sprintf(`{"event":"DispatchQueued","request_id":"old-%d","target":"worker-1","metadata":null}`, i)
	})+"]")
	env.Run("omx-runtime", "exec", `{"command":"CaptureSnapshot"}`, "--state-dir=.omx/state")
	for i := range events / 10 {
		env.Write(fmt.Sprintf("src/%d/%d.txt", i/100, i), sentence(i, 500))
	}
	env.Run("git", "add", "src")
	env.Run("omx", "goal", "add", "--title", "first", "--check", "true")
	env.Run("omx", "goal", "start", "G001-first")
	env.Run("omx", "goal", "complete", "G001-first")
}

// copySource gives the project a small package of Go's own and, for each 86 of
// size, a copy of the 86,000 lines under encoding.
func copySource(b *testing.B, env *testenv.Env, size int) {
	root, err := exec.Command("go", "env", "GOROOT", "GOCACHE").Output()
	if err != nil {
		b.Fatal(err)
	}
	goRoot, cache, _ := strings.Cut(strings.TrimSpace(string(root)), "\n")
	copies := map[string]string{"list": "container/list"}
	for i := range size / 86 {
		copies[fmt.Sprint("copy", i)] = "encoding"
	}
	for to, from := range copies {
		if err := os.CopyFS(env.Path(to), os.DirFS(filepath.Join(goRoot, "src", from))); err != nil {
			b.Fatal(err)
		}
	}
	env.Write("go.mod", "module sample\n\ngo 1.26\n")
	env.Link("go", "gopls", "ast-grep")
	env.Write(filepath.Join(env.Bin, "sg"), "#!/bin/sh\nexec ast-grep \"$@\"\n") // upstream looks for this name first
	env.Vars = append(env.Vars, "GOCACHE="+cache, "GOPROXY=off", "GOTOOLCHAIN=local")
}

// startTeam starts three workers that read their terminal and do nothing. One task
// is completed for them, so that there is something to integrate.
func startTeam(_ *testing.B, env *testenv.Env, tasks int) {
	testenv.Tmux(env)
	env.Write(filepath.Join(env.Bin, "idle"), `#!/bin/sh
token=$(omx-mcp-team api claim-task --input '{"task_id":"1"}' | sed -n 's/.*"claimToken":"\([^"]*\).*/\1/p')
[ -n "$token" ] && echo done >work.txt &&
	omx-mcp-team api transition-task-status --input '{"task_id":"1","to":"completed","claim_token":"'$token'"}'
exec cat
`)
	env.WriteUserConfig("team.agents.idle.command = ['idle']\n")
	env.Run("git", "commit", "-q", "--allow-empty", "-m", "Start")
	args := []string{"team", "start", "crew", "--agent", "idle", "--workers", "3"}
	for i := range tasks {
		args = append(args, "--task", sentence(i, 20))
	}
	env.Run("omx", args...)
	for !strings.Contains(env.Run("omx", "team", "status", "crew"), `"completed":1`) {
		env.Run("omx", "team", "wait", "crew", "--timeout-ms", "100")
	}
}
