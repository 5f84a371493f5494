package e2e

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"omx/shared/jsondoc"
	"omx/shared/mcptest"
)

// Each write carries a token of this form, made from its client and its number.
var tokenPattern = regexp.MustCompile(`soak-\d+-\d+`)

func (s *soak) prepare() {
	withScriptAgent(s.Env)
	s.Write(filepath.Join(s.Bin, "run-tests"), "#!/bin/sh\nseq 500; echo \"error: $1 is broken\"; seq 500; exit 3\n")
	s.Write("cart.py", "def cart_total(items):\n    return sum(items)\n")
	s.Run("git", "add", ".")
	s.Run("git", "commit", "-qm", "Start")
	s.Vars = append(s.Vars, "OMX_SPARKSHELL_SUMMARY=local")
}

// job is what one client does again and again. In its texts, TOKEN is new each time.
type job struct {
	command []string // a server if there is a tool, else the whole call
	tool    string
	input   string
	exit    int
	want    string // in the answer
	keptIn  string // the file that must have the token of each call that succeeded
}

func (s *soak) clients() (clients []func()) {
	const (
		state   = ".omx/state/team-state.json"
		memory  = ".omx/project-memory.json"
		notepad = ".omx/notepad.md"
	)
	words := strings.Fields
	for i, j := range []job{
		{command: words("omx-mcp-state"), tool: "state_write", input: `{"mode":"team","active":true,"current_phase":"TOKEN","state":{"seen":{"TOKEN":1}}}`, keptIn: state},
		{command: words(`omx state write team --state {"seen":{"TOKEN":1}}`), keptIn: state},
		{command: words("omx-mcp-memory"), tool: "project_memory_add_note", input: `{"category":"test","content":"TOKEN"}`, keptIn: memory},
		{command: words("omx project-memory add-note test TOKEN"), keptIn: memory},
		{command: words("omx-mcp-memory"), tool: "notepad_write_working", input: `{"content":"TOKEN"}`, keptIn: notepad},
		{command: words("omx-mcp-memory"), tool: "project_memory_write", input: `{"memory":{"build":"TOKEN"},"merge":true}`},
		{command: words("omx notepad write-manual TOKEN"), keptIn: notepad},
		{command: words(`omx runtime exec {"command":"QueueDispatch","request_id":"TOKEN","target":"w"}`), keptIn: ".omx/state/runtime/events.jsonl"},
		{command: words("omx goal add --check true --title TOKEN"), keptIn: ".omx/goals/ledger.jsonl"},
		{command: words("omx sparkshell -- run-tests TOKEN"), exit: 3, want: "error: TOKEN is broken"},
		{command: words("omx-mcp-trace"), tool: "trace_summary", input: `{}`, want: `"turns"`},
		{command: words("omx-mcp-codeintel"), tool: "lsp_workspace_symbols", input: `{"query":"cart_total"}`, want: "cart.py"},
		{command: words("omx-explore --mcp"), tool: "explore", input: `{"prompt":"cart total","offline":true}`, want: "cart.py"},
	} {
		clients = append(clients, func() { s.repeat(i, j) })
	}
	return append(clients, s.leadTeams)
}

func (s *soak) repeat(client int, j job) {
	var server *mcptest.Client
	name := cmp.Or(j.tool, strings.Join(j.command[:min(3, len(j.command))], " "))
	for n := 0; s.pause(300 * time.Millisecond); n++ {
		token := fmt.Sprintf("soak-%d-%d", client, n)
		fill := strings.NewReplacer("TOKEN", token).Replace
		succeeded := s.attempt(name, func() (killed bool, err error) {
			var answer string
			if j.tool == "" {
				answer, killed, err = s.command(j.exit, strings.Fields(fill(strings.Join(j.command, " ")))...)
			} else {
				if server == nil {
					server = mcptest.Start(s.t, s.Command(j.command[0], j.command[1:]...))
				}
				answer, killed, err = s.tool(server, j.tool, fill(j.input))
				if killed {
					server.Close()
					server = nil
				}
			}
			if err == nil && !strings.Contains(answer, fill(j.want)) {
				s.t.Errorf("%s answered %.1000s", name, answer)
			}
			return killed, err
		})
		if succeeded && j.keptIn != "" {
			s.acknowledge(j.keptIn, token)
		}
	}
	if server != nil {
		server.Close()
	}
}

func (s *soak) tool(server *mcptest.Client, tool, input string) (answer string, killed bool, err error) {
	wasKilled := s.expose(server.Cmd.Process)
	reply, err := server.Try(tool, input)
	if reply.IsError {
		err = errors.New(reply.Text)
	}
	return reply.Text, wasKilled(), err
}

func (s *soak) command(exit int, words ...string) (answer string, killed bool, err error) {
	var output bytes.Buffer
	cmd := s.Command(words[0], words[1:]...)
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := cmd.Start(); err != nil {
		return "", false, err
	}
	wasKilled := s.expose(cmd.Process)
	if err = cmd.Wait(); cmd.ProcessState.ExitCode() != exit {
		return "", wasKilled(), fmt.Errorf("%w: %s", err, &output)
	}
	return output.String(), wasKilled(), nil
}

// leadTeams takes one team after another from its start to its cleanup. Each
// step is tried until it succeeds, as a leader would.
func (s *soak) leadTeams() {
	for round := 0; s.pause(time.Millisecond); round++ {
		name := fmt.Sprint("crew", round)
		start := []string{"start", name, "--agent", "script", "--workers", "3"}
		var files []string
		for i := range 6 {
			files = append(files, fmt.Sprintf("%s-%d.txt", name, i))
			start = append(start, "--task", files[i])
		}
		for s.Command("omx", "team", "status", name).Run() != nil { // a start that was killed may have got that far
			if s.attempt("omx team start", func() (bool, error) { return s.team(nil, start...) }) {
				break
			}
			if !s.pause(300 * time.Millisecond) {
				return
			}
		}
		var reply struct {
			Status     string `json:"status"`
			Integrated bool   `json:"integrated"`
		}
		for _, step := range []struct {
			args string
			done func() bool
		}{
			{"wait --timeout-ms 1000", func() bool { return reply.Status == "completed" }},
			{"integrate", func() bool { return reply.Integrated }},
			{"cleanup --grace-ms 0", func() bool { return true }},
		} {
			args := append(strings.Fields(step.args), name)
			for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
				if s.attempt("omx team "+args[0], func() (bool, error) { return s.team(&reply, args...) }) && step.done() {
					break
				}
				if time.Now().After(deadline) || s.t.Failed() {
					status, _ := s.Command("omx", "team", "status", name).CombinedOutput()
					s.t.Errorf("team %s did not get past %s: %s", name, args[0], status)
					return
				}
			}
		}
		for _, file := range files {
			if work, err := os.ReadFile(s.Path(file)); string(work) != "done\n" {
				s.t.Errorf("the integrated work in %s is %q (%v)", file, work, err)
			}
		}
	}
}

func (s *soak) team(reply any, args ...string) (killed bool, err error) {
	answer, killed, err := s.command(0, append([]string{"omx", "team"}, args...)...)
	if err == nil && reply != nil {
		err = jsondoc.Unmarshal([]byte(answer), reply)
	}
	return killed, err
}
