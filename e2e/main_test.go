package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"omx/shared/codextest"
	"omx/shared/testenv"
)

// binDir holds every binary of the workspace.
var binDir string

func TestMain(m *testing.M) { testenv.Main(m, &binDir, "work") }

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

func wantAll(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}
