package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"omx/shared/codextest"
	"omx/shared/testenv"
)

// slowMake runs until the test lets it end.
const slowMake = `#!/bin/sh
until [ -e release ]; do sleep 0.1; done
echo all 12 checks passed
`

// A model that starts a check and then polls it needs four requests, however long the check
// runs: the start, a poll that shows it waiting, the poll that gets the result, and the answer.
func TestAPolledCheckCostsFourRequests(t *testing.T) {
	for name, c := range map[string]struct {
		mode       codextest.Mode
		start      codextest.Step
		inSubagent bool
	}{
		"direct":    {codextest.Direct, codextest.Direct.Start("make test"), false},
		"code mode": {codextest.CodeMode, codextest.CodeMode.Start("make test"), false},
		"script":    {codextest.CodeMode, codextest.StartScript("make test"), false},
		"subagent":  {codextest.CodeMode, codextest.CodeMode.Start("make test"), true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var (
				env      *testenv.Env
				mutex    sync.Mutex
				requests []codextest.Request // of the thread that runs the check
			)
			model := codextest.NewModelFunc(t, func(r codextest.Request) codextest.Step {
				if c.inSubagent && !strings.Contains(r.Body, "Message Type: NEW_TASK\\nTask name: /root/check") {
					return delegate(r)
				}
				mutex.Lock()
				defer mutex.Unlock()
				requests = append(requests, r)
				switch len(requests) {
				case 1:
					return c.start
				case 2:
					go releaseAfterPoll(t, env)
				case 3:
					if _, err := os.Stat(env.Path("release")); err != nil {
						t.Error("the request after the poll was not held")
					}
				}
				return c.mode.Poll(r)
			})
			env = installed(t, model, "--only", "sparkshell")
			env.Write(filepath.Join(env.Bin, "make"), slowMake)
			trustHooks(t, env)
			codextest.Run(t, env, c.mode)

			mutex.Lock()
			defer mutex.Unlock()
			if len(requests) != 4 {
				t.Fatalf("there were %d requests", len(requests))
			}
			testenv.Want(t, strings.Join(requests[3].Outputs(), ""), "all 12 checks passed")
		})
	}
}

// delegate is a model that starts one subagent, and waits for it.
func delegate(r codextest.Request) codextest.Step {
	switch len(r.Outputs()) {
	case 0:
		return codextest.Function("collaboration", "spawn_agent", `{"task_name":"check","message":"Run it.","fork_turns":"none"}`)
	case 1:
		return codextest.Function("collaboration", "wait_agent", `{"timeout_ms":600000}`)
	}
	return codextest.Say("done")
}

// releaseAfterPoll lets slowMake end a second after the first poll has come back. A request
// that is not held would have been sent by then.
func releaseAfterPoll(t *testing.T, env *testenv.Env) {
	hasPolled := func() bool {
		paths, _ := filepath.Glob(filepath.Join(env.CodexHome, "sessions/*/*/*/*.jsonl"))
		for _, path := range paths {
			if text, _ := os.ReadFile(path); strings.Count(string(text), `_call_output"`) >= 2 {
				return true
			}
		}
		return false
	}
	for !hasPolled() && t.Context().Err() == nil {
		time.Sleep(200 * time.Millisecond)
	}
	time.Sleep(time.Second)
	_ = os.WriteFile(env.Path("release"), nil, 0o600) // without it the test fails by its deadline
}
