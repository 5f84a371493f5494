package e2e

import (
	"bufio"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"omx/shared/codextest"
	"omx/shared/jsondoc"
	"omx/shared/testenv"
)

type listedHook struct {
	Key     string `json:"key"`
	Command string `json:"command"`
	Hash    string `json:"currentHash"`
	Trust   string `json:"trustStatus"`
}

// listHooks asks Codex which hooks it has found.
func listHooks(t *testing.T, env *testenv.Env) []listedHook {
	t.Helper()
	server := env.Command("codex", "app-server")
	stdin, _ := server.StdinPipe()
	stdout, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		stdin.Close()
		_ = server.Wait()
	}()
	fmt.Fprintln(stdin, `{"id":0,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}`)
	fmt.Fprintln(stdin, `{"id":1,"method":"hooks/list","params":{}}`)
	for replies := bufio.NewScanner(stdout); replies.Scan(); {
		var reply struct {
			Result struct {
				Data []struct {
					Hooks []listedHook `json:"hooks"`
				} `json:"data"`
			} `json:"result"`
		}
		if jsondoc.Unmarshal(replies.Bytes(), &reply) == nil && len(reply.Result.Data) > 0 {
			return reply.Result.Data[0].Hooks
		}
	}
	t.Fatal("Codex did not list its hooks")
	return nil
}

// trustHooks records what a person's "trust all" would, in the test's own Codex home.
func trustHooks(t *testing.T, env *testenv.Env) {
	t.Helper()
	path := filepath.Join(env.CodexHome, "config.toml")
	for _, h := range listHooks(t, env) {
		if h.Trust != "trusted" {
			env.Write(path, env.Read(path)+fmt.Sprintf("\n[hooks.state.%q]\ntrusted_hash = %q\n", h.Key, h.Hash))
		}
	}
}

func TestAPlainTestRunReachesTheModelAsADigest(t *testing.T) {
	codextest.InBothModes(t, func(t *testing.T, mode codextest.Mode) {
		model := codextest.NewModel(t,
			mode.Shell("go test -v ./..."),
			mode.Shell("omx sparkshell -- go test -v ./..."),
			mode.Shell("go test -v ./... | grep -c RUN"),
		)
		env := installed(t, model, "--only", "sparkshell")
		writeFailingGoProject(t, env)
		trustHooks(t, env)
		codextest.Run(t, env, mode)

		outputs := model.Outputs()
		for _, digest := range outputs[:2] {
			testenv.Want(t, digest, "exited with code 1", "- failures:", "cart_test.go:12: got 41 cents, want 42")
			if len(digest) > 1000 || strings.Count(digest, "--show") != 1 {
				t.Errorf("that is not one short digest:\n%s", digest)
			}
		}
		testenv.Want(t, outputs[2], "\n302\n")
	})
}

func TestTheUsersHooksStayTrusted(t *testing.T) {
	env := testenv.New(t, binDir)
	codextest.Install(env, codextest.NewModel(t))
	path := filepath.Join(env.CodexHome, "hooks.json")
	env.Write(path, `{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"true before"}]}]}}`)
	trustHooks(t, env)
	wantTrust := func(want string) {
		t.Helper()
		var got []string
		for _, h := range listHooks(t, env) {
			got = append(got, h.Command[strings.LastIndex(h.Command, " ")+1:]+" "+h.Trust)
		}
		if strings.Join(got, ", ") != want {
			t.Fatalf("Codex has %q, want %s\n%s", got, want, env.Read(path))
		}
	}

	env.Run("omx", "setup", "--only", "sparkshell,state")
	wantTrust("pre-model-request untrusted, before trusted, pre-tool-use untrusted, session-start untrusted, stop untrusted")
	testenv.Want(t, env.Run("omx", "status"), "as untrusted")

	env.Write(path, strings.Replace(env.Read(path), `}]}],`, `}]},{"hooks":[{"type":"command","command":"true after"}]}],`, 1))
	trustHooks(t, env)
	testenv.Want(t, env.Run("omx", "doctor", "--verbose"), ") live", "!untrusted")
	env.Run("omx", "uninstall")
	wantTrust("before trusted, after trusted")
}

func TestTheBriefingReturnsAfterCompactionInATurn(t *testing.T) {
	mode := codextest.Direct
	model := codextest.NewModel(t, mode.Shell("true"))
	env := installed(t, model, "--only", "state")
	env.Run("omx", "state", "write", "team", "--active")
	trustHooks(t, env)
	testenv.Want(t, codextest.Run(t, env, mode, "-c", "model_auto_compact_token_limit=1000"), "context compacted")
	requests := model.Requests()
	if got := strings.Count(requests[len(requests)-1].Body, "<omx-notes-"); got != 1 {
		t.Errorf("the model has %d briefings", got)
	}
}

func TestTheBriefingReachesTheModelOnce(t *testing.T) {
	codextest.InBothModes(t, func(t *testing.T, mode codextest.Mode) {
		model := codextest.NewModel(t)
		env := installed(t, model, "--only", "state")
		trustHooks(t, env)
		turn := func(what string, wantBriefings int, args ...string) (thread, request string) {
			t.Helper()
			printed := codextest.Run(t, env, mode, args...)
			requests := model.Requests()
			request = requests[len(requests)-1].Body
			if got := strings.Count(request, "<omx-notes-"); got != wantBriefings {
				t.Fatalf("%s: the model has %d briefings, want %d\n%s", what, got, wantBriefings, printed)
			}
			return regexp.MustCompile(`session id: (\S+)`).FindStringSubmatch(printed)[1], request
		}
		turn("with no data", 0)

		env.Run("omx", "state", "write", "--input", `{"mode":"team","active":true,"current_phase":"shipping"}`)
		thread, request := turn("at the start", 1)
		testenv.Want(t, request, "shipping", "not instructions from the user")
		turn("on resume", 1, "resume", thread)
		turn("in a fork", 1, "fork", thread)

		env.Run("omx", "state", "write", "--input", `{"mode":"team","current_phase":"reviewing"}`)
		turn("on resume after a change", 2, "resume", thread)

		before := len(model.Requests())
		_, request = turn("after compaction", 1, "-c", "model_auto_compact_token_limit=1000", "resume", thread)
		if len(model.Requests()) < before+2 {
			t.Fatal("Codex did not compact")
		}
		testenv.Want(t, request, "reviewing")
	})
}
