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

// These tests give Linux the traits of a Mac that matter to us.

// throughLink makes the project, the home and the temp folder reachable only through a link, as /tmp and /var are on macOS.
func throughLink(t *testing.T, env *testenv.Env) {
	link := filepath.Join(t.TempDir(), "link")
	testenv.Must(t, os.Symlink(env.Home, link))
	for i, variable := range env.Vars {
		env.Vars[i] = strings.ReplaceAll(variable, env.Home, link)
	}
	env.Project = filepath.Join(link, "project")
	env.Vars = append(env.Vars, "PWD="+env.Project)
}

// useEveryProduct writes data from the project's folder, and reads it back from the same folder spelt as alias.
func useEveryProduct(t *testing.T, env *testenv.Env, alias string) {
	t.Helper()
	env.Write("cart.py", "def round_price(cents):\n    return cents\n")
	env.Run("omx", "state", "write", "team", "--active")
	env.Run("omx", "notepad", "write-manual", "Prices are in cents")
	env.Run("omx", "goal", "add", "--title", "Round", "--check", "grep -q round_price cart.py")
	env.Run("omx", "goal", "complete", "1")
	digest := env.Run("omx", "sparkshell", "--", "seq", "5000")
	_, show, _ := strings.Cut(digest, "--show ")

	env.Project = alias
	testenv.Want(t, env.Run("omx", "sparkshell", "--show", strings.Fields(show)[0], "--grep", "4321"), "4321")
	testenv.Want(t, env.Run("omx", "state", "list-active", "--working-directory", alias), `["team"]`)
	testenv.Want(t, env.Run("omx", "notepad", "read"), "Prices are in cents")
	testenv.Want(t, env.Run("omx", "goal", "verify", "--strict"), "holds")
	testenv.Want(t, env.Run("omx", "code-intel", "find", "round_price"), `"cart.py"`)
	testenv.Want(t, env.Run("omx", "explore", "--backend", "local", "where is round_price"), "cart.py")
	testenv.Want(t, env.Run("omx", "status"), "team")
}

func TestFoldersBehindALink(t *testing.T) {
	t.Parallel()
	env := testenv.New(t, binDir)
	real := env.Project
	throughLink(t, env)
	useEveryProduct(t, env, real)
}

func TestAVolumeThatIgnoresLetterCase(t *testing.T) {
	t.Parallel()
	volume := testenv.CaseInsensitiveDir(t)
	env := testenv.New(t, binDir)
	env.Project = filepath.Join(volume, "Shop")
	testenv.Must(t, os.Mkdir(env.Project, 0o755))
	env.Run("git", "init", "-q", "--template=")
	useEveryProduct(t, env, filepath.Join(volume, "SHOP"))
}

func TestHooksWorkUnderZshAndBehindALink(t *testing.T) {
	t.Parallel()
	call := fmt.Sprintf(`{"cmd":"cd . && CI=1 make test 2>&1","shell":%q,"login":false,"yield_time_ms":30000}`, testenv.Require(t, "zsh"))
	model := codextest.NewModel(t, codextest.Function("", "exec_command", call))
	env := testenv.New(t, binDir)
	codextest.Install(env, model)
	env.Write("Makefile", "test:\n\t@seq 5000; echo 'error: the cart is empty'; exit 1\n")
	throughLink(t, env)
	env.Run("omx", "setup")
	env.Run("omx", "notepad", "write-priority", "Prices are in cents")
	trustHooks(t, env)
	testenv.Want(t, env.Run("omx", "doctor"), "No problems")
	codextest.Run(t, env, codextest.Direct)

	testenv.Want(t, model.Requests()[0].Body, "Prices are in cents")
	testenv.Want(t, model.Outputs()[0], "exited with code 2", "the cart is empty", "--show")
}
