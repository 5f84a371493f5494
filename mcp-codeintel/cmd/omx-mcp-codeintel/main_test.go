//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"omx/shared/jsondoc"
	"omx/shared/mcptest"
	"omx/shared/testenv"
)

const binary = "omx-mcp-codeintel"

var binDir string

func TestMain(m *testing.M) { testenv.Main(m, &binDir, ".") }

// TestScripts runs with nothing on PATH but what a script asks for with "use".
func TestScripts(t *testing.T) {
	testenv.RunScripts(t, testscript.Params{
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", binDir+":"+filepath.Join(env.WorkDir, ".bin"))
			env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
			env.Setenv("XDG_CONFIG_HOME", filepath.Join(env.WorkDir, ".home"))
			return os.MkdirAll(filepath.Join(env.WorkDir, ".bin"), 0o755)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"use": func(ts *testscript.TestScript, _ bool, programs []string) {
				for _, program := range programs {
					path, err := exec.LookPath(program)
					ts.Check(err)
					ts.Check(os.Symlink(path, ts.MkAbs(".bin/"+program)))
				}
			},
		},
		Condition: func(condition string) (bool, error) { // [missing:PROGRAM], which CI never is
			_, err := exec.LookPath(strings.TrimPrefix(condition, "missing:"))
			return err != nil && os.Getenv("CI") != "true", nil
		},
	})
}

// newEnv returns a project with files, and a PATH that has only the programs.
func newEnv(t testing.TB, files map[string]string, programs ...string) *testenv.Env {
	t.Helper()
	env := testenv.New(t)
	t.Cleanup(func() { awaitNone(t, env, "") }) // a dying server could still write to the folders that go next
	if err := os.Symlink(filepath.Join(binDir, binary), filepath.Join(env.Bin, binary)); err != nil {
		t.Fatal(err)
	}
	env.Link(programs...)
	config := filepath.Join(env.Home, ".config")
	env.Vars = append(env.Vars, "PATH="+env.Bin, "XDG_CONFIG_HOME="+config, "GOPROXY=off", "GOTOOLCHAIN=local", "CGO_ENABLED=0")
	env.Write(filepath.Join(config, "go/telemetry/mode"), "off")
	if slices.Contains(programs, "go") { // a warm cache spares compiling the standard library
		cache, err := exec.Command("go", "env", "GOCACHE").Output()
		if err != nil {
			t.Fatal(err)
		}
		env.Vars = append(env.Vars, "GOCACHE="+strings.TrimSpace(string(cache)))
	}
	for name, content := range files {
		env.Write(name, content)
	}
	return env
}

func configure(env *testenv.Env, toml string) {
	env.WriteUserConfig(toml)
}

func serve(t testing.TB, env *testenv.Env) *mcptest.Client {
	return mcptest.Start(t, env.Command(binary))
}

func decode[T any](t testing.TB, reply string) T {
	t.Helper()
	var value T
	if err := jsondoc.Unmarshal([]byte(reply), &value); err != nil {
		t.Fatalf("%v: %s", err, reply)
	}
	return value
}

func replaceIn(env *testenv.Env, file, old, replacement string) {
	env.Write(file, strings.Replace(env.Read(file), old, replacement, 1))
}

func diagnostics(client *mcptest.Client, file string) string {
	return client.Call("lsp_diagnostics", fmt.Sprintf(`{"file":%q}`, file))
}

const clean = `"status":"checked","diagnosticCount":0,`
