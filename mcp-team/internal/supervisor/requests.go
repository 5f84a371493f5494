package supervisor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-team/internal/api"
	"omx/mcp-team/internal/outbox"
	"omx/mcp-team/internal/team"
	"omx/mcp-team/internal/watch"
	"omx/shared/fault"
	"omx/shared/jsondoc"
)

// maxServing is how many requests of one outbox are answered at a time.
const maxServing = 8

func (s *supervisor) serveOutboxes(ctx context.Context, changes *watch.Watch) {
	defer changes.Close()
	for {
		for _, st := range s.seats {
			for _, id := range st.box.Waiting() {
				if st.admit(id) {
					s.children.Go(func() { s.serve(ctx, st, id) })
				}
			}
		}
		if changes.Wait(ctx, 2*tick) != nil {
			return
		}
	}
}

func (st *seat) admit(id string) bool {
	st.mu.Lock()
	defer st.mu.Unlock()
	if st.serving[id] || len(st.serving) >= maxServing {
		return false
	}
	st.serving[id] = true
	return true
}

func (st *seat) dismiss(id string) {
	st.mu.Lock()
	defer st.mu.Unlock()
	delete(st.serving, id)
	st.askedAt = time.Now()
}

func (s *supervisor) serve(ctx context.Context, st *seat, id string) {
	defer st.dismiss(id)
	request, err := st.box.Read(id)
	if errors.Is(err, fs.ErrNotExist) {
		return
	}
	var data jsontext.Value
	if err == nil {
		data, err = api.Answer(s.answer(ctx, st.name, id, request))
	}
	if ctx.Err() == nil { // otherwise the next supervisor answers
		s.note(st.box.Answer(id, data, err))
	}
}

func (s *supervisor) answer(ctx context.Context, actor, id string, asked outbox.Request) (jsontext.Value, error) {
	input, err := jsondoc.Parse(asked.Input)
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "reading the input: %w", err)
	}
	request, err := api.Parse(asked.Operation, input, actor)
	if err != nil {
		return nil, err
	}
	call, key := api.Call{Request: request, Launch: s.job.Launch}, "reply/"+actor+"/"+id
	switch {
	case request.Kind != api.Writes && request.Kind != api.Leads:
		return nil, fault.New(fault.InvalidInput, "%s does not go through an outbox", request.Name)
	case request.Completes():
		return s.complete(ctx, call, key)
	case request.Claims():
		return s.claim(ctx, call, key)
	}
	return s.runOnce(ctx, call, key)
}

// runOnce logs a call's answer together with its events. If a supervisor dies before
// it has replied, the next finds the answer there and does not act again.
func (s *supervisor) runOnce(ctx context.Context, call api.Call, key string) (data jsontext.Value, err error) {
	err = s.update(ctx, func(tx *team.Tx) (err error) {
		if data = tx.State.Record(key); data != nil {
			return nil
		}
		before := len(tx.Emitted())
		call.Tx = tx
		if data, err = call.Run(); err != nil || len(tx.Emitted()) == before {
			return err
		}
		return tx.Emit(team.RecordWritten{Key: key, Value: data})
	})
	return data, err
}

// claim holds back the answer until the worker's worktree has the team's work, so
// that a task starts from that of its prerequisites.
func (s *supervisor) claim(ctx context.Context, call api.Call, key string) (jsontext.Value, error) {
	st := s.seats[call.Worker]
	if st == nil || s.job.Repo == nil {
		return s.runOnce(ctx, call, key)
	}
	st.folder.Lock()
	defer st.folder.Unlock()
	data, err := s.runOnce(ctx, call, key)
	if err != nil {
		return nil, err
	}
	var task team.Task
	var head string
	err = s.job.Store.View(func(tx *team.Tx) error {
		member, err := tx.State.Member(call.Worker)
		task, _ = tx.State.Task(member.Task)
		head = tx.State.Facts().Head
		return err
	})
	if err != nil || task.Status != team.InProgress || task.Claim.Prepared {
		return data, err
	}
	if err = s.furnish(ctx, call.Worker); err == nil {
		err = retry(func() error { return s.job.Worktree(call.Worker).Reset(head) })
	}
	if err != nil {
		return nil, fmt.Errorf("task %s is yours, but your worktree could not be brought up to date; mend that, and run next-task: %w", task.ID, err)
	}
	return data, s.update(ctx, func(tx *team.Tx) error {
		if now, err := tx.State.Task(task.ID); err != nil || now.Claim.Token != task.Claim.Token {
			return err
		}
		return tx.Emit(team.ClaimPrepared{ID: task.ID})
	})
}
