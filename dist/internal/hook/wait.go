package hook

import (
	"cmp"
	"context"
	"math"
	"path/filepath"
	"slices"
	"time"

	"omx/dist/internal/product"
	"omx/dist/internal/tasks"
	"omx/shared/cmdline"
	"omx/shared/codex"
	"omx/shared/codex/rollout"
	"omx/shared/hold"
	"omx/shared/userconfig"
)

func waitHook() Hook {
	return Hook{
		Name: "pre-model-request", Event: "PreModelRequest",
		Purpose: "waits for a running command, so that the model need not poll it",
		Status:  "Waiting for the running command to end",
		Timeout: hold.Longest + 30*time.Second,
		serves:  func(p product.Product) bool { return p.Name == wrapperProduct },
		isOn:    func(on userconfig.Automatic) bool { return on.Waiting },
		answer:  wait,
	}
}

// wait holds the request while the model has nothing to do but poll a running command.
func wait(ctx context.Context, e event) (reply, error) {
	if e.Transcript == "" { // an ephemeral session has no rollout
		return reply{}, nil
	}
	calls, err := rollout.LastCalls(e.Transcript)
	if err != nil || !rollout.OnlyPolls(calls) {
		return reply{}, nil
	}
	first, offset, found := startOf(e.Transcript, calls[0].Steps[0])
	if !found || !slices.ContainsFunc(first.Steps, func(step rollout.Step) bool { return isEverHeld(step, e.Dir) }) {
		return reply{}, nil
	}
	tracker, _, err := rollout.Recent(e.Transcript, rollout.LookBack, func(r *rollout.Record) bool { return r.Offset <= offset })
	if err != nil {
		return reply{}, err
	}
	start := time.Now()
	awaited, limit := awaitedIn(tracker, e.Dir, start)
	if limit == 0 || hasNews(e.Transcript, calls[0].ID, tracker) {
		return reply{}, nil
	}
	if head, err := rollout.ReadHead(e.Transcript); err != nil || !head.LogsExits() {
		return reply{}, err
	}
	thread := cmp.Or(e.AgentID, e.SessionID)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	ctx, stopListening := codex.OnMessage(ctx, thread)
	defer stopListening()
	if err := followUntilEnd(ctx, e.Transcript, tracker, awaited); err != nil {
		return reply{}, err
	}
	return reply{}, hold.Save(hold.Record{Thread: thread, Start: start.UTC(), Milliseconds: time.Since(start).Milliseconds()})
}

// isEverHeld is false for a step that starts a server, and for one that starts no command.
func isEverHeld(step rollout.Step, dir string) bool {
	patient := hold.Wait{Script: step.Command, Polls: math.MaxInt, Ran: hold.Longest, Project: projectAt(dir, step.Dir)}
	return step.Kind == rollout.StepRun && hold.For(patient) > 0
}

// awaitedIn returns the polled commands that still run, and how long all of them may be waited for.
func awaitedIn(tracker *rollout.Tracker, dir string, now time.Time) (awaited []*rollout.Action, limit time.Duration) {
	limit = hold.Longest
	for _, action := range tracker.Polled {
		isRunning := action.Ended.IsZero() && (action.Process != "" || action.Cell != "")
		if !isRunning {
			continue
		}
		awaited = append(awaited, action)
		limit = min(limit, hold.For(hold.Wait{
			Script: action.Command, Polls: tracker.Polls, Ran: now.Sub(action.Started),
			TTY: action.TTY, Output: action.Output, Project: projectAt(dir, action.Dir),
		}))
	}
	if awaited == nil {
		return nil, 0
	}
	return awaited, limit
}

// hasNews reports whether anything that the model should act on has come since its poll began: a
// message from the person or another agent, or the end of a polled command.
func hasNews(path, pollID string, tracker *rollout.Tracker) bool {
	for record, err := range rollout.Backward(path, rollout.LookBack) {
		if err != nil {
			break
		}
		if call, _ := record.Call(); call.ID == pollID {
			began := record.Time()
			return slices.ContainsFunc(tracker.Polled, func(a *rollout.Action) bool { return !a.Ended.Before(began) })
		}
		item, _ := record.Item()
		message, _ := record.Message()
		if item.Kind == rollout.ItemPrompt || message.Role == "agent" {
			break
		}
	}
	return true
}

// followUntilEnd returns when an awaited command has ended, or with ctx. The end of a subagent,
// or of another tool that a script called, is news for the model too.
func followUntilEnd(ctx context.Context, path string, tracker *rollout.Tracker, awaited []*rollout.Action) error {
	isAwaited := func(a *rollout.Action) bool { return slices.Contains(awaited, a) || a.Tool != rollout.ToolShell }
	for record, err := range rollout.Follow(ctx, path, tracker.Offset) {
		if ctx.Err() != nil {
			break
		}
		if err != nil {
			return err
		}
		if slices.ContainsFunc(tracker.Add(record).Ended, isAwaited) || record.Kind == rollout.KindTurnEnd {
			break
		}
	}
	return nil
}

// projectAt returns the project of a command whose call names dir, which may be empty or relative.
func projectAt(sessionDir, dir string) cmdline.Project {
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(sessionDir, dir)
	}
	return tasks.Project(dir)
}
