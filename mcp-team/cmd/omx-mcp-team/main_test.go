//go:build unix

package main

import (
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"omx/mcp-team/internal/control"
	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/team"
	"omx/mcp-team/internal/terminal"
	"omx/shared/jsondoc"
	"omx/shared/testenv"
)

var binDir string

func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "stand-in" {
		if os.Args[2] != "deaf" {
			standIn{os.Args[2]}.run()
			return
		}
		signal.Ignore(syscall.SIGHUP)
		standIn{"deaf"}.run()
		time.Sleep(time.Minute)
		return
	}
	_ = flag.Set("test.parallel", "6") // these tests mostly wait
	testenv.Main(m, &binDir, ".")
}

// rig is a project with one commit, a tmux server of its own, and stand-in agents.
type rig struct {
	*testenv.Env
	t    testing.TB
	tmux terminal.Server
	id   string // of the last job started
}

func newRig(t testing.TB, settings string) *rig {
	t.Helper()
	env := testenv.New(t, binDir)
	r := &rig{Env: env, t: t, tmux: terminal.Server{Client: testenv.Tmux(env)}}
	config := "[team]\n" + settings + "\n"
	self, _ := os.Executable()
	for _, habit := range []string{"plain", "swallows", "asks", "dawdles", "deaf", "stubborn", "idles"} {
		config += fmt.Sprintf("[team.agents.%s]\ncommand = [%q, \"stand-in\", %[1]q]\n", habit, self)
	}
	env.WriteUserConfig(config)
	// No test may reach a real agent of this machine.
	for _, agent := range []string{"codex", "claude", "gemini"} {
		env.Write(filepath.Join(env.Bin, agent), "#!/bin/sh\ntest \"$1\" = sandbox && exit\nprintf '%s\\n' \"$@\" >\"$HOME/args.$$\"; mv \"$HOME/args.$$\" \"$HOME/"+agent+".args\"; exec cat\n")
	}
	env.Write("README", "one\n")
	env.Run("git", "add", ".")
	env.Run("git", "commit", "-qm", "Start")
	return r
}

func (r *rig) team(args ...string) string {
	r.t.Helper()
	return r.Run("omx-mcp-team", args...)
}

func (r *rig) refused(args ...string) string {
	r.t.Helper()
	output, err := r.Command("omx-mcp-team", args...).CombinedOutput()
	if err == nil {
		r.t.Errorf("%q succeeded: %s", args, output)
	}
	return string(output)
}

type task struct {
	Subject   string   `json:"subject"`
	Script    string   `json:"description"`
	BlockedBy []string `json:"blocked_by,omitempty"`
	Check     string   `json:"check,omitempty"`
	Owner     string   `json:"owner,omitempty"`
}

func order(agents string, tasks ...task) string {
	for i := range tasks {
		tasks[i].Subject = fmt.Sprint("Task ", i+1)
	}
	input, _ := jsondoc.Marshal(map[string]any{"teamName": "crew", "agentTypes": strings.Fields(agents), "tasks": tasks})
	return string(input)
}

func (r *rig) start(agents string, tasks ...task) string {
	r.t.Helper()
	return r.startWith(nil, agents, tasks...)
}

// startWith is start with more flags.
func (r *rig) startWith(flags []string, agents string, tasks ...task) string {
	r.t.Helper()
	return r.started(r.team(append([]string{"start", "--input", order(agents, tasks...)}, flags...)...))
}

// commit commits files, given as pairs of a path and its content.
func (r *rig) commit(files ...string) {
	r.t.Helper()
	for pair := range slices.Chunk(files, 2) {
		r.Write(pair[0], pair[1])
	}
	r.Run("git", "add", ".")
	r.Run("git", "commit", "-qm", "More")
}

func (r *rig) branch() string { return r.job().Repo.Branch() }

// untilBegun waits until a task's script has touched ~/began.
func (r *rig) untilBegun() {
	r.t.Helper()
	r.until("began", func() bool { _, err := os.Stat(filepath.Join(r.Home, "began")); return err == nil })
}

// awaitFile makes a task's script wait for a file in the home folder.
func awaitFile(name string) string { return "until test -e ~/" + name + "; do sleep 0.05; done; " }

func (r *rig) started(answer string) string {
	r.t.Helper()
	r.id = decode[control.Started](r.t, answer).JobID
	return answer
}

func (r *rig) wait(flags ...string) string {
	r.t.Helper()
	return r.team(append([]string{"wait", r.id, "--timeout-ms", "90000"}, flags...)...)
}

func (r *rig) job() *job.Job {
	r.t.Helper()
	j, err := job.Open(filepath.Join(r.Home, ".local/state/omx/teams", r.id))
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(j.Close)
	return j
}

// until waits for a condition, which on an idle machine holds within seconds.
func (r *rig) until(what string, holds func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(90 * time.Second); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			log, _ := r.tmux.Capture(r.t.Context(), r.pane(job.SupervisorRole).ID, 50)
			r.t.Fatalf("never %s:\n%s\n%s", what, r.team("status", r.id), strings.Join(log.Lines, "\n"))
		}
	}
}

func (r *rig) untilBoard(what string, holds func(team.Board) bool) {
	r.t.Helper()
	j := r.job()
	r.until(what, func() bool {
		board, err := j.Board()
		return err == nil && holds(board)
	})
}

// untilIdle waits until the first worker holds a task, and waits for input.
func (r *rig) untilIdle() {
	r.t.Helper()
	r.untilBoard("idle with a task", func(b team.Board) bool { return b.Workers[0].Task != "" && b.Workers[0].State == "idle" })
}

func (r *rig) pane(role string) terminal.Pane {
	panes, _ := r.tmux.Tagged(r.t.Context(), r.id+"/"+role)
	for _, pane := range panes {
		if pane.Tag == r.id+"/"+role && !pane.Dead {
			return pane
		}
	}
	return terminal.Pane{}
}

func (r *rig) kill(role string) bool {
	pid := r.pane(role).PID
	return pid > 1 && syscall.Kill(-pid, syscall.SIGKILL) == nil
}

// diary returns what the first worker has noted.
func (r *rig) diary() string {
	text, _ := os.ReadFile(filepath.Join(r.Home, "worker-1.diary"))
	return string(text)
}

func decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := jsondoc.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v: %s", err, text)
	}
	return value
}

func TestScripts(t *testing.T) {
	t.Parallel()
	testenv.RunScripts(t, testscript.Params{Setup: func(env *testscript.Env) error {
		r := newRig(env.T().(testing.TB), "")
		env.Vars, env.Cd = append(append(env.Vars, r.Vars...), "BIN="+binDir), r.Project
		return nil
	}})
}
