package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"omx/shared/codextest"
	"omx/shared/testenv"
)

// writeFailingGoProject gives env a package with 300 passing tests and, among
// them, one that fails.
func writeFailingGoProject(t *testing.T, env *testenv.Env) {
	t.Helper()
	withGo(t, env)
	env.Write("go.mod", "module shop\n\ngo 1.26\n")
	env.Write("cart_test.go", `package shop

import (
	"fmt"
	"testing"
)

func TestTotal(t *testing.T) {
	for i := range 301 {
		t.Run(fmt.Sprint("case_", i), func(t *testing.T) {
			if i == 150 {
				t.Errorf("got 41 cents, want 42")
			}
		})
	}
}
`)
	// This fills the build cache, which is read-only in the sandbox.
	if output, err := env.Command("go", "test", "./...").CombinedOutput(); !strings.Contains(string(output), "--- FAIL") {
		t.Fatalf("the sample test did not run: %v\n%s", err, output)
	}
}

func TestCodexGetsADigestAndKeepsState(t *testing.T) {
	codextest.InBothModes(t, func(t *testing.T, mode codextest.Mode) {
		model := codextest.NewModel(t,
			mode.Shell("omx sparkshell -- go test -v ./..."),
			mode.Tool("omx_state", "state_write", `{"mode":"ralph","active":true,"current_phase":"fix"}`),
			mode.Tool("omx_state", "state_read", `{"mode":"ralph"}`),
			mode.Shell("omx state list-active"),
		)
		env := installed(t, model)
		writeFailingGoProject(t, env)
		codextest.Run(t, env, mode)

		testenv.Want(t, model.Requests()[0].Body, "- sparkshell: ")
		outputs := model.Outputs()
		if len(outputs) != 4 {
			t.Fatalf("got %d tool results, want 4: %q", len(outputs), outputs)
		}
		testenv.Want(t, outputs[0], "exited with code 1", "- failures:",
			"TestTotal/case_150", "cart_test.go:12: got 41 cents, want 42", "omx sparkshell --show")
		if len(outputs[0]) > 1000 {
			t.Errorf("the digest has %d bytes:\n%s", len(outputs[0]), outputs[0])
		}
		testenv.Want(t, outputs[1], `"success":true`, "sessions")
		testenv.Want(t, outputs[2], `"current_phase":"fixing"`)
		testenv.Want(t, outputs[3], `{"active_modes":["ralph"]}`)
		testenv.Want(t, env.Run("omx", "state", "get-status"), `"statuses":{}`, `"active_modes":["ralph"]`)
	})
}

func TestStateWhenCodexStartsInASubfolder(t *testing.T) {
	mode := codextest.Direct
	model := codextest.NewModel(t,
		mode.Shell("omx state write team --active"),
		mode.Tool("omx_state", "state_write", `{"mode":"team","active":true}`),
		mode.Tool("omx_state", "state_write", fmt.Sprintf(`{"mode":"team","workingDirectory":%q}`, t.TempDir())),
	)
	env := installed(t, model)
	env.Write("services/api/main.go", "package main\n")
	env.Run("git", "commit", "-q", "--allow-empty", "-m", "Start")
	codextest.Run(t, env, mode, "-C", env.Path("services/api"))

	outputs := model.Outputs()
	testenv.Want(t, outputs[0], "exited with code 1", "state_write", "--add-dir")
	testenv.Want(t, outputs[1], `"success":true`, filepath.Join(env.Project, ".omx"))
	testenv.Want(t, outputs[2], "not_allowed")
	if _, err := os.Stat(env.Path("services/api/.omx")); err == nil {
		t.Error("there is a second .omx in the subfolder")
	}
}
