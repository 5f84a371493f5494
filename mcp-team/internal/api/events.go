package api

import (
	"cmp"
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/team"
	"omx/mcp-team/internal/watch"
	"omx/runtimecore/store"
	"omx/shared/fault"
)

// maxEvents is how many events one answer holds; its cursor leads to the rest.
const maxEvents = 1000

type appendInput struct {
	Type string `json:"type" required:"true"`
	selfInput
	TaskID      string         `json:"task_id"`
	MessageID   string         `json:"message_id"`
	ToWorker    string         `json:"to_worker"`
	State       string         `json:"state"`
	PrevState   string         `json:"prev_state"`
	Reason      string         `json:"reason"`
	WorkerCount int            `json:"worker_count"`
	SourceType  string         `json:"source_type"`
	Metadata    jsontext.Value `json:"metadata"`
}

func appendEvent(c *Call, in appendInput) (any, error) {
	event := team.Event{
		Type: in.Type, Worker: in.Worker, TaskID: in.TaskID, MessageID: in.MessageID, ToWorker: in.ToWorker, State: in.State,
		PrevState: in.PrevState, Reason: in.Reason, WorkerCount: in.WorkerCount, SourceType: in.SourceType, Metadata: in.Metadata,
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

type eventFilter struct {
	AfterEventID string `json:"after_event_id"`
	WakeableOnly bool   `json:"wakeable_only"`
	Type         string `json:"type"`
	Worker       string `json:"worker"`
	TaskID       string `json:"task_id"`
}

type awaitInput struct {
	eventFilter
	TimeoutMS *int `json:"timeout_ms"`
	PollMS    int  `json:"poll_ms"` // upstream's; nothing polls here
}

func (f eventFilter) matches(event team.Event) bool {
	is := func(wanted, actual string) bool { return wanted == "" || wanted == actual }
	if f.WakeableOnly && !event.Wakes() {
		return false
	}
	return is(f.Type, event.Type) && is(f.Worker, event.Worker) && is(f.TaskID, event.TaskID)
}

// Follow carries out a request of the kind Follows.
func (r Request) Follow(ctx context.Context, j *job.Job) (any, error) {
	if in, awaits := r.Input.(awaitInput); awaits {
		return await(ctx, j, in)
	}
	filter, _ := r.Input.(eventFilter)
	cursor, err := j.After(cmp.Or(filter.AfterEventID, "0"))
	if err != nil {
		return nil, err
	}
	events, err := cursor.Read(maxEvents, filter.matches)
	return struct {
		Count  int          `json:"count"`
		Cursor string       `json:"cursor"`
		Events []team.Event `json:"events"`
	}{len(events), cursor.String(), events}, err
}

func await(ctx context.Context, j *job.Job, in awaitInput) (any, error) {
	type answer struct {
		Status string      `json:"status"`
		Cursor string      `json:"cursor"`
		Event  *team.Event `json:"event"`
	}
	timeout, err := Duration("timeout_ms", valueOr(in.TimeoutMS, 30_000))
	if err != nil {
		return nil, err
	}
	cursor, err := j.After(in.AfterEventID)
	if err != nil {
		return nil, err
	}
	changes := watch.New(j.Store.Path())
	defer changes.Close()
	for deadline := time.Now().Add(timeout); ; {
		events, err := cursor.Read(1, in.matches)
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
