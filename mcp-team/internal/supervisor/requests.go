package supervisor

import (
	"context"
	"errors"
	"io/fs"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-team/internal/api"
	"omx/mcp-team/internal/outbox"
	"omx/mcp-team/internal/team"
	"omx/shared/fault"
	"omx/shared/jsondoc"
)

func (s *supervisor) serveOutboxes(ctx context.Context) {
	for {
		for _, st := range s.allSeats() {
			for _, id := range st.box.Waiting() {
				if st.admit(id) {
					s.children.Go(func() { s.serve(ctx, st, id) })
				}
			}
		}
		if s.requests.Wait(ctx, 2*tick) != nil {
			return
		}
	}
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
	switch holding, reported := request.Report(); {
	case request.Kind != api.Writes && request.Kind != api.Leads:
		return nil, fault.New(fault.InvalidInput, "%s does not go through an outbox", request.Name)
	case reported != "":
		return s.report(ctx, call, key, holding, reported)
	case request.Claimer() != "":
		return s.claim(ctx, call, key)
	}
	return s.runOnce(ctx, call, key)
}

// runOnce logs a call's answer together with its events. If a supervisor dies before
// it has replied, the next finds the answer there and does not act again.
func (s *supervisor) runOnce(ctx context.Context, call api.Call, key string) (data jsontext.Value, err error) {
	err = s.update(ctx, func(tx *team.Tx) (err error) {
		data = tx.State.Record(key)
		if data != nil {
			return nil
		}
		before := len(tx.Emitted())
		call.Tx = tx
		data, err = call.Run()
		if err != nil || len(tx.Emitted()) == before {
			return err
		}
		return tx.Emit(team.RecordWritten{Key: key, Value: data})
	})
	return data, err
}
