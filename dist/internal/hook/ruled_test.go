package hook

import (
	"path/filepath"
	"testing"

	"omx/shared/cmdline"
	"omx/shared/codex"
	"omx/shared/testenv"
)

// These lines match no rule as they are written. The rules of real Codex are tested in e2e.
func TestALineIsLeftAloneWhereARuleMightApply(t *testing.T) {
	env := testenv.New(t)
	testenv.Require(t, "codex")
	t.Setenv("CODEX_HOME", env.CodexHome)
	env.Write(filepath.Join(env.CodexHome, "rules/default.rules"), `
prefix_rule(pattern=["pytest", "a.py"], decision="forbidden")
prefix_rule(pattern=["/bin/zsh", "-lc"], decision="prompt")`)
	env.Write("sub/.codex/rules/own.rules", `prefix_rule(pattern=["go", "vet"], decision="prompt")`)
	for _, c := range []struct {
		line, wrapper string
		ruled         bool
	}{
		{"pytest *.py", "/bin/wrap", true},
		{"go test *.go", "/bin/wrap", false},
		{"cd sub && go vet", "/bin/wrap", true},
		{"HOME=/h go test", "/bin/wrap", true},
		{"go test", "/my bin/wrap", true},
		{"rm -rf a && go test", "/bin/wrap", false},
	} {
		runners := cmdline.Runners(c.line, cmdline.Project{Dir: env.Project})
		w := wrapping{original: c.line, runners: runners, wrapper: c.wrapper}
		if got, err := w.isRuled(t.Context(), event{HookEvent: codex.HookEvent{Dir: env.Project}}); got != c.ruled || err != nil {
			t.Errorf("%s with %s: got %v, %v", c.line, c.wrapper, got, err)
		}
	}
}
