package rules

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"omx/shared/fault"
	"omx/shared/testenv"
)

// enter makes a fresh home and project this process's own.
func enter(t *testing.T) *testenv.Env {
	env := testenv.New(t)
	env.Link("codex", "node")
	for _, variable := range append(env.Vars, "CODEX_THREAD_ID=") {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	t.Chdir(env.Project)
	return env
}

func wantRefusal(t *testing.T, script, reason string) {
	t.Helper()
	err := CheckScript(t.Context(), "", script)
	if fault.CodeOf(err) != fault.NotAllowed || !strings.Contains(err.Error(), reason) || !strings.Contains(err.Error(), "directly") {
		t.Errorf("%.80s: got %v, want a refusal with %q", script, err, reason)
	}
}

func wantRun(t *testing.T, script string) {
	t.Helper()
	if err := CheckScript(t.Context(), "", script); err != nil {
		t.Errorf("%s: %v", script, err)
	}
}

func TestForcedRemovalNeedsNoRulesAndNoCodex(t *testing.T) {
	enter(t)
	t.Setenv("PATH", "")
	for _, script := range []string{
		"rm -rf a", "/bin/rm a --force", `r\m -f "$A"`, "a && b | rm -f c > d", "echo $(rm -f a)",
		"env -u A B=1 rm -f a", "env -S 'rm -f a'", "sudo -u me rm -f a", "timeout -k 1 5s rm -f a",
		`bash -o pipefail -ec "sh -c 'A=1 rm -f a'"`, "trap 'rm -f a' EXIT", "eval rm -f a",
		"omx sparkshell --budget 500 -- rm -f a", "omx-sparkshell --shell='rm -f a'", "omx sparkshell --json --shell 'a; rm -f a'",
		"rm -f a\nif then",
		"ls | xargs rm -f", "xargs -n 1 -I {} rm -f {}", "xargs --new-option 1 rm -f", `find . -exec ls {} + -execdir rm -f {} \;`, "fd -x rm -f",
		"doas rm -f a", "exec rm -f a", "builtin eval rm -f a", "command rm -f a", "nohup rm -f a", "nice -n 5 rm -f a", "setsid rm -f a",
		"/usr/bin/time -f %e rm -f a", "stdbuf -oL rm -f a", "timeout -s KILL 5 rm -f a", "flock lock rm -f a", "watch -n 1 rm -f a",
		"zsh -lc 'rm -f a'", "uv run rm -f a", "mise exec go@1 -- rm -f a", "npx -c 'rm -f a'",
	} {
		wantRefusal(t, script, "Codex does not run")
	}
	for _, script := range []string{"rm -r a", "rm -- -f", "echo rm -f a", "env A=1 echo rm -f a", "git rm -f a", "sh run.sh -f", "docker exec box rm -f a", "if then", ""} {
		wantRun(t, script)
	}
	wantRefusal(t, strings.Repeat("env ", 20)+"true", "nested")
	wantRefusal(t, "env"+strings.Repeat(" -u env", 10000), "nested")
}

func TestRulesOfTheUserAndTheProject(t *testing.T) {
	env := enter(t)
	env.Write(filepath.Join(env.CodexHome, "rules/default.rules"), `
prefix_rule(pattern=["git"], decision="allow")
prefix_rule(pattern=["git", "push"], decision="forbidden", justification="only CI pushes")`)
	env.Write(".codex/rules/team.rules", `prefix_rule(pattern=[["curl", "wget"]], decision="prompt")`)
	env.Write("sub/file", "")
	t.Chdir("sub")

	wantRefusal(t, "git push origin", "forbids `git push` (only CI pushes)")
	wantRefusal(t, "env A=1 /usr/bin/git push", "forbids")
	wantRefusal(t, "echo origin | xargs git push", "forbids")
	wantRefusal(t, "sh -c 'wget $URL > page'", "approval of `wget`")
	wantRun(t, "git status; command -v curl")
	wantRefusal(t, "if then", "could not be checked")
	var many strings.Builder
	for i := range maxChecked + 1 {
		fmt.Fprintln(&many, "echo", i)
	}
	wantRefusal(t, many.String(), "different commands")

	const thread = "01a2d749-d416-7d62-9ddd-76e047d84a9d"
	env.Write(filepath.Join(env.CodexHome, "sessions/2027/01/03/rollout-x-"+thread+".jsonl"),
		fmt.Sprintf(`{"type":"session_meta","payload":{"id":%q,"cwd":%q}}`+"\n", thread, env.Project))
	t.Chdir(env.Home)
	wantRun(t, "curl -V")
	t.Setenv("CODEX_THREAD_ID", thread)
	wantRefusal(t, "curl -V", "approval")

	env.Write(".codex/rules/team.rules", "prefix_rule(")
	wantRefusal(t, "true", "team.rules")
}

func TestManagedRules(t *testing.T) {
	env := testenv.New(t)
	env.Write("requirements.toml", `[rules]
prefix_rules = [{ pattern = [{ token = "go" }, { any_of = ["test", "vet"] }], decision = "prompt" }]`)
	managed, err := loadManaged(env.Path("requirements.toml"))
	if err != nil {
		t.Fatal(err)
	}
	for command, want := range map[string]Decision{"go test .": Prompt, "/bin/go vet": Prompt, "go build": NoRule, "go": NoRule} {
		if got, err := (Set{managed: managed}).Match(t.Context(), strings.Fields(command)); err != nil || got.Decision != want {
			t.Errorf("%s: got %q, %v; want %q", command, got.Decision, err, want)
		}
	}
}

func TestAnUnknownAnswerIsNotAPass(t *testing.T) {
	for _, answer := range []string{"", "{}", `{"matchedRules":[{"newKind":{}}]}`} {
		if _, err := readMatches([]byte(answer)); err == nil {
			t.Errorf("%q was accepted", answer)
		}
	}
}
