//go:build unix

package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"omx/shared/testenv"
)

func TestCodexRulesApplyWhenCodexCalls(t *testing.T) {
	t.Parallel()
	env := testenv.New(t, binDir)
	env.Link("codex", "node")
	env.Write(filepath.Join(env.CodexHome, "rules", "default.rules"), `
prefix_rule(pattern=["touch"], decision="forbidden")
prefix_rule(pattern=["mkdir"], decision="prompt")
`)
	env.Run("omx-sparkshell", "touch", "by-a-person")

	env.Vars = append(env.Vars, "CODEX_SESSION_ID=s1")
	for _, args := range [][]string{
		{"touch", "ran"},
		{"--json", "mkdir", "ran"},
		{"--shell", "echo > ran && touch x"},
		{"sh", "-c", "echo $(mkdir ran)"},
		{"rm", "-rf", "by-a-person"},
	} {
		output, err := env.Command("omx-sparkshell", args...).CombinedOutput()
		if exitCode(err) != 126 || !strings.Contains(string(output), "run the command directly") {
			t.Errorf("%q: %v\n%s", args, err, output)
		}
		if slices.Contains(args, "--json") {
			testenv.Want(t, string(output), `"ok":false`, `"exit_code":126`)
		}
	}
	if _, err := os.Stat(env.Path("ran")); err == nil {
		t.Error("a refused command ran")
	}
	if got := env.Run("omx-sparkshell", "--shell", "echo touch; ls by-a-person"); got != "touch\nby-a-person\n" {
		t.Errorf("a command without a rule gave %q", got)
	}
}
