package unattended

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"omx/shared/codex"
	"omx/shared/codex/rollout"
	"omx/shared/jsondoc"
	"omx/shared/jsonl"
	"omx/shared/page"
	"omx/shared/proc"
)

const (
	findEvery  = 50 * time.Millisecond // the rollout appears a moment after the thread
	errorBytes = 1000
)

// thread is one Codex session, which each turn resumes.
type thread struct {
	program   string
	flags     []string
	dir       string
	maxTokens int64

	id     string
	turns  int
	tokens atomic.Int64 // so far, cached ones included
}

func (t *thread) result(outcome Outcome) Result {
	return Result{outcome, t.id, t.turns, t.tokens.Load()}
}

// turn runs `codex exec` once, and returns the model's last message.
func (t *thread) turn(ctx context.Context, prompt string) (answer string, err error) {
	var watching sync.WaitGroup
	defer watching.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	args := slices.Concat([]string{"exec", "--json", "--skip-git-repo-check"}, t.flags)
	if t.id != "" {
		args = append(args, "resume", t.id)
	}
	cmd := proc.GroupCommand(ctx, t.program, append(args, "-")...)
	complaint := proc.Tail{Size: errorBytes}
	printed, stdout := io.Pipe()
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = t.dir, strings.NewReader(prompt), stdout, &complaint
	if err := cmd.Start(); err != nil {
		return "", fmt.Errorf("starting Codex: %w", err)
	}
	defer proc.Tie(cmd.Process)()
	t.turns++
	go func() {
		_ = cmd.Wait() // the events say how the turn ended
		stdout.Close()
	}()

	completed, failure := false, ""
	for line, err := range new(jsonl.Reader).Lines(printed) {
		var event codex.ExecEvent
		if err != nil || jsondoc.Unmarshal(line.Text, &event) != nil {
			continue // a launcher's own words, or an event of a later Codex
		}
		switch {
		case event.Type == "thread.started":
			t.id = event.Thread
			watching.Go(func() { t.watchTokens(ctx, event.Thread, stop) })
		case event.Type == "item.completed" && event.Item.Type == "agent_message":
			answer = event.Item.Text
		case event.Type == "turn.failed":
			failure = event.Error.Message
		case event.Type == "turn.completed":
			completed = true
			t.count(event.Usage.Input + event.Usage.Output)
		}
	}
	switch {
	case completed:
		return answer, nil
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	}
	return "", errors.New("the turn ended with an error from Codex: " + page.Line(cmp.Or(failure, complaint.String()), errorBytes))
}

// watchTokens ends the turn when it passes the limit, which only the rollout shows in time.
func (t *thread) watchTokens(ctx context.Context, id string, stop context.CancelCauseFunc) {
	path := rollout.Find(id)
	for ; path == ""; path = rollout.Find(id) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(findEvery):
		}
	}
	for record, err := range rollout.Follow(ctx, path, 0) {
		if err != nil {
			return
		}
		if usage, ok := record.Usage(); ok && t.count(usage.Total.Total) >= t.maxTokens {
			stop(errTokenLimit)
		}
	}
}

// count takes a total that may be older than the one it has, and returns the latest.
func (t *thread) count(total int64) int64 {
	for {
		known := t.tokens.Load()
		if total <= known || t.tokens.CompareAndSwap(known, total) {
			return max(total, known)
		}
	}
}
