package model

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/go-json-experiment/json"

	"omx/shared/codex"
	"omx/shared/proc"
	"omx/shared/spend"
)

// askCodex runs one turn of `codex exec` in an empty folder, so that no
// project's configuration applies.
func (r Route) askCodex(ctx context.Context, name string, request Request, used *spend.Call) (string, error) {
	dir, err := os.MkdirTemp("", "omx-model-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	args, err := r.execArgs(ctx, dir, name, request)
	if err != nil {
		return "", err
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := proc.GroupCommand(ctx, r.program, args...)
	cmd.Dir = dir
	cmd.Stdin = strings.NewReader(strings.ToValidUTF8(request.Prompt, "\uFFFD"))
	stderr := proc.Tail{Size: 4096}
	cmd.Stderr = &stderr
	// Unlike StdoutPipe, this ends even if a process outside the group holds Codex's stdout.
	events, eventsEnd := io.Pipe()
	cmd.Stdout = eventsEnd
	if err := cmd.Start(); err != nil {
		return "", err
	}
	// Codex ends a server of ours with SIGKILL, which leaves no time to end ctx.
	defer proc.Tie(cmd.Process)()
	exited := make(chan error)
	go func() {
		err := cmd.Wait()
		eventsEnd.Close()
		exited <- err
	}()

	maxCalls := 0
	if request.Tool != nil {
		maxCalls = request.Tool.MaxSteps * CallsPerStep
	}
	text, err := readTurn(events, maxCalls, used)
	events.Close()
	if err != nil {
		stop()
	}
	exit := <-exited
	if errors.Is(err, errNoEnd) {
		return "", fmt.Errorf("codex exec: %w (%s)", cmp.Or(exit, err), lastLines(stderr.String()))
	}
	return text, err
}

var errNoEnd = errors.New("the turn did not end")

// readTurn reads the events of `codex exec --json`, and returns the last message.
// Codex reports the tokens only of a turn that completes.
func readTurn(events io.Reader, maxCalls int, used *spend.Call) (string, error) {
	var message string
	calls, completed := 0, false
	lines := bufio.NewScanner(events)
	lines.Buffer(nil, maxResponse)
	for lines.Scan() {
		var event codex.ExecEvent
		if json.Unmarshal(lines.Bytes(), &event) != nil {
			continue // a launcher's own words, or an event of a later Codex
		}
		switch {
		case event.Type == "turn.failed":
			return "", errors.New(event.Error.Message)
		case event.Type == "error" && anotherMayAnswer(event.Message):
			return "", errors.New(event.Message) // Codex would go on retrying for seconds
		case event.Type == "turn.completed":
			completed = true
			used.Input, used.Cached, used.Output = event.Usage.Input, event.Usage.Cached, event.Usage.Output
		case event.Type == "item.completed" && event.Item.Type == "agent_message":
			message = event.Item.Text
		case event.Type == "item.started" && event.Item.Type == "mcp_tool_call":
			calls++
			if calls > maxCalls {
				return "", fmt.Errorf("no answer after %d tool calls", maxCalls)
			}
		}
	}
	if err := lines.Err(); err != nil {
		return "", fmt.Errorf("reading Codex's events: %w", err)
	}
	if !completed {
		return "", errNoEnd
	}
	return message, nil
}

// lastLines returns what Codex said last: its error, if it gave one.
func lastLines(stderr string) string {
	text := strings.TrimSpace(stderr)
	if start := strings.LastIndex(text, "Error"); start >= 0 {
		return text[start:]
	}
	return cmp.Or(text[strings.LastIndexByte(text, '\n')+1:], "it gave no reason")
}
