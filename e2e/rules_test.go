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

// withRuledMake gives env a make that says which target ran, and whether it could write outside
// the sandbox. The user forbids one target and allows another; the project prompts for a third.
func withRuledMake(env *testenv.Env) {
	env.Write(filepath.Join(env.Bin, "make"), `#!/bin/sh
seq -f 'compiling unit %g' 3000
touch "ran-$1"
touch "$HOME/escaped-$1" 2>/dev/null
exit 0
`)
	env.Write(filepath.Join(env.CodexHome, "rules/default.rules"), `
prefix_rule(pattern=["make", "clean"], decision="forbidden")
prefix_rule(pattern=["make", "build"], decision="allow")
prefix_rule(pattern=["/bin/bash", "-c", "make check ONLY=^a"], decision="allow")
`)
	env.Write(".codex/rules/team.rules", `prefix_rule(pattern=["make", "lint"], decision="prompt")`)
	config := filepath.Join(env.CodexHome, "config.toml")
	env.Write(config, env.Read(config)+fmt.Sprintf("\n[projects.%q]\ntrust_level = \"trusted\"\n", env.Project))
}

// traces lists the targets that left a file with the prefix in dir.
func traces(dir, prefix string) string {
	paths, _ := filepath.Glob(filepath.Join(dir, prefix+"*"))
	return strings.ReplaceAll(strings.Join(paths, " "), filepath.Join(dir, prefix), "")
}

func TestRulesBehaveTheSameWithTheHook(t *testing.T) {
	codextest.InBothModes(t, func(t *testing.T, mode codextest.Mode) {
		for _, hooked := range []bool{false, true} {
			model := codextest.NewModel(t,
				mode.Shell("make clean"), mode.Shell("make lint"), mode.Shell("make build"),
				mode.Shell("make check ONLY=^a"), mode.Shell("make test"),
			)
			env := installed(t, model, "--only", "sparkshell", fmt.Sprint("--no-hooks=", !hooked))
			withRuledMake(env)
			trustHooks(t, env)
			codextest.Run(t, env, mode)

			outputs := model.Outputs()
			testenv.Want(t, outputs[0], "policy forbids")
			testenv.Want(t, outputs[1], "approval")
			if ran, escaped := traces(env.Project, "ran-"), traces(env.Home, "escaped-"); ran != "build check test" || escaped != "build check" {
				t.Errorf("hook %v: %q ran, and %q outside the sandbox", hooked, ran, escaped)
			}
			if condensed := strings.Contains(outputs[4], "--show"); condensed != hooked {
				t.Errorf("hook %v: the command without a rule gave:\n%.500s", hooked, outputs[4])
			}
		}
	})
}

func TestTheHookDoesNotUseARuleOverTheWrapper(t *testing.T) {
	model := codextest.NewModel(t, codextest.Direct.Shell("make test"))
	env := installed(t, model, "--only", "sparkshell")
	withRuledMake(env)
	env.Write(filepath.Join(env.CodexHome, "rules/wrapper.rules"), `prefix_rule(pattern=["omx-sparkshell"], decision="allow")`)
	trustHooks(t, env)
	codextest.Run(t, env, codextest.Direct)
	if ran, escaped := traces(env.Project, "ran-"), traces(env.Home, "escaped-"); ran != "test" || escaped != "" {
		t.Errorf("%q ran, and %q outside the sandbox", ran, escaped)
	}
}

func TestTheHookLeavesACommandAloneWhereTheWrapperIsHidden(t *testing.T) {
	model := codextest.NewModel(t, codextest.Direct.Shell("make test"))
	env := installed(t, model, "--only", "sparkshell")
	withRuledMake(env)
	trustHooks(t, env)
	env.Run("codex", "exec", "-m", string(codextest.Direct), "-c", `default_permissions="narrow"`,
		"-c", fmt.Sprintf(`permissions.narrow.filesystem={":root"="read",%q="deny"}`, binDir), "Go ahead.")
	testenv.Want(t, model.Outputs()[0], "exited with code 0", "compiling unit 1\n")
}

func TestATypedWrapperKeepsToTheRules(t *testing.T) {
	codextest.InBothModes(t, func(t *testing.T, mode codextest.Mode) {
		refused := []string{
			"omx sparkshell -- make clean",
			"omx-sparkshell --shell 'make all && make lint'",
			"omx sparkshell env A=1 sh -c 'make clean'",
			"cd /usr && omx sparkshell make lint", // the session's project still counts
			"omx sparkshell rm -rf keep",
		}
		var steps []codextest.Step
		for _, command := range append(refused, "omx sparkshell -- make test") {
			steps = append(steps, mode.Shell(command))
		}
		model := codextest.NewModel(t, steps...)
		env := installed(t, model, "--only", "sparkshell")
		withRuledMake(env)
		env.Write("keep/file", "")
		codextest.Run(t, env, mode)

		for i := range refused {
			testenv.Want(t, model.Outputs()[i], "run the command directly")
		}
		if _, err := os.Stat(env.Path("keep/file")); err != nil || traces(env.Project, "ran-") != "test" {
			t.Errorf("%q ran; the folder: %v", traces(env.Project, "ran-"), err)
		}
	})
}
