//go:build unix

package main

import (
	"io"
	"runtime"
	"strings"
	"testing"
)

// debugger asks twice. Its replies are too long to pass for being short.
const debugger = `for turn in 1 2; do printf "$PROMPT"; read name; seq 2000; echo "$name=42"; done; exit 3`

func (s *session) converse(keyboard io.StringWriter, question string) {
	s.t.Helper()
	s.awaitText(&s.stdout, question)
	_, _ = keyboard.WriteString("x\n")
	s.awaitText(&s.stdout, "x=42")
	_, _ = keyboard.WriteString("y\n")
	s.wantExit(3)
	s.awaitText(&s.stdout, "y=42")
}

func newDebugger(t *testing.T, before, prompt string) *session {
	s := newSession(t, "omx-sparkshell", "--shell", before+debugger)
	s.cmd.Env = append(s.cmd.Env, "PROMPT="+prompt, "TERM=dumb")
	return s
}

func TestCommandThatAsksAtATerminalBecomesTransparent(t *testing.T) {
	t.Parallel()
	s := newDebugger(t, "echo stopped; ", "(Pdb) ")
	s.converse(s.startAtTerminal(), "stopped\r\n(Pdb) ")
	if got := s.stdout.String(); strings.Contains(got, "summary") || strings.Count(got, "stopped") != 1 {
		t.Errorf("got %q", got)
	}
}

func TestCommandThatAsksOverAPipeBecomesTransparent(t *testing.T) {
	t.Parallel()
	s := newDebugger(t, "", "Name? ")
	input, err := s.cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	s.start().converse(input.(io.StringWriter), "Name? ")
}

func TestCommandThatReadsWithoutAPromptBecomesTransparent(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux shows what a process is blocked in")
	}
	s := newDebugger(t, "", `Type a name\n`)
	s.converse(s.startAtTerminal(), "Type a name")
}

func TestCommandThatWaitsForAKeyBecomesTransparent(t *testing.T) {
	t.Parallel()
	s := newSession(t, "omx-sparkshell", "--shell", "stty -icanon; seq 2000; until test -e go; do sleep 0.1; done")
	s.startAtTerminal()
	s.awaitText(&s.stdout, "1000\r\n1001\r\n")
	s.Write("go", "")
	s.wantExit(0)
}

func TestLongOutputBeforeAQuestionIsCondensed(t *testing.T) {
	t.Parallel()
	s := newDebugger(t, "echo 'error: no such table'; seq -f 'step %g' 9000; ", "(Pdb) ")
	s.converse(s.startAtTerminal(), "step 9000\r\n(Pdb) ")
	got := s.stdout.String()
	if !strings.Contains(got, "error: no such table") || strings.Contains(got, "step 4000") {
		t.Errorf("got %q", got)
	}
	if shown := s.Run("omx-sparkshell", "--show", idIn(got), "--grep", "y=42"); !strings.Contains(shown, "y=42") {
		t.Errorf("--show gave %q", shown)
	}
}
