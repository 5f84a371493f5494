package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"omx/shared/codextest"
	"omx/shared/testenv"
)

// binDir holds every binary of the workspace.
var binDir string

// builtVar passes binDir to a test that starts this program again.
const builtVar = "OMX_TEST_BIN"

func TestMain(m *testing.M) {
	binDir = os.Getenv(builtVar)
	if binDir != "" {
		m.Run()
		return
	}
	testenv.Main(m, &binDir, "work")
}

// installed returns a home in which Codex talks to model and `omx setup` has run.
func installed(t *testing.T, model *codextest.Model, setupFlags ...string) *testenv.Env {
	t.Helper()
	env := testenv.New(t, binDir)
	codextest.Install(env, model)
	env.Run("omx", append([]string{"setup"}, setupFlags...)...)
	return env
}

// withGo lets commands in env use this machine's Go. The build cache is the
// warm one, which the sandbox can read but not write.
func withGo(t *testing.T, env *testenv.Env) {
	t.Helper()
	env.Link("go")
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	env.Vars = append(env.Vars, "GOCACHE="+strings.TrimSpace(string(cache)), "GOPROXY=off", "GOTOOLCHAIN=local", "GOFLAGS=-buildvcs=false",
		"GODEBUG=goindex=0") // or Go would write an index of the package once its files are two seconds old
}

// scriptAgent is a worker whose every task is to write the file that its description names.
const scriptAgent = `#!/bin/sh
field() { echo "$task" | grep -o "\"$1\":\"[^\"]*" | head -n 1 | cut -d '"' -f 4; }
while sleep 0.2; do
	task=$(omx-mcp-team api next-task)
	[ -n "$(field claimToken)" ] && echo done >"$(field description)" &&
		omx-mcp-team api transition-task-status --input \
			"{\"task_id\":\"$(field id)\",\"claim_token\":\"$(field claimToken)\",\"to\":\"completed\"}"
done >/dev/null 2>&1
`

// withScriptAgent lets teams in env have workers of the type "script".
func withScriptAgent(env *testenv.Env) {
	env.Write(filepath.Join(env.Bin, "worker"), scriptAgent)
	env.WriteUserConfig(`[team]
allow_unsandboxed_workers = true
max_attempts = 1000
max_restarts = 1000
agents.script.command = ["worker"]
`)
}
