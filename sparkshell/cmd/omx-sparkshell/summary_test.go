//go:build unix

package main

import (
	"runtime"
	"strings"
	"syscall"
	"testing"

	"omx/shared/codextest"
	"omx/shared/testenv"
)

const (
	token = "ghp_" + "0123456789abcdefghijklmnopqrstuvwxyz"
	// oneFailure has its cause in the middle, and crowded has more causes than a digest holds.
	oneFailure = "seq 3000; echo 'error: the flange came off at gizmo.c:7, with " + token + " in task-12.json'; seq 3000; exit 3"
	crowded    = `seq 1000 1400 | tr 0-9 a-j | sed 's/.*/error: cannot attach & to the &-side of the &ing frame/'; exit 3`

	modelsAnswer = "Sure!\n- summary: All is well.\n- failures:\n  - none\n- warnings:\n  - The gizmo is old\n- next steps:\n  - Run it again\n"
)

// withModel prepares sparkshell to reach server over the API.
func withModel(t *testing.T, server *codextest.Model, args ...string) *session {
	s := newSession(t, "omx-sparkshell", args...)
	s.cmd.Env = append(s.cmd.Env, "OMX_MODEL_BACKEND=api", "OPENAI_BASE_URL="+server.URL, "OPENAI_API_KEY=made-up")
	return s
}

func (s *session) setenv(variables ...string) *session {
	s.cmd.Env = append(s.cmd.Env, variables...)
	return s
}

func TestSummaryThroughCodex(t *testing.T) {
	t.Parallel()
	server := codextest.NewModel(t, codextest.Refuse(429, "{}"), codextest.Say(modelsAnswer))
	s := newSession(t, "omx-sparkshell", "--summary", "model", "--shell", oneFailure)
	codextest.Install(s.Env, server)
	s.setenv("OMX_SPARKSHELL_MODEL=small", "OMX_DEFAULT_SPARK_MODEL=other", "OMX_SPARKSHELL_FALLBACK_MODEL=large").start().wantExit(3)

	testenv.Want(t, s.stdout.String(), "failed (exit 3)", "  - model: All is well.\n- failures:\n", "the flange came off",
		"- warnings:\n  - model: The gizmo is old\n")
	if strings.Count(s.stdout.String(), "model:") != 2 || s.stderr.String() != "" {
		t.Errorf("stdout: %s\nstderr: %s", &s.stdout, &s.stderr)
	}
	requests := server.Requests()
	if len(requests) != 2 || requests[0].Model() != "small" || requests[1].Model() != "large" {
		t.Fatalf("got %d requests", len(requests))
	}
	testenv.Want(t, requests[1].Body, "Command: sh -c", "Exit code: 3", "Family: ", `\n1: 1\n`, `\n6001: 3000\n`,
		"3001: error: the flange came off at gizmo.c:7, with [REDACTED] in task-12.json", "400 of 6001 lines")
	if strings.Contains(requests[1].Body, token) {
		t.Error("the token reached the model")
	}
}

func TestWhenAModelIsAsked(t *testing.T) {
	t.Parallel()
	const goTest = `for name in $(seq 1000 1400 | tr 0-9 a-j); do
		printf -- '--- FAIL: Test%s (0.00s)\n    a_test.go:9: got %s\n' $name $name; done; printf 'FAIL\texample\t0.1s\n'; exit 3`
	cases := []struct {
		name, script, variable string
		asked                  bool
	}{
		{"evidence was left out", crowded, "A=1", true},
		{"all evidence fits", oneFailure, "A=1", false},
		{"a known format", goTest, "A=1", false},
		{"no network", crowded, "CODEX_SANDBOX_NETWORK_DISABLED=1", false},
		{"a key but no consent", crowded, "OMX_MODEL_BACKEND=", false},
		{"local", crowded, "OMX_SPARKSHELL_SUMMARY=local", false},
		{"model", goTest, "OMX_SPARKSHELL_SUMMARY=Model", true},
		{"short output", "echo hello; exit 3", "OMX_SPARKSHELL_SUMMARY=model", false},
	}
	for _, c := range cases {
		server := codextest.NewModel(t, codextest.Say("summary: "+strings.Repeat("길어요 ", 5000)))
		s := withModel(t, server, "--shell", c.script).setenv(c.variable).start()
		s.wantExit(3)
		digest := s.stdout.String()
		if (len(server.Requests()) == 1) != c.asked || strings.Contains(digest, "model: 길어요") != c.asked || len(digest) > 4000 || s.stderr.String() != "" {
			t.Errorf("%s: %d requests, %d bytes\nstdout: %s\nstderr: %s", c.name, len(server.Requests()), len(digest), digest, &s.stderr)
		}
	}
}

func TestModelTroubleLeavesTheLocalDigest(t *testing.T) {
	t.Parallel()
	cases := []struct {
		step           codextest.Step
		variable, want string
	}{
		{codextest.Refuse(401, "bad\nkey"), "A=1", "401 Unauthorized: bad key"},
		{codextest.Say("I cannot help."), "A=1", "has no summary"},
		{codextest.Hang(), "OMX_SPARKSHELL_SUMMARY_TIMEOUT_MS=200", "no answer within 200ms"},
		{codextest.Hang(), "OMX_SPARKSHELL_SUMMARY_MAX_LINES=all", "MAX_LINES must be a positive number"},
		{codextest.Hang(), "CODEX_SANDBOX_NETWORK_DISABLED=1", "sandbox has no network"},
	}
	for _, c := range cases {
		s := withModel(t, codextest.NewModel(t, c.step), "--summary=model", "--shell", oneFailure).setenv(c.variable).start()
		s.wantExit(3)
		local, _ := s.Command("omx-sparkshell", "--summary=local", "--shell", oneFailure).Output()
		if got := strings.Replace(s.stdout.String(), idIn(s.stdout.String()), idIn(string(local)), 1); got != string(local) {
			t.Errorf("%s: got\n%s\nwant\n%s", c.want, got, local)
		}
		if stderr := s.stderr.String(); !strings.Contains(stderr, c.want) || strings.Count(stderr, "\n") != 1 {
			t.Errorf("want one line with %q, got %q", c.want, stderr)
		}
	}
}

func TestSignalSkipsTheModel(t *testing.T) {
	t.Parallel()
	server := codextest.NewModel(t, codextest.Hang())
	s := withModel(t, server, "--summary=model", "--shell", oneFailure).start()
	s.await("the request", func() bool { return len(server.Requests()) > 0 })
	s.kill(s.cmd.Process.Pid, syscall.SIGTERM)
	s.wantExit(3)
	testenv.Want(t, s.stdout.String(), "the flange came off")
}

func TestCodexDoesNotOutliveSparkshell(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can end a process group when its starter is killed")
	}
	server := codextest.NewModel(t, codextest.Hang())
	s := newSession(t, "omx-sparkshell", "--summary=model", "--shell", oneFailure)
	codextest.Install(s.Env, server)
	s.start().await("the request", func() bool { return len(server.Requests()) > 0 })
	// Codex's arguments name files in the private home.
	running := func() bool { return strings.Contains(s.Run("ps", "-Aww", "-o", "args"), s.Home) }
	if !running() {
		t.Fatal("Codex is not among the processes")
	}
	s.kill(s.cmd.Process.Pid, syscall.SIGKILL)
	s.wantExit(-1)
	s.await("Codex's end", func() bool { return !running() })
}

func TestModelDoesNotDecideTheStatus(t *testing.T) {
	t.Parallel()
	s := withModel(t, codextest.NewModel(t, codextest.Say("failures: it broke")), "--summary=model", "--json", "--stdin")
	s.cmd.Stdin = strings.NewReader(strings.Repeat("all quiet\n", 500))
	s.start().wantExit(0)
	testenv.Want(t, s.stdout.String(), `"ok":true`, `"errors":["model: it broke"]`)
}
