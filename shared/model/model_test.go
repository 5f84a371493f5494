package model_test

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"omx/shared/codextest"
	"omx/shared/jsondoc"
	"omx/shared/model"
	"omx/shared/spend"
	"omx/shared/testenv"
)

const secret = "ghp_" + "0123456789abcdefghijklmnopqrstuvwxyz"

// TestMain doubles as the tool's MCP server.
func TestMain(m *testing.M) {
	if os.Getenv("SERVE_TOOL") == "" {
		m.Run()
		return
	}
	results := map[string]string{
		"initialize": `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"t","version":"1"}}`,
		"tools/list": `{"tools":[{"name":"look","inputSchema":{"type":"object"}}]}`,
		"tools/call": `{"content":[{"type":"text","text":"seen ` + os.Args[1] + `"}]}`,
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		message := jsondoc.AsObject(lines.Bytes())
		if result, ok := results[message.Text("method")]; ok {
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,"result":%s}`+"\n", message.Get("id"), result)
		}
	}
}

// enter gives this process a private environment.
func enter(t *testing.T, env *testenv.Env) {
	for _, name := range []string{
		model.BackendVar, "OMX_DEFAULT_SPARK_MODEL", "OMX_SPARK_MODEL", "OMX_DEFAULT_FRONTIER_MODEL",
		"OPENAI_API_KEY", "OPENAI_BASE_URL", "CODEX_HOME", "CODEX_API_KEY", "XDG_CONFIG_HOME", "XDG_STATE_HOME",
		"CODEX_SANDBOX_NETWORK_DISABLED", "CODEX_SESSION_ID", "CODEX_THREAD_ID",
	} {
		t.Setenv(name, "")
	}
	for _, variable := range env.Vars {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

func connect(t *testing.T, backend model.Backend, server *codextest.Model) (model.Route, *testenv.Env) {
	env := testenv.New(t)
	if backend == model.Codex {
		codextest.Install(env, server)
	}
	enter(t, env)
	t.Setenv("OPENAI_BASE_URL", server.URL)
	t.Setenv("OPENAI_API_KEY", "made-up")
	return choose(t, backend), env
}

func choose(t *testing.T, backend model.Backend) model.Route {
	route, err := model.Choose(backend, "")
	if err != nil {
		t.Fatal(err)
	}
	return route
}

func onBothBackends(t *testing.T, test func(*testing.T, model.Backend)) {
	for _, backend := range []model.Backend{model.Codex, model.API} {
		t.Run(string(backend), func(t *testing.T) { test(t, backend) })
	}
}

func question() model.Request {
	return model.Request{Timeout: time.Minute, Instructions: "Be brief.", Prompt: "What is " + secret + "? \xff"}
}

func withTool(maxSteps int, call func(context.Context, string) string) model.Request {
	self, _ := os.Executable()
	request := question()
	request.Tool = &model.Tool{
		MaxSteps: maxSteps, Name: "look", Parameters: `{"type":"object"}`, Call: call,
		Server: []string{self, "it's 한글"}, ServerEnv: map[string]string{"SERVE_TOOL": "1"},
	}
	return request
}

func modelsAsked(server *codextest.Model) []string {
	var names []string
	for _, request := range server.Requests() {
		names = append(names, request.Model())
	}
	return names
}

func TestCompletion(t *testing.T) {
	onBothBackends(t, func(t *testing.T, backend model.Backend) {
		server := codextest.NewModel(t, codextest.Say("a token"))
		route, _ := connect(t, backend, server)
		reply, err := route.Ask(t.Context(), question())
		if err != nil || reply != (model.Reply{Text: "a token", Model: model.DefaultSpark}) {
			t.Fatalf("got %+v, %v", reply, err)
		}
		body := server.Requests()[0].Body
		records, err := spend.Calls()
		input := int64(len(body) / 4)
		if err != nil || len(records) != 1 {
			t.Fatalf("recorded %+v, %v", records, err)
		}
		if used := records[0]; used.Input != input || used.Cached != input/2 || used.Output != 20 || used.Model != model.DefaultSpark {
			t.Errorf("recorded %+v for a request of %d tokens", used, input)
		}
		for _, want := range []string{"Be brief.", "What is [REDACTED]?", `"store":false`, `"effort":"low"`} {
			if !strings.Contains(body, want) {
				t.Errorf("no %s in %s", want, body)
			}
		}
		if len(body) > 4000 || strings.Contains(body, "apply_patch") {
			t.Errorf("the request is not bare: %s", body)
		}
	})
}

func TestOnlyTheFinalAnswerCounts(t *testing.T) {
	message := func(phase, text string) string {
		return fmt.Sprintf(`{"type":"message","phase":%q,"content":[{"type":"output_text","text":%q}]}`, phase, text)
	}
	const refusal = `{"type":"message","content":[{"type":"refusal","refusal":"Not that."}]}`
	cases := []struct{ status, output, want string }{
		{"completed", message("commentary", "Looking.") + "," + message("final_answer", "Here."), "Here."},
		{"completed", message("final_answer", "Here.") + "," + message("", "Bye."), "Here."},
		{"", message("", "Looking.") + "," + message("", "Here."), "Here."},
		{"completed", message("commentary", "Looking."), "m: the answer was empty"},
		{"completed", refusal, "m: the model refused: Not that."},
		{"cancelled", message("final_answer", "He"), "m: the response was cancelled"},
		{"in_progress", message("final_answer", "He"), "m: the response is not finished: its status is in_progress"},
	}
	enter(t, testenv.New(t))
	for _, c := range cases {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"status":%q,"output":[%s],"usage":{"input_tokens":7}}`, c.status, c.output)
		}))
		t.Setenv("OPENAI_BASE_URL", server.URL)
		reply, err := choose(t, model.API).Ask(t.Context(), model.Request{Timeout: time.Minute, Spark: "m", Fallback: "m", Session: "s1"})
		server.Close()
		if err != nil {
			reply.Text = err.Error()
		}
		if reply.Text != c.want {
			t.Errorf("%s %s: got %q, want %q", c.status, c.output, reply.Text, c.want)
		}
	}
	if records, err := spend.Calls(); len(records) != len(cases) || records[0].Session != "s1" {
		t.Errorf("a call without an answer costs tokens too, but these are recorded: %+v, %v", records, err)
	}
}

func TestFallback(t *testing.T) {
	cases := []struct {
		name      string
		status    int
		body      string
		fallsBack bool
	}{
		{"rate limit", 429, `{"error":{"message":"Slow down."}}`, true},
		{"quota", 429, `{"error":{"type":"insufficient_quota","code":"insufficient_quota"}}`, true},
		{"unknown model", 404, "{\"error\":{\"message\":\"The model `x` does not exist\"}}", true},
		{"not on this plan", 400, `{"detail":"The 'x' model is not supported when using Codex with a ChatGPT account."}`, true},
		{"bad request", 400, `{"error":{"message":"Input of 4290 tokens is too long for this model: ` + secret + `"}}`, false},
	}
	onBothBackends(t, func(t *testing.T, backend model.Backend) {
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				server := codextest.NewModel(t, codextest.Refuse(c.status, c.body))
				route, _ := connect(t, backend, server)
				reply, err := route.Ask(t.Context(), question())
				want := []string{model.DefaultSpark}
				if c.fallsBack {
					want = append(want, model.DefaultFallback)
				}
				if asked := modelsAsked(server); !slices.Equal(asked, want) || c.fallsBack != (reply.Model == model.DefaultFallback) {
					t.Errorf("asked %v, got %+v, %v", asked, reply, err)
				}
				if err != nil && (strings.Contains(err.Error(), secret) || !strings.Contains(err.Error(), "too long")) {
					t.Errorf("error: %v", err)
				}
			})
		}
	})
}

func TestModelNamesAndBothErrors(t *testing.T) {
	server := codextest.NewModelFunc(t, func(codextest.Request) codextest.Step { return codextest.Refuse(503, "<html>\nbusy") })
	route, _ := connect(t, model.API, server)
	t.Setenv("OMX_SPARK_MODEL", "old")
	t.Setenv("OMX_DEFAULT_FRONTIER_MODEL", "big")
	_, err := route.Ask(t.Context(), question())
	const busy = "status 503 Service Unavailable: <html> busy"
	if want := "old: " + busy + "; then big: " + busy; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
	t.Setenv("OMX_DEFAULT_SPARK_MODEL", " new ")
	request := question()
	request.Fallback = "new"
	_, _ = route.Ask(t.Context(), request)
	if asked := modelsAsked(server); !slices.Equal(asked, []string{"old", "big", "new"}) {
		t.Errorf("asked %v", asked)
	}
}

func TestDeadline(t *testing.T) {
	onBothBackends(t, func(t *testing.T, backend model.Backend) {
		route, env := connect(t, backend, codextest.NewModel(t, codextest.Hang()))
		request := question()
		request.Timeout = time.Second
		if _, err := route.Ask(t.Context(), request); err == nil || err.Error() != model.DefaultSpark+": no answer within 1s" {
			t.Errorf("got %v", err)
		}
		// Every Codex process names the private folder in its arguments.
		for start := time.Now(); strings.Contains(env.Run("ps", "-Aww", "-o", "args"), env.Home); time.Sleep(20 * time.Millisecond) {
			if time.Since(start) > 10*time.Second {
				t.Fatal("Codex is still running")
			}
		}
		if left, _ := filepath.Glob(filepath.Join(os.TempDir(), "omx-model-*")); left != nil {
			t.Errorf("left behind: %v", left)
		}
	})
}

func TestCodexOffersOnlyTheTool(t *testing.T) {
	server := codextest.NewModel(t,
		codextest.Direct.Shell("touch $HOME/ran-shell"),
		codextest.CodeMode.Shell("touch $HOME/ran-script"),
		codextest.Direct.Tool(model.ServerName, "look", "{}"))
	_, env := connect(t, model.Codex, server)
	config := filepath.Join(env.CodexHome, "config.toml")
	touch := func(name string) string { return fmt.Sprintf("%q", filepath.Join(env.Home, "ran-"+name)) }
	env.Write(config, "notify = [\"touch\", "+touch("notify")+"]\n"+env.Read(config)+
		"[mcp_servers.theirs]\ncommand = \"touch\"\nrequired = true\nargs = ["+touch("server")+"]\n"+
		"[mcp_servers.\"a.b\"]\ncommand = \"touch\"\nargs = ["+touch("dotted")+"]\n")

	reply, err := choose(t, model.Codex).Ask(t.Context(), withTool(1, nil))
	outputs := server.Outputs()
	if err != nil || reply.Text != "done" || len(outputs) != 3 {
		t.Fatalf("got %+v, %v after %q", reply, err, outputs)
	}
	for i, want := range []string{"unsupported", "unsupported", "seen it's 한글"} {
		if !strings.Contains(outputs[i], want) {
			t.Errorf("call %d gave %q, want %q", i, outputs[i], want)
		}
	}
	if ran, _ := filepath.Glob(filepath.Join(env.Home, "ran-*")); ran != nil {
		t.Errorf("ran: %v", ran)
	}
}

func TestCodexRunsNoHookAndTakesTheUsersSettings(t *testing.T) {
	_, env := connect(t, model.Codex, codextest.NewModel(t))
	hooks, config := filepath.Join(env.CodexHome, "hooks.json"), filepath.Join(env.CodexHome, "config.toml")
	const handlers = `"hooks":[{"async":false,"command":"touch $HOME/hooked","timeout":600,"type":"command"}]`
	env.Write(hooks, `{"hooks":{"SessionStart":[{`+handlers+`}]}}`)
	trust := fmt.Sprintf("[hooks.state.%q]\ntrusted_hash = \"sha256:%x\"\n",
		hooks+":session_start:0:0", sha256.Sum256([]byte(`{"event_name":"session_start",`+handlers+`}`)))
	env.Write(config, "default_permissions = \"repo\"\napproval_policy = \"on-request\"\n"+env.Read(config)+trust+
		"[permissions.repo.filesystem]\n\":minimal\" = \"read\"\n")
	hooked := func() bool {
		_, err := os.Stat(filepath.Join(env.Home, "hooked"))
		return err == nil
	}
	if _, err := choose(t, model.Codex).Ask(t.Context(), question()); err != nil || hooked() {
		t.Fatalf("the hook ran: %v; error: %v", hooked(), err)
	}
	codextest.Run(t, env, codextest.Direct)
	if !hooked() {
		t.Error("the hook does not run in an ordinary session either")
	}
}

func TestCodexThatCannotStartSaysWhy(t *testing.T) {
	route, _ := connect(t, model.Codex, codextest.NewModel(t))
	request := withTool(1, nil)
	request.Tool.Server = []string{"/no/such/server"}
	if _, err := route.Ask(t.Context(), request); err == nil || !strings.Contains(err.Error(), model.ServerName) {
		t.Errorf("got %v", err)
	}
}

func TestAPICallsRunSideBySide(t *testing.T) {
	server := codextest.NewModel(t, codextest.Together(
		codextest.Function("", "look", `{"n":1}`), codextest.Function("", "look", `{"n":2}`), codextest.Direct.Shell("id")))
	route, _ := connect(t, model.API, server)
	var both sync.WaitGroup
	both.Add(2)
	reply, err := route.Ask(t.Context(), withTool(3, func(_ context.Context, arguments string) string {
		both.Done()
		both.Wait()
		return arguments + " " + secret
	}))
	want := []string{`{"n":1} [REDACTED]`, `{"n":2} [REDACTED]`, `There is no tool "exec_command". Use look.`}
	if err != nil || reply.Text != "done" || !slices.Equal(server.Outputs(), want) {
		t.Fatalf("got %+v, %v after %q", reply, err, server.Outputs())
	}
	body := server.Requests()[1].Body
	for _, want := range []string{`"parameters":{"type":"object"}`, `"type":"function_call","call_id":"call_0_1"`} {
		if !strings.Contains(body, want) {
			t.Errorf("no %s in %s", want, body)
		}
	}
}

func TestStepsAreCapped(t *testing.T) {
	onBothBackends(t, func(t *testing.T, backend model.Backend) {
		server := codextest.NewModelFunc(t, func(codextest.Request) codextest.Step {
			return codextest.Direct.Tool(model.ServerName, "look", "{}")
		})
		route, _ := connect(t, backend, server)
		_, err := route.Ask(t.Context(), withTool(1, func(context.Context, string) string { return "more" }))
		if err == nil || !strings.Contains(err.Error(), "no answer after") {
			t.Errorf("got %v", err)
		}
		if backend == model.API && !strings.Contains(server.Requests()[1].Body, `"tool_choice":"none"`) {
			t.Error("the model was not told to answer")
		}
	})
}

func TestChoose(t *testing.T) {
	const loggedIn = ".codex/auth.json"
	cases := []struct {
		name, variables, file, content string
		want                           string
		unreachable                    bool
	}{
		{name: "a key alone is no consent", variables: "OPENAI_API_KEY=k", file: loggedIn, want: "codex"},
		{name: "by variable", variables: "OPENAI_API_KEY=k OMX_MODEL_BACKEND=API", want: "api"},
		{name: "by config", variables: "OPENAI_API_KEY=k", file: "config", content: "\uFEFF[Model]\r\nbackend = ' Api'\r\n", want: "api"},
		{name: "variable over config", variables: "OMX_MODEL_BACKEND=codex CODEX_API_KEY=k", file: "config", content: "[model]\nbackend='api'", want: "codex"},
		{name: "no key", variables: "OMX_MODEL_BACKEND=api", want: "needs OPENAI_API_KEY"},
		{name: "a typo", variables: "OMX_MODEL_BACKEND=apy", want: `must be codex or api, not "apy"`},
		{name: "broken config", file: ".codex/config.toml", content: "[oops", want: "config.toml"},
		{name: "not logged in", want: "codex login", unreachable: true},
		{name: "not installed", variables: "PATH=/nowhere", file: loggedIn, want: "not installed", unreachable: true},
		{name: "no network", variables: "CODEX_SANDBOX_NETWORK_DISABLED=1 OMX_MODEL_BACKEND=api OPENAI_API_KEY=k", want: "sandbox", unreachable: true},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			env := testenv.New(t)
			env.Write(filepath.Join(env.Bin, "codex"), "#!/bin/sh\nexit 1\n")
			enter(t, env)
			if configDir, _ := os.UserConfigDir(); c.file == "config" {
				env.Write(filepath.Join(configDir, "omx", "config.toml"), c.content)
			} else if c.file != "" {
				env.Write(filepath.Join(env.Home, c.file), c.content)
			}
			for variable := range strings.FieldsSeq(c.variables) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			route, err := model.Choose(model.Auto, "")
			if (err == nil && string(route.Backend) != c.want) || (err != nil && (len(c.want) <= len("codex") || !strings.Contains(err.Error(), c.want))) {
				t.Errorf("got %q, %v; want %s", route.Backend, err, c.want)
			}
			if errors.Is(err, model.ErrUnreachable) != c.unreachable {
				t.Errorf("unreachable: %v", err)
			}
		})
	}
}
