//go:build unix

package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"omx/shared/testenv"
)

// patience is far more than any wait needs, and less than the sleeps that a fault would wait for.
const patience = 25 * time.Second

// screen collects output that is read while it is being written.
type screen struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *screen) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// session is a running sparkshell.
type session struct {
	*testenv.Env
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr screen
}

// newSession prepares a program to run with no controlling terminal, as under Codex.
func newSession(t *testing.T, program string, args ...string) *session {
	s := &session{Env: testenv.New(t, binDir), t: t}
	s.cmd = s.Command(program, args...)
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return s
}

func (s *session) start() *session {
	s.cmd.Stdout, s.cmd.Stderr = &s.stdout, &s.stderr
	if err := s.cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	return s
}

// startAtTerminal returns the keyboard. All output goes to s.stdout.
func (s *session) startAtTerminal() io.StringWriter {
	terminal, err := pty.Start(s.cmd)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { terminal.Close() })
	go func() { _, _ = io.Copy(&s.stdout, terminal) }()
	return terminal
}

func startScript(t *testing.T, script string) *session {
	return newSession(t, "omx-sparkshell", "--shell", script).start()
}

func (s *session) await(what string, happened func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("still waiting for %s\nstdout: %q\nstderr: %q", what, &s.stdout, &s.stderr)
		}
	}
}

func (s *session) awaitFile(name string) {
	s.t.Helper()
	s.await(name, func() bool {
		_, err := os.Stat(s.Path(name))
		return err == nil
	})
}

func (s *session) awaitText(on *screen, text string) {
	s.t.Helper()
	s.await(text, func() bool { return strings.Contains(on.String(), text) })
}

func (s *session) wantExit(want int) {
	s.t.Helper()
	timeout := time.AfterFunc(patience, func() { _ = s.cmd.Process.Kill() })
	defer timeout.Stop()
	if got := exitCode(s.cmd.Wait()); got != want {
		s.t.Fatalf("exit code %d, want %d\nstdout: %q\nstderr: %q", got, want, &s.stdout, &s.stderr)
	}
}

func (s *session) kill(pid int, sig syscall.Signal) {
	if err := syscall.Kill(pid, sig); err != nil {
		s.t.Fatal(err)
	}
}

// sleeper is a command that writes its process id to the file "pid", and then sleeps.
const sleeper = `sh -c 'echo $$ > pid.new; mv pid.new pid; exec sleep 60'`

func (s *session) sleeperPID() int {
	s.awaitFile("pid")
	pid, err := strconv.Atoi(strings.TrimSpace(s.Read("pid")))
	if err != nil {
		s.t.Fatal(err)
	}
	return pid
}

func (s *session) awaitDeath(pid int) {
	s.t.Helper()
	s.await("the sleeper's end", func() bool { return !testenv.IsRunning(pid) })
}

func TestSignalEndsTheCommandAndTheDigestStillComes(t *testing.T) {
	t.Parallel()
	for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGUSR1} {
		s := startScript(t, "seq 5000; exec "+sleeper)
		s.sleeperPID()
		s.kill(s.cmd.Process.Pid, sig)
		s.wantExit(128 + int(sig))
		s.awaitText(&s.stdout, "full output, 5000 lines")
	}
}

func TestCommandThatHandlesASignalKeepsItsExitCode(t *testing.T) {
	t.Parallel()
	s := startScript(t, "trap 'echo cleaned up; exit 9' TERM; : > ready; while :; do sleep 0.05; done")
	s.awaitFile("ready")
	s.kill(s.cmd.Process.Pid, syscall.SIGTERM)
	s.wantExit(9)
	s.awaitText(&s.stdout, "cleaned up")
}

func TestNoDescendantOutlivesASignal(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux does the command get a process group of its own")
	}
	for sig, exit := range map[syscall.Signal]int{syscall.SIGTERM: 143, syscall.SIGKILL: -1} {
		s := startScript(t, sleeper+"; echo after")
		pid := s.sleeperPID()
		s.kill(s.cmd.Process.Pid, sig)
		s.wantExit(exit)
		s.awaitDeath(pid)
	}
}

func TestNohupIsInherited(t *testing.T) {
	t.Parallel()
	s := newSession(t, "sh", "-c", `trap '' HUP; exec omx-sparkshell sh -c 'kill -HUP $$; exit 6'`).start()
	s.wantExit(6)
}

func TestSignalEndsPipedText(t *testing.T) {
	t.Parallel()
	s := newSession(t, "omx-sparkshell", "--stdin")
	input, err := s.cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	s.start()
	// This is more than a pipe holds, so some of it has been read when Write returns.
	if _, err := input.Write(bytes.Repeat([]byte("a line\n"), 100_000)); err != nil {
		t.Fatal(err)
	}
	s.kill(s.cmd.Process.Pid, syscall.SIGTERM)
	s.wantExit(143)
	s.awaitText(&s.stdout, "- summary: ")
}

func TestBackgroundSleeperDoesNotHoldUpTheDigest(t *testing.T) {
	t.Parallel()
	s := startScript(t, sleeper+" & seq 5000")
	defer s.kill(s.sleeperPID(), syscall.SIGKILL)
	s.wantExit(0)
	s.awaitText(&s.stdout, "5000 lines (a background process may write more)")
}

func TestBackgroundProcessCanStillWrite(t *testing.T) {
	t.Parallel()
	s := startScript(t, "(for i in $(seq 600); do test -e go && break; sleep 0.05; done; echo late; : > survived) &")
	s.wantExit(0)
	s.Write("go", "")
	s.awaitFile("survived")
}

func TestSlowCommandIsAnnouncedOnce(t *testing.T) {
	t.Parallel()
	s := startScript(t, `printf 'first\n\033[1mlinking\033[0m\n'; until test -e go; do sleep 0.1; done; echo last`)
	s.awaitText(&s.stderr, "line 2: linking\n")
	id := idIn(s.stderr.String())
	if got := s.Run("omx-sparkshell", "--show", id, "--lines", "1"); got != "first\n" {
		t.Errorf("while the command ran, --show gave %q", got)
	}
	s.Write("go", "")
	s.wantExit(0)
	want := "first\n\x1b[1mlinking\x1b[0m\nlast\n"
	if s.stdout.String() != want || s.Run("omx-sparkshell", "--show", id) != want || strings.Count(s.stderr.String(), "\n") != 1 {
		t.Errorf("stdout: %q\nstderr: %q", &s.stdout, &s.stderr)
	}
}

func TestSlowCommandShowsItsFirstFailure(t *testing.T) {
	t.Parallel()
	const failure = `printf -- '--- FAIL: TestTax (0.00s)\n    tax_test.go:9: got 1, want 2\n--- FAIL: TestLater (0.00s)\n'; seq 5000; `
	const wait = "until test -e %s; do sleep 0.1; done; "
	early := startScript(t, failure+fmt.Sprintf(wait, "end"))
	late := startScript(t, fmt.Sprintf(wait, "fail")+failure+fmt.Sprintf(wait, "end"))
	late.awaitText(&late.stderr, "no output yet\n")
	late.Write("fail", "")
	for _, s := range []*session{early, late} {
		s.awaitText(&s.stderr, "\n  first failure: TestTax: tax_test.go:9: got 1, want 2\n")
		s.Write("end", "")
		s.wantExit(0)
		s.awaitText(&s.stdout, "TestLater")
	}
}

func TestTerminalShowsTheLatestLine(t *testing.T) {
	t.Parallel()
	s := newSession(t, "omx-sparkshell", "--shell", `echo linking; until test -e go; do sleep 0.1; done`)
	s.startAtTerminal()
	s.awaitText(&s.stdout, "line 1: linking")
	s.Write("go", "")
	s.awaitText(&s.stdout, "\x1b[Klinking")
	s.wantExit(0)
}

func TestCtrlCReachesTheCommandOnce(t *testing.T) {
	t.Parallel()
	s := newSession(t, "omx-sparkshell", "--shell",
		`trap 'n=$((n+1))' INT; : > ready; until test "$n"; do :; done; sleep 0.3; echo "interrupted $n time"; exit 130`)
	keyboard := s.startAtTerminal()
	s.awaitFile("ready")
	_, _ = keyboard.WriteString("\x03")
	s.awaitText(&s.stdout, "interrupted 1 time")
	s.wantExit(130)
}

func TestCtrlCEndsAnEnclosingLoop(t *testing.T) {
	t.Parallel()
	s := newSession(t, "bash", "-c", `trap 'echo left the loop' EXIT; for i in 1 2; do omx-sparkshell `+sleeper+`; : > went-on; done`)
	keyboard := s.startAtTerminal()
	s.sleeperPID()
	_, _ = keyboard.WriteString("\x03")
	s.awaitText(&s.stdout, "left the loop")
	s.wantExit(-1)
	if _, err := os.Stat(s.Path("went-on")); err == nil {
		t.Error("the loop went on")
	}
}

func TestCtrlCGives130WithoutAShell(t *testing.T) {
	t.Parallel()
	s := newSession(t, "omx-sparkshell", "--shell", "exec "+sleeper)
	keyboard := s.startAtTerminal()
	s.sleeperPID()
	_, _ = keyboard.WriteString("\x03")
	s.wantExit(130)
}

func TestConcurrentRunsKeepTheirOwnOutput(t *testing.T) {
	t.Parallel()
	env := testenv.New(t, binDir)
	env.Run("sh", "-c", "for i in 1 2 3 4 5 6 7 8; do omx-sparkshell seq $i 9000 | cat > digest$i & done; wait")
	for i := 1; i <= 8; i++ {
		number := strconv.Itoa(i)
		log := env.Run("omx-sparkshell", "--show", idIn(env.Read("digest"+number)))
		if log != env.Run("seq", number, "9000") {
			t.Errorf("run %d stored another's output", i)
		}
	}
}
