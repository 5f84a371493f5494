package bench

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"omx/shared/codextest"
	"omx/shared/testenv"
)

// BenchmarkPolledCheck runs a check of 40 s under real Codex, with a model that polls it every
// second. The targets are at most 4 requests, and under 1 s more than without the hook.
func BenchmarkPolledCheck(b *testing.B) {
	if os.Getenv(binVar) == "" {
		b.Skip("run make bench")
	}
	for name, mode := range map[string]codextest.Mode{"direct": codextest.Direct, "code-mode": codextest.CodeMode} {
		b.Run("wait-"+name, func(b *testing.B) {
			plainRequests, plainTime := pollCheck(b, mode, false)
			heldRequests, heldTime := pollCheck(b, mode, true)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(plainRequests), "requests-without")
			b.ReportMetric(float64(heldRequests), "requests")
			b.ReportMetric((heldTime - plainTime).Seconds(), "s-added")
			if heldRequests > 4 {
				b.Errorf("the check took %d requests", heldRequests)
			}
		})
	}
}

// pollCheck returns the time from the model's first request to its last.
func pollCheck(b *testing.B, mode codextest.Mode, hooked bool) (requests int, took time.Duration) {
	times := make(chan time.Time, 100)
	model := codextest.NewModelFunc(b, func(r codextest.Request) codextest.Step {
		times <- time.Now()
		if r.Number == 0 {
			return mode.Start("make test")
		}
		return mode.Poll(r)
	})
	env := testenv.New(b, os.Getenv(binVar))
	codextest.Install(env, model)
	env.Run("omx", "setup", "--only", "sparkshell", fmt.Sprint("--no-hooks=", !hooked))
	env.Write(filepath.Join(env.Bin, "make"), "#!/bin/sh\nsleep 40\necho passed\n")
	codextest.Run(b, env, mode, "--dangerously-bypass-hook-trust")
	first := <-times
	for len(times) > 0 {
		took = (<-times).Sub(first)
	}
	return len(model.Requests()), took
}

// BenchmarkNothingToHold times the whole process of the hook on a rollout of 500 MB. The target is 5 ms.
func BenchmarkNothingToHold(b *testing.B) {
	if os.Getenv(binVar) == "" {
		b.Skip("run make bench")
	}
	read := exchange("exec_command", `{"cmd":"cat a.go"}`, "Process exited with code 0\nOutput:\n"+strings.Repeat("return total, nil\n", 250))
	start := exchange("exec_command", `{"cmd":"npm run dev"}`, "Process running with session ID 71234\nOutput:\n")
	poll := exchange("write_stdin", `{"session_id":71234}`, "Process running with session ID 71234\nOutput:\n")
	b.Run("wait-idle", func(b *testing.B) {
		r := suite{}.newRig(b, 0)
		r.env.Write("event.json", fmt.Sprintf(`{"session_id":"s","cwd":%q,"transcript_path":%q}`, r.env.Project, r.env.Path("rollout.jsonl")))
		hook := operation{command: "hook pre-model-request", stdin: "event.json"}
		file, err := os.Create(r.env.Path("rollout.jsonl"))
		testenv.Must(b, err)
		defer file.Close()
		log := bufio.NewWriter(file)
		fmt.Fprintln(log, `{"type":"session_meta","payload":{"id":"s","cwd":"/p","history_mode":"paginated"}}`)
		for range (500 << 20) / len(read) {
			_, _ = log.WriteString(read) // Flush reports the error
		}
		b.ReportMetric(0, "ns/op")
		for _, stage := range []struct{ unit, records string }{
			{"ms-after-a-read", read}, {"ms-polling-an-old-command", poll}, {"ms-polling-a-server", start + poll},
		} {
			_, _ = log.WriteString(stage.records)
			testenv.Must(b, log.Flush())
			b.ReportMetric(1000*r.timeCommand(hook, "omx", hook.words()).Seconds(), stage.unit)
		}
	})
}

// exchange returns the records of one call and its output.
func exchange(tool, arguments, output string) string {
	const start = `{"timestamp":"2027-01-01T00:00:00.000Z","type":"response_item","payload":`
	return fmt.Sprintf(start+`{"type":"function_call","call_id":"c","name":%q,"arguments":%q}}`+"\n", tool, arguments) +
		fmt.Sprintf(start+`{"type":"function_call_output","call_id":"c","output":%q}}`+"\n", "Wall time: 1\n"+output)
}
