package api

import (
	"cmp"
	"context"
	"time"

	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/team"
	"omx/mcp-team/internal/watch"
	"omx/runtimecore/store"
	"omx/shared/fault"
)

// maxEvents is how many events one answer holds; its cursor leads to the rest.
const maxEvents = 1000

func appendEvent(c *Call) (any, error) {
	var event team.Event
	if err := c.decode(&event); err != nil {
		return nil, err
	}
	if size := len(c.Raw()); size > team.MaxText {
		return nil, fault.New(fault.TooLarge, "the event has %d bytes, and the limit is %d", size, team.MaxText)
	}
	if err := c.Tx.Emit(team.Reported{Event: event}); err != nil {
		return nil, err
	}
	emitted := c.Tx.Emitted()
	return eventAnswer(c.Launch.Name, emitted[len(emitted)-1]), nil
}

func eventAnswer(name string, entry store.Entry) any {
	event, _ := team.EventOf(name, entry)
	return struct {
		Event team.Event `json:"event"`
	}{event}
}

// Follow carries out a request of the kind Follows.
func (r Request) Follow(ctx context.Context, j *job.Job) (any, error) {
	awaits := r.Name == "await-event"
	match := func(event team.Event) bool {
		return (event.Wakes() || !valueOr(r.WakeableOnly, false)) &&
			cmp.Or(r.Type, event.Type) == event.Type &&
			cmp.Or(r.Worker, event.Worker) == event.Worker &&
			cmp.Or(r.TaskID, event.TaskID) == event.TaskID
	}
	after := r.AfterEventID
	if !awaits {
		after = cmp.Or(after, "0")
	}
	cursor, err := j.After(after)
	if err != nil {
		return nil, err
	}
	if awaits {
		return await(ctx, j, cursor, match, valueOr(r.TimeoutMS, 30_000))
	}
	events, err := cursor.Read(maxEvents, match)
	return struct {
		Count  int          `json:"count"`
		Cursor string       `json:"cursor"`
		Events []team.Event `json:"events"`
	}{len(events), cursor.String(), events}, err
}

func await(ctx context.Context, j *job.Job, cursor *job.Cursor, match func(team.Event) bool, timeoutMS int) (any, error) {
	type answer struct {
		Status string      `json:"status"`
		Cursor string      `json:"cursor"`
		Event  *team.Event `json:"event"`
	}
	timeout, err := Duration("timeout_ms", timeoutMS)
	if err != nil {
		return nil, err
	}
	changes := watch.New(j.Store.Path())
	defer changes.Close()
	for deadline := time.Now().Add(timeout); ; {
		events, err := cursor.Read(1, match)
		switch {
		case err != nil:
			return nil, err
		case len(events) > 0:
			return answer{"event", cursor.String(), &events[0]}, nil
		case time.Now().After(deadline):
			return answer{"timeout", cursor.String(), nil}, nil
		}
		if err := changes.Wait(ctx, min(time.Second, time.Until(deadline))); err != nil {
			return nil, err
		}
	}
}

// Duration checks a number of milliseconds, and cuts it to an hour.
func Duration(name string, milliseconds int) (time.Duration, error) {
	if milliseconds < 0 {
		return 0, fault.New(fault.InvalidInput, "%s cannot be negative", name)
	}
	return time.Duration(min(milliseconds, 3_600_000)) * time.Millisecond, nil
}
