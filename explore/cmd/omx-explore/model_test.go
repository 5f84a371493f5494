//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"omx/shared/codextest"
	"omx/shared/model"
	"omx/shared/testenv"
)

const token = "ghp_" + "0123456789abcdefghijklmnopqrstuvwxyz"

// backend is a way to reach the scripted model.
type backend string

func onBothBackends(t *testing.T, test func(*testing.T, backend)) {
	t.Parallel()
	for _, b := range []backend{"api", "codex"} {
		t.Run(string(b), func(t *testing.T) {
			t.Parallel()
			test(t, b)
		})
	}
}

// connect makes a project in which the backend is the one that auto picks.
func (b backend) connect(t *testing.T, server *codextest.Model) *testenv.Env {
	env := newProject(t)
	if b == "codex" {
		codextest.Install(env, server)
	} else {
		env.Vars = append(env.Vars, "OMX_MODEL_BACKEND=api", "OPENAI_BASE_URL="+server.URL, "OPENAI_API_KEY=made-up")
	}
	return env
}

func (b backend) call(arguments string) codextest.Step {
	if b == "codex" {
		return codextest.Function("mcp__"+model.ServerName, "run", arguments)
	}
	return codextest.Function("", "run", arguments)
}

func (b backend) run(command string) codextest.Step {
	return b.call(fmt.Sprintf(`{"command":%q}`, command))
}

func TestAModelReadsAndItsAnswerIsChecked(t *testing.T) {
	onBothBackends(t, func(t *testing.T, b backend) {
		server := codextest.NewModel(t,
			codextest.Together(b.run("grep -n Login auth.go"), b.run("cat link"), b.run("cat notes"), b.run("cat long")),
			b.call(`{"command":"cat -n long","from_line":4000,"to_line":4001}`),
			codextest.Say("## Files\n- `auth.go:3` - Login\n- `gone.go:1` - made up\n## Answer\nSee auth.go:77.\n## Extra\nMore."),
		)
		env := b.connect(t, server)
		env.Write("notes", "Login with "+token+"\n")
		env.Write("long", strings.Repeat("filler\n", 5000))
		env.Write(filepath.Join(env.Home, "outside"), "hidden-text")
		if err := os.Symlink(filepath.Join(env.Home, "outside"), env.Path("link")); err != nil {
			t.Fatal(err)
		}
		testenv.Want(t, env.Run("omx-explore", "--json", "where is Login"),
			`{"files":[{"path":"auth.go","start_line":3,"end_line":3,"reason":"Login"}],"relationships":[]`,
			"auth.go:77 [no such line", "**Extra**", "not found in the repository: gone.go", `"backend":"`+string(b))

		requests := server.Requests()
		testenv.Want(t, requests[0].Body, "where is Login", "auth.go:3` - function Login", `"effort":"low"`)
		testenv.Want(t, strings.Join(server.Outputs(), "\n"), "3:func Login", "Refused: link leads outside", "[REDACTED]", "has 5000 lines", "4001")
		if last := requests[len(requests)-1].Body; strings.Contains(last, token) || strings.Contains(last, "hidden-text") {
			t.Errorf("the model saw too much: %s", last)
		}
	})
}

func TestAModelHasNoShell(t *testing.T) {
	onBothBackends(t, func(t *testing.T, b backend) {
		env := newProject(t)
		command := "touch " + env.Path("touched") + "; echo shell-$((6*7))"
		server := codextest.NewModel(t, codextest.Direct.Shell(command), b.run(command), b.run("omx-explore x"),
			codextest.CodeMode.Shell(command), codextest.Say("No luck."))
		connected := b.connect(t, server)
		profile := "touch " + env.Path("touched")
		connected.Write(filepath.Join(connected.Home, ".bash_profile"), profile)
		connected.Write(filepath.Join(connected.Home, ".bashrc"), profile)
		connected.Vars = append(connected.Vars, "BASH_ENV="+filepath.Join(connected.Home, ".bashrc"))
		testenv.Want(t, connected.Run("omx-explore", "Login"), "No luck.")
		var outputs string
		for _, request := range server.Requests() {
			outputs += strings.Join(request.Outputs(), "\n")
		}
		testenv.Want(t, outputs, "more than one command is not allowed", "omx-explore is not allowed")
		if _, err := os.Stat(env.Path("touched")); err == nil || strings.Contains(outputs, "shell-42") {
			t.Errorf("a shell ran: %s", outputs)
		}
	})
}

func TestFallback(t *testing.T) {
	onBothBackends(t, func(t *testing.T, b backend) {
		env := b.connect(t, codextest.NewModelFunc(t, func(request codextest.Request) codextest.Step {
			if request.Model() == "sound" {
				return codextest.Say("It is in auth.go.")
			}
			return codextest.Refuse(400, `{"error":{"message":"trouble with `+request.Model()+`"}}`)
		}))
		testenv.Want(t, env.Run("omx-explore", "--json", "--model-spark=first", "--model-fallback=sound", "Login"), "It is in", `"model":"sound"`)
		testenv.Want(t, env.Run("omx-explore", "--json", "--model-spark=first", "--model-fallback=second", "Login"),
			"trouble with first", "trouble with second", `"path":"auth.go"`, `"backend":"local"`)
	})
}

func TestATimeoutGivesTheRanking(t *testing.T) {
	onBothBackends(t, func(t *testing.T, b backend) {
		env := b.connect(t, codextest.NewModel(t, codextest.Hang()))
		env.Vars = append(env.Vars, "OMX_EXPLORE_CODEX_TIMEOUT_MS=1500")
		testenv.Want(t, env.Run("omx-explore", "Login"), "no answer within 1.5s", "auth.go:3")
	})
}

func TestAModelThatNeverStopsIsStopped(t *testing.T) {
	onBothBackends(t, func(t *testing.T, b backend) {
		env := b.connect(t, codextest.NewModelFunc(t, func(codextest.Request) codextest.Step {
			return codextest.Together(b.run("x"), b.run("x"), b.run("x"), b.run("x"), b.run("x"), b.run("x"), b.run("x"), b.run("x"))
		}))
		output := env.Run("omx-explore", "--model-spark=only", "--model-fallback=only", "Login")
		testenv.Want(t, output, "No model answered", "auth.go:3")
		if strings.Contains(output, "no answer within") {
			t.Errorf("only the deadline stopped it: %s", output)
		}
	})
}

func TestTheDeadlineEndsAllThatCodexStarted(t *testing.T) {
	t.Parallel()
	env := backend("codex").connect(t, codextest.NewModel(t))
	standIn := filepath.Join(env.Home, "codex")
	env.Write(standIn, "#!/bin/sh\n[ $1 = exec ] || exit 1\nomx-explore x 2> $HOME/nested\nsleep 60 &\necho $! > $HOME/pid\nwait\n")
	env.Vars = append(env.Vars, "OMX_EXPLORE_CODEX_BIN="+standIn, "OMX_EXPLORE_CODEX_TIMEOUT_MS=4000")
	testenv.Want(t, env.Run("omx-explore", "Login"), "no answer within")
	testenv.Want(t, env.Read(filepath.Join(env.Home, "nested")), "cannot be started from inside explore")
	pid, err := strconv.Atoi(strings.TrimSpace(env.Read(filepath.Join(env.Home, "pid"))))
	for deadline := time.Now().Add(10 * time.Second); err != nil || testenv.IsRunning(pid); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("process %d lives on (%v)", pid, err)
		}
	}
}
