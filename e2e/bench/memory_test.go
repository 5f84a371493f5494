package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"omx/shared/testenv"
)

// BenchmarkHandOver prints the median time of the session-start hook (target 30 ms), of the
// subagent hook and of the memory's glance (target 20 ms). The project has 100 notes that
// name code, and Codex has 300 earlier sessions.
func BenchmarkHandOver(b *testing.B) {
	if os.Getenv(binVar) == "" {
		b.Skip("run make bench")
	}
	b.Run("memory hand-over", func(b *testing.B) {
		env := testenv.New(b, os.Getenv(binVar))
		env.Write("cart/total.go", "package cart\n"+repeat(100, "\n", func(i int) string { return fmt.Sprintf("func roundCents%d() {}", i) }))
		for i := range 100 {
			env.Run("omx", "memory", "add-note", "arch", fmt.Sprintf("roundCents%d in cart/total.go: %s", i, sentence(i, 8)))
		}
		env.Run("git", "add", "-A")
		env.Run("git", "commit", "-qm", "Start")
		for i := range 300 {
			writeSession(env, i, 10)
		}
		report := func(name, event string, args ...string) {
			var walls, cpus []time.Duration
			for range maxRuns {
				cmd := env.Command(args[0], args[1:]...)
				cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"session_id":"s","cwd":%q%s}`, env.Project, event))
				start := time.Now()
				testenv.Must(b, cmd.Run())
				walls, cpus = append(walls, time.Since(start)), append(cpus, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
			}
			slices.Sort(walls)
			slices.Sort(cpus)
			fmt.Printf("%-40s %s ms, CPU %s ms\n", name, millis(walls[maxRuns/2]), millis(cpus[maxRuns/2]))
		}
		fmt.Println()
		for _, megabytes := range []int{1, 4, 40} {
			log := writeSession(env, 300, 128*megabytes)
			report(fmt.Sprintf("after a compaction, %d MB log", megabytes), fmt.Sprintf(`,"source":"compact","transcript_path":%q`, log), "omx", "hook", "session-start")
		}
		report("new session, after the 40 MB one", `,"source":"startup"`, "omx", "hook", "session-start")
		report("subagent", "", "omx", "hook", "subagent-start")
		report("glance", "", "omx-mcp-memory", "glance")
	})
}

// writeSession writes a log in which each step is a command with 4 KB of output, and every tenth a failing test.
func writeSession(env *testenv.Env, number, steps int) string {
	now := time.Now()
	line := func(kind, payload string) string {
		return fmt.Sprintf(`{"timestamp":%q,"type":%q,"payload":%s}`+"\n", now.UTC().Format(time.RFC3339), kind, payload)
	}
	branch := strings.TrimSpace(strings.TrimPrefix(env.Read(".git/HEAD"), "ref: refs/heads/"))
	head := line("session_meta", fmt.Sprintf(`{"id":"t%d","cwd":%q,"base_instructions":{"text":%q},"history_mode":"paginated","git":{"branch":%q}}`,
		number, env.Project, strings.Repeat("Be brief. ", 2000), branch))
	output := strings.Repeat("a line of output\n", 220)
	path := filepath.Join(env.CodexHome, "sessions", now.Format("2006/01/02"), fmt.Sprintf("rollout-%03d.jsonl", number))
	env.Write(path, head+repeat(steps, "", func(i int) string {
		command, exitCode := fmt.Sprint("cat file", i), 0
		if i%10 == 0 {
			command, exitCode = "go test ./...", 1
		}
		return line("event_msg", fmt.Sprintf(`{"type":"item_completed","item":{"type":"CommandExecution","process_id":"%d",`+
			`"command":["bash","-lc",%q],"cwd":%q,"aggregated_output":%q,"exit_code":%d,"duration":{}}}`, i, command, env.Project, output, exitCode)) +
			line("response_item", fmt.Sprintf(`{"type":"function_call_output","call_id":"c%d","output":%q}`, i, output))
	}))
	return path
}
