package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"omx/shared/codextest"
	"omx/shared/testenv"
)

func TestWorkIsHandedOverAfterACompactionAndToTheNextSession(t *testing.T) {
	t.Parallel()
	codextest.InBothModes(t, func(t *testing.T, mode codextest.Mode) {
		t.Parallel()
		steps := []codextest.Step{
			mode.Shell("apply_patch <<'END'\n*** Begin Patch\n*** Add File: src/cart.txt\n+total\n*** End Patch\nEND"),
			mode.Start("sleep 600"),
			mode.Shell("make test"),
		}
		var next atomic.Int32
		model := codextest.NewModelFunc(t, func(r codextest.Request) codextest.Step {
			if strings.Contains(r.Body, "CONTEXT CHECKPOINT") || int(next.Load()) == len(steps) {
				return codextest.Say("done")
			}
			return steps[next.Add(1)-1]
		})
		env := installed(t, model, "--only", "sparkshell,memory")
		env.Write(filepath.Join(env.Bin, "make"), "#!/bin/sh\nseq 5000; echo 'FAIL: got 41 cents'; exit 2\n")
		env.Run("git", "commit", "-q", "--allow-empty", "-m", "Start")
		trustHooks(t, env)
		handOver := func(args ...string) (text, printed string) {
			printed = codextest.Run(t, env, mode, args...)
			requests := model.Requests()
			all := regexp.MustCompile(`<omx-log-.*?</omx-log-`).FindAllString(requests[len(requests)-1].Body, -1)
			return strings.Join(all, "\n"), printed
		}
		const compactAlways = "model_auto_compact_token_limit=1000"

		text, printed := handOver("-c", compactAlways)
		testenv.Want(t, text, "latest first: src/cart.txt", "`make test` (exit 2", "`sleep 600`")
		if show := regexp.MustCompile("output: `(.*?)`").FindStringSubmatch(text); show == nil {
			t.Error("the way to the output is missing")
		} else {
			testenv.Want(t, env.Run("sh", "-c", show[1]+" --grep FAIL"), "41 cents")
		}

		thread := regexp.MustCompile(`session id: (\S+)`).FindStringSubmatch(printed)[1]
		text, _ = handOver("-c", compactAlways, "resume", thread)
		testenv.Want(t, text, "src/cart.txt", "make test", "!sleep 600") // that died with the first Codex

		text, _ = handOver()
		testenv.Want(t, text, thread, "ended unfinished: its last check failed: `make test`", "src/cart.txt")
		text, _ = handOver()
		testenv.Want(t, text, "!unfinished")
	})
}

func TestASubagentGetsTheDirectivesOnce(t *testing.T) {
	t.Parallel()
	for _, history := range []string{"none", "all"} {
		t.Run("with history "+history, func(t *testing.T) {
			t.Parallel()
			var told atomic.Value
			model := codextest.NewModelFunc(t, func(r codextest.Request) codextest.Step {
				switch {
				case r.Header.Get("X-Openai-Subagent") != "":
					told.Store(r.Body)
				case len(r.Outputs()) == 0:
					return codextest.Function("collaboration", "spawn_agent", `{"task_name":"check","message":"Look.","fork_turns":"`+history+`"}`)
				case len(r.Outputs()) == 1:
					return codextest.Function("collaboration", "wait_agent", `{"timeout_ms":600000}`)
				}
				return codextest.Say("done")
			})
			env := installed(t, model, "--only", "memory")
			env.Run("omx", "memory", "add-directive", "Never edit migrations")
			trustHooks(t, env)
			codextest.Run(t, env, codextest.CodeMode)
			request, _ := told.Load().(string)
			if got := strings.Count(request, "Never edit migrations"); got != 1 {
				t.Errorf("the subagent has the directive %d times, in %d bytes", got, len(request))
			}
		})
	}
}
