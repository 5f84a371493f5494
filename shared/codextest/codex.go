package codextest

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"omx/shared/codex"
	"omx/shared/testenv"
)

// InBothModes runs a subtest for direct calls and one for code mode.
func InBothModes(t *testing.T, test func(*testing.T, Mode)) {
	t.Run("direct", func(t *testing.T) { test(t, Direct) })
	t.Run("code mode", func(t *testing.T) { test(t, CodeMode) })
}

// Install puts Codex on env's PATH, with a config.toml whose provider is model.
// Call it before anything else writes that file.
func Install(env *testenv.Env, model *Model) {
	env.Link("codex", "node") // Codex's npm launcher needs node
	env.Write(filepath.Join(env.CodexHome, "config.toml"), fmt.Sprintf(`model_provider = "scripted"
check_for_update_on_startup = false
mcp_optional_startup_grace_ms = 20000

[analytics]
enabled = false

[features]
plugins = false

[model_providers.scripted]
name = "scripted"
base_url = %q
`, model.URL))
}

// Exec prepares one `codex exec` turn in the workspace-write sandbox. args go
// between the flags and the prompt.
func Exec(env *testenv.Env, mode Mode, args ...string) *exec.Cmd {
	// The sandbox's /tmp is left out because the test's own home lies below it.
	noTmp := codex.OverrideFlags("sandbox_workspace_write.exclude_slash_tmp=true")
	flags := []string{"exec", "-m", string(mode), "-s", "workspace-write"}
	return env.Command("codex", slices.Concat(flags, noTmp, args, []string{"Go ahead."})...)
}

// Run is Exec for a turn that has to succeed. It returns what Codex printed.
func Run(t testing.TB, env *testenv.Env, mode Mode, args ...string) string {
	t.Helper()
	output, err := Exec(env, mode, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("codex exec: %v\n%s", err, output)
	}
	return string(output)
}
