//go:build unix

package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"omx/shared/testenv"
)

// terminalPane is a tmux server whose pane %0 runs the scripts that it is given.
type terminalPane struct{ *session }

func newPane(t *testing.T) terminalPane {
	p := terminalPane{newSession(t, "true")}
	p.Link("tmux")
	sockets, err := os.MkdirTemp("", "tmux") //nolint:usetesting // a socket's path has to be short
	if err != nil {
		t.Fatal(err)
	}
	p.Vars = append(p.Vars, "TMUX_TMPDIR="+sockets, "OMX_SPARKSHELL_LINES=12")
	t.Cleanup(func() {
		stop := exec.Command(testenv.Require(t, "tmux"), "kill-server")
		stop.Env = p.Vars
		_ = stop.Run()
		os.RemoveAll(sockets)
	})
	p.Write("tmux.conf", "set -g history-limit 500\n")
	p.Run("mkfifo", "scripts")
	return p
}

func (p terminalPane) open() {
	p.Run("tmux", "-f", "tmux.conf", "new-session", "-d", "-s", "work", "-x", "60", "-y", "10", "while :; do sh scripts; done")
}

// print returns when tmux has taken in the script's output, and so the title that follows it.
func (p terminalPane) print(script string) {
	p.Run("tmux", "select-pane", "-t", "%0", "-T", "busy")
	p.Write("scripts", script+`; printf '\033]2;idle\007'`+"\n")
	p.await("the pane's output", func() bool { return p.Run("tmux", "display-message", "-p", "-t", "%0", "#{pane_title}") == "idle\n" })
}

func (p terminalPane) look(options ...string) string {
	return p.Run("omx-sparkshell", append([]string{"--tmux-pane", "%0"}, options...)...)
}

func TestPaneIsDigested(t *testing.T) {
	t.Parallel()
	p := newPane(t)
	wantMissing := func(pane, want string) {
		output, err := p.Command("omx-sparkshell", "--tmux-pane", pane).CombinedOutput()
		if exitCode(err) != 1 || !strings.Contains(string(output), want) {
			t.Errorf("%v: %s", err, output)
		}
	}
	wantMissing("%0", "reading pane %0: no tmux server is running")
	p.open()
	wantMissing("%7", "reading pane %7: no such tmux pane")

	const failure = "error: the flange came off, in a line so long that the terminal wraps it"
	p.print("seq -f 'step %g' 100; echo '" + failure + "'; seq -f 'step %g' 150")
	digest := p.look()
	testenv.Want(t, digest, "full output, 200 lines", failure, "step 150\n")
	if got := p.Run("omx-sparkshell", "--show", idIn(digest), "--lines", "200"); got != "step 150\n" {
		t.Errorf("the last line is %q", got)
	}
	testenv.Want(t, p.Run("omx-sparkshell", "--tmux-pane", "work", "--tail-lines", "100", "--json"),
		`"ok":true,"mode":"tmux-pane"`, `"pane_id":"%0","tail_lines":100,"line_range":"1-100"`, `"cache_hit":true`)

	p.print("seq -f 'step %g' 300; printf 'Overwrite? [y/N] '")
	testenv.Want(t, p.look(), "    step 300\n    Overwrite? [y/N]\n")
	testenv.Want(t, p.look("--json"), `Overwrite? [y/N]"`)
	if small := p.look("--budget", "200"); len(small) > 200 || idIn(small) == "" {
		t.Errorf("with a small budget: %s", small)
	}
}

func TestSinceLastGivesOnlyWhatIsNew(t *testing.T) {
	t.Parallel()
	p := newPane(t)
	p.open()
	for _, step := range []struct{ script, want string }{
		{"echo tick", "tick\n"},
		{"true", "sparkshell: nothing new in pane %0\n"},
		{"echo tick", "tick\n"},
		{"printf 10%%", "10%\n"},
		{`printf '\r99%%\n'`, "99%\n"},
		{"seq 450", ""},
		{"seq 3", "1\n2\n3\n"},
		{"seq 1000 1100", ""}, // the scrollback is full, and loses its top
		{"echo after", "after\n"},
		{`printf '\033[H\033[2J\033[3J'; echo after`, "after\n"},
	} {
		p.print(step.script)
		got := p.look("--since-last")
		switch {
		case step.script == "seq 450":
			testenv.Want(t, got, "full output, 200 lines", "250 earlier new lines are beyond --tail-lines 200")
		case step.want == "":
			testenv.Want(t, got, "full output, 101 lines")
		case got != step.want:
			t.Errorf("after %s: got %q, want %q", step.script, got, step.want)
		}
	}
	p.Vars = append(p.Vars, "CODEX_SESSION_ID=another")
	if got := p.look("--since-last"); got != "after\n" {
		t.Errorf("another session got %q", got)
	}
}
