package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"omx/shared/codextest"
	"omx/shared/mcptest"
	"omx/shared/testenv"
)

var binDir string

func TestMain(m *testing.M) { testenv.Main(m, &binDir, ".") }

func TestScripts(t *testing.T) {
	t.Parallel()
	testenv.Scripts(t, binDir)
}

func newProject(t *testing.T) *testenv.Env {
	env := testenv.New(t, binDir)
	env.Write("auth.go", "package app\n\nfunc Login() {}\n")
	return env
}

func TestServer(t *testing.T) {
	env := newProject(t)
	env.Write("private/keys.go", "package keys\n\nfunc Login() {}\n")
	client := mcptest.Start(t, env.Command("omx-explore", "--mcp", "--backend=local"))
	list, err := client.Request("tools/list", `{}`)
	if err != nil || strings.Count(string(list), `"readOnlyHint":true`) != 1 {
		t.Errorf("got %s, %v; want one read-only tool", list, err)
	}
	testenv.Want(t, client.Call("explore", `{"prompt":"Login"}`), `{"files":[{"path":"auth.go"`, "private/keys.go")
	testenv.Want(t, client.Call("explore", `{"prompt":"Login","workingDirectory":"private"}`), `"path":"keys.go"`)
	testenv.Want(t, client.Fail("explore", `{"prompt":"git branch -D main"}`), "not_allowed")
	testenv.Want(t, client.Fail("explore", fmt.Sprintf(`{"prompt":%q}`, strings.Repeat("a ", 40_000))), "too_large")
}

func TestServerShowsNothingThatTheCallersSandboxHides(t *testing.T) {
	model := codextest.NewModel(t)
	env := newProject(t)
	env.Write("private/keys.go", "package keys\n\nfunc Login() {}\n")
	env.Vars = append(env.Vars, "OPENAI_BASE_URL="+model.URL)
	client := mcptest.Start(t, env.Command("omx-explore", "--mcp", "--backend=api"))
	client.Meta = fmt.Sprintf(`{"x-codex-turn-metadata":{"sandbox_mode":"read-only"},"codex/sandbox-state":{"sandboxCwd":"file://%s",`+
		`"permissionProfile":{"type":"managed","file_system":{"type":"restricted","entries":[`+
		`{"path":{"type":"path","path":%[1]q},"access":"read"},{"path":{"type":"path","path":%q},"access":"none"}]}}}}`,
		env.Project, env.Path("private"))
	reply := client.Call("explore", `{"prompt":"Login"}`)
	testenv.Want(t, reply, "auth.go", "sandbox hides files")
	if strings.Contains(reply, "keys.go") || len(model.Requests()) > 0 {
		t.Errorf("got %s, and %d requests to the model", reply, len(model.Requests()))
	}
	testenv.Want(t, client.Fail("explore", fmt.Sprintf(`{"prompt":"Login","workingDirectory":%q}`, env.CodexHome)), "not_allowed")
}

func TestCodexRulesApplyWhenCodexIsTheCaller(t *testing.T) {
	t.Parallel()
	env := newProject(t)
	codextest.Install(env, codextest.NewModel(t))
	env.Write(filepath.Join(env.CodexHome, "rules", "own.rules"), `prefix_rule(pattern=["cat", "auth.go"], decision="forbidden")`)
	testenv.Want(t, env.Run("omx-explore", "--run", "cat auth.go"), "Login")
	env.Vars = append(env.Vars, "CODEX_SESSION_ID=s1")
	output, _ := env.Command("omx-explore", "--run", "cat auth.go").CombinedOutput()
	testenv.Want(t, string(output), "a Codex rule forbids")
}
