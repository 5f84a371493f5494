package e2e

import (
	"os"
	"strings"
	"testing"

	"omx/shared/codextest"
	"omx/shared/testenv"
)

const loginSource = "package app\n\n// Login checks a password.\nfunc Login() {}\n"

func TestCodexExploresFromAReadOnlySandbox(t *testing.T) {
	codextest.InBothModes(t, func(t *testing.T, mode codextest.Mode) {
		steps := []codextest.Step{
			mode.Shell("omx explore 'where are passwords checked'"),
			mode.Shell("omx explore --run 'grep -c Login auth.go'"),
			mode.Tool("omx_explore", "explore", `{"prompt":"git diff --cached --stat"}`),
			mode.Tool("omx_explore", "explore", `{"prompt":"where are passwords checked"}`),
			codextest.Say("done"),
		}
		// The same server plays the session's model and the one that explore asks.
		model := codextest.NewModelFunc(t, func(request codextest.Request) codextest.Step {
			switch {
			case request.Model() == string(mode):
				return steps[len(request.Outputs())]
			case len(request.Outputs()) == 0:
				return codextest.Function("mcp__omx_tool", "run", `{"command":"tail -1 auth.go"}`)
			case strings.Contains(request.Outputs()[0], "func Login"):
				return codextest.Say("## Files\n- `auth.go:4` - I read it\n## Answer\nIn Login.")
			}
			return codextest.Say("The tool failed: " + request.Outputs()[0])
		})
		env := installed(t, model)
		env.Write("auth.go", loginSource)
		env.Run("git", "add", "auth.go")
		if output, err := env.Command("codex", "exec", "-m", string(mode), "-s", "read-only", "Go ahead.").CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}

		outputs := model.Outputs()
		if len(outputs) != 4 {
			t.Fatalf("got %d tool results, want 4: %q", len(outputs), outputs)
		}
		testenv.Want(t, outputs[0], "## Files", "auth.go:3-4", "This is a ranking")
		testenv.Want(t, outputs[1], "exited with code 0")
		testenv.Want(t, outputs[2], "auth.go | 4", "[exit code 0]")
		testenv.Want(t, outputs[3], "- `auth.go:4` - I read it")
	})
}

func TestExploreHandsCommandsToSparkshell(t *testing.T) {
	model := codextest.NewModel(t)
	env := installed(t, model)
	env.Write("auth.go", loginSource)
	testenv.Want(t, env.Run("omx", "explore", "git status --short"), "?? auth.go")
	testenv.Want(t, env.Run("omx", "explore", "run grep -rn 'func L' ."), "auth.go:4:func Login")
	if _, err := os.Stat(env.Path(".omx")); err == nil || len(model.Requests()) > 0 {
		t.Errorf("there is a .omx folder, or the model was asked %d times", len(model.Requests()))
	}
}

func TestExploreAsksCodeIntelligenceForCallersAndTests(t *testing.T) {
	env := installed(t, codextest.NewModel(t))
	env.Write("go.mod", "module app\n\ngo 1.22\n")
	env.Write("auth.go", loginSource+"\nfunc Serve() { Login() }\n")
	env.Write("auth_test.go", "package app\n\nimport \"testing\"\n\nfunc TestServe(t *testing.T) { Serve() }\n")
	ask := func(question string) string { return env.Run("omx", "explore", "--backend", "local", question) }
	testenv.Want(t, ask("what calls Login?"), "Code intelligence", "auth.go:6: func Serve() { Login() }")
	testenv.Want(t, ask("which tests cover Login?"), "Code intelligence", "function TestServe", "Run `go test")
}
