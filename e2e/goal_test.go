package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"omx/shared/codextest"
	"omx/shared/testenv"
)

func TestGoalsInCodexsSandbox(t *testing.T) {
	mode := codextest.Direct
	model := codextest.NewModel(t,
		mode.Shell("touch .git/probe"),
		mode.Shell("omx goal add --title 'Fix the total' --check 'sh check.sh' && omx goal start"),
		mode.Shell("omx goal complete G001"),
		mode.Shell("echo 42 > total.txt && omx goal complete G001 --verdict approve"),
		mode.Shell("echo more > notes.txt && omx goal verify --strict"),
		mode.Shell("omx goal verify --rerun"),
		mode.Shell("omx goal add --title Ship --check 'true && touch shipped' && omx goal complete G002"),
	)
	env := installed(t, model)
	env.Write(filepath.Join(env.CodexHome, "rules", "user.rules"), `prefix_rule(pattern=["touch", "shipped"], decision="forbidden")`+"\n")
	env.Write("check.sh", `seq 900; grep -qs 42 total.txt || { echo "cart.go:12: error: got 41 cents, want 42"; seq 900; exit 1; }`)
	codextest.Run(t, env, mode)

	outputs := model.Outputs()
	if len(outputs) != 7 {
		t.Fatalf("got %d tool results, want 7: %q", len(outputs), outputs)
	}
	testenv.Want(t, outputs[0], "exited with code 1")
	testenv.Want(t, outputs[1], "G001-fix-the-total [in_progress]")
	testenv.Want(t, outputs[2], "exited with code 1", "failed (exit 1)", "got 41 cents, want 42", "--show", "is not complete")
	testenv.Want(t, outputs[3], "exited with code 0", "[complete, holds]")
	testenv.Want(t, outputs[4], "exited with code 1", "stale", "`omx goal verify --rerun`")
	testenv.Want(t, outputs[5], "exited with code 0", "holds")
	testenv.Want(t, outputs[6], "exited with code 1", "no check was run")
	if _, err := os.Stat(env.Path("shipped")); err == nil {
		t.Error("a check that the user's rules forbid was run")
	}
	testenv.Want(t, env.Run("omx", "goal", "verify", "--strict"), "holds      G001")
}

func TestGoalsWhenCodexStartsInASubfolder(t *testing.T) {
	mode := codextest.Direct
	model := codextest.NewModelFunc(t, func(request codextest.Request) codextest.Step {
		steps := []codextest.Step{mode.Shell("omx goal status"), mode.Shell("omx goal complete G001"), codextest.Say("done")}
		return steps[len(request.Outputs())]
	})
	env := installed(t, model)
	env.Write("services/api/main.go", "package main\n")
	env.Run("omx", "goal", "add", "--title", "Serve", "--check", "test -f services/api/main.go")

	codextest.Run(t, env, mode, "-C", env.Path("services/api"))
	outputs := model.Outputs()
	testenv.Want(t, outputs[0], "G001-serve [pending]")
	testenv.Want(t, outputs[1], "exited with code 1", "--add-dir "+env.Path(".omx"))
	if strings.Contains(outputs[1], "check:") {
		t.Errorf("a check ran although its result could not be recorded:\n%s", outputs[1])
	}
	if _, err := os.Stat(env.Path("services/api/.omx")); err == nil {
		t.Error("there is a second .omx in the subfolder")
	}

	codextest.Run(t, env, mode, "-C", env.Path("services/api"), "--add-dir", env.Path(".omx"))
	testenv.Want(t, model.Outputs()[1], "exited with code 0", "[complete, holds]")
}

func TestAToolchainHasACacheInTheSandbox(t *testing.T) {
	t.Parallel()
	mode := codextest.Direct
	model := codextest.NewModel(t, mode.Shell("go build ./...; omx goal complete 1; omx goal complete 2"))
	env := installed(t, model, "--only", "runtime")
	env.Link("go")
	env.Write("go.mod", "module shop\n")
	env.Write("cart.go", "package shop\n")
	env.Run("omx", "goal", "add", "--title", "Build", "--check", "go build -buildvcs=false ./...")
	env.Run("omx", "goal", "add", "--title", "Install", "--check", "mkdir ~/installed")
	codextest.Run(t, env, mode)
	testenv.Want(t, model.Outputs()[0], "failed to initialize build cache", "G001-build [complete, holds]", "sandbox denied this", "--add-dir")
}

func TestRuntimeThroughOmx(t *testing.T) {
	env := installed(t, codextest.NewModel(t))
	testenv.Want(t, env.Run("omx", "runtime", "exec", `{"command":"queue-dispatch","request_id":"r1","target":"w1"}`), `"event": "DispatchQueued"`)
	testenv.Want(t, env.Run("omx", "runtime", "verify"), "ok: 1 record")
}
