//go:build unix

package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/term"

	"omx/shared/jsondoc"
)

// standIn is a worker without a model. It shows an input line as agents do, runs
// each task's description as a shell script, and keeps a diary in the home folder.
//
// Its habit is one of: "plain"; "swallows" the first Enter; "asks" a question before
// it starts; "dawdles", and does a task only after a notice; "deaf", which never
// acknowledges a message and ignores a hang-up; "stubborn", which leaves conflict markers in
// place; "idles", which takes a task and never does it. All others settle a conflict by keeping both sides.
type standIn struct{ habit string }

func (s standIn) run() {
	if _, err := term.MakeRaw(0); err != nil {
		panic(err)
	}
	keys := bufio.NewReader(os.Stdin)
	if s.habit == "asks" {
		s.draw("Trust this folder?\r\n\r\n› 1. Trust and continue\r\n  2. Quit")
		key, _ := keys.ReadByte()
		s.note("answered %q", key)
	}
	s.turn(s.habit != "dawdles")
	swallow := s.habit == "swallows"
	for line := ""; ; {
		s.draw("› " + line)
		key, _, err := keys.ReadRune()
		switch {
		case err != nil:
			return
		case key != '\r':
			line += string(key)
		case swallow:
			swallow = false
		default:
			s.note("submitted %s", line)
			line = ""
			s.turn(true)
		}
	}
}

func (s standIn) draw(text string) { fmt.Print("\x1b[H\x1b[2J", text) }

func (s standIn) note(format string, args ...any) {
	path := filepath.Join(os.Getenv("HOME"), filepath.Base(os.Getenv("OMX_TEAM_WORKER"))+".diary")
	if diary, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		fmt.Fprintf(diary, format+"\n", args...)
		diary.Close()
	}
}

type standInAnswer struct {
	Messages []struct {
		ID   string `json:"message_id"`
		Body string `json:"body"`
	} `json:"messages"`
	Conflicts []string `json:"conflicts"`
	Task      struct {
		Resumed     string `json:"resumed"`
		ID          string `json:"id"`
		Description string `json:"description"`
	} `json:"task"`
	Token string `json:"claimToken"`
}

func (s standIn) call(operation, input string) standInAnswer {
	output, _ := exec.Command("omx-mcp-team", "api", operation, "--input", input).Output()
	var envelope struct {
		Data standInAnswer `json:"data"`
	}
	if jsondoc.Unmarshal(output, &envelope) != nil || strings.Contains(string(output), `"ok":false`) {
		s.note("refused %s", output)
	} else if strings.Contains(string(output), `"note":`) {
		s.note("noted %s", output)
	}
	return envelope.Data
}

func (s standIn) turn(works bool) {
	s.draw("Working (esc to interrupt)\r\n› ")
	for {
		next := s.call("next-task", "{}")
		for _, message := range next.Messages {
			s.note("read %s", message.Body)
			if s.habit != "deaf" {
				s.call("mailbox-mark-delivered", fmt.Sprintf(`{"message_id":%q}`, message.ID))
			}
		}
		if next.Task.ID == "" || !works || s.habit == "idles" {
			return
		}
		s.note("ran %s", next.Task.ID)
		if next.Task.Resumed != "" {
			s.note("told %s", next.Task.Resumed)
		}
		to := "completed"
		if exec.Command("sh", "-c", next.Task.Description).Run() != nil {
			to = "failed"
		}
		report := fmt.Sprintf(`{"task_id":%q,"claim_token":%q,"to":%q,"result":"did it"}`, next.Task.ID, next.Token, to)
		for answer := s.call("transition-task-status", report); answer.Conflicts != nil; answer = s.call("transition-task-status", report) {
			if s.habit != "stubborn" {
				keepBothSides(answer.Conflicts)
			}
		}
	}
}

func keepBothSides(files []string) {
	markers := regexp.MustCompile(`(?m)^(<{7} .*|={7}|>{7} .*)\n`)
	for _, file := range files {
		if text, err := os.ReadFile(file); err == nil {
			_ = os.WriteFile(file, markers.ReplaceAll(text, nil), 0o644)
		}
	}
}
