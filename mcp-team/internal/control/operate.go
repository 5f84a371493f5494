package control

import (
	"cmp"
	"context"
	"os"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-team/internal/agent"
	"omx/mcp-team/internal/api"
	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/outbox"
	"omx/mcp-team/internal/team"
	"omx/mcp-team/internal/watch"
	"omx/runtimecore/engine"
	"omx/shared/fault"
	"omx/shared/jsondoc"
)

// Operate carries out an operation of the API: as the worker whose outbox the
// environment names, and otherwise as the leader of the team that the input names.
func Operate(ctx context.Context, caller Caller, operation string, input *jsondoc.Object) (jsontext.Value, error) {
	j, request, err := open(caller, operation, input)
	if j != nil {
		defer j.Close()
	}
	if err != nil {
		return nil, err
	}
	if (request.Kind == api.Reads || request.Kind == api.Follows) && caller.mayLead("") == nil {
		_, _ = revive(ctx, j) // the log can be read without a supervisor, and status says if there is none
	}
	var data any
	switch request.Kind {
	case api.Reads:
		var answer jsontext.Value
		err = j.Store.View(func(tx *team.Tx) (err error) {
			answer, err = api.Call{Request: request, Launch: j.Launch, Tx: tx}.Run()
			return err
		})
		return answer, err
	case api.Follows:
		data, err = request.Follow(ctx, j)
	case api.Cleans:
		data, err = Cleanup(ctx, caller, j, DefaultGrace)
	default:
		return ask(ctx, caller, j, request)
	}
	if err != nil {
		return nil, err
	}
	return jsondoc.Marshal(data)
}

func open(caller Caller, operation string, input *jsondoc.Object) (*job.Job, api.Request, error) {
	name := input.Text("team_name")
	if box := os.Getenv(agent.OutboxVar); box != "" && caller.CommandLine {
		j, worker, err := job.OpenOutbox(box)
		if err != nil {
			return nil, api.Request{}, err
		}
		if name != "" && name != j.Name && name != j.ID {
			return j, api.Request{}, fault.New(fault.NotAllowed, "%s belongs to the team %s; leave out team_name", worker, j.Name)
		}
		request, err := api.Parse(operation, input, worker)
		return j, request, err
	}
	request, err := api.Parse(operation, input, team.Leader)
	if err == nil && name == "" {
		err = fault.New(fault.InvalidInput, "%s needs team_name, which may also be a job's id", operation)
	}
	if err != nil {
		return nil, request, err
	}
	j, err := caller.Find(name)
	return j, request, err
}

// ask passes a request to the supervisor.
func ask(ctx context.Context, caller Caller, j *job.Job, request api.Request) (jsontext.Value, error) {
	supervised := j.IsSupervised
	if request.Actor == team.Leader {
		if err := cmp.Or(caller.mayDirect(j, "omx_run_team_api"), caller.mayRun(ctx, j.Dir, request.Check)); err != nil {
			return nil, err
		}
		if err := keepOpen(ctx, j); err != nil {
			return nil, err
		}
		supervised = func() bool { return keepOpen(ctx, j) == nil }
	}
	box, err := outbox.Open(j.Outbox(request.Actor))
	if err != nil {
		return nil, err
	}
	defer box.Close()
	return box.Ask(ctx, request.Name, request.Raw(), supervised)
}

// keepOpen refuses a team that is closed, and sees that any other has a supervisor.
func keepOpen(ctx context.Context, j *job.Job) error {
	facts, err := j.Facts()
	if err == nil && !facts.ClosedAt.IsZero() {
		return fault.New(fault.NotAllowed, "the team %s has been cleaned up, and can only be read and integrated", j.Name)
	}
	if err == nil {
		_, err = revive(ctx, j)
	}
	return err
}

// Sent says how far a message has come.
type Sent struct {
	MessageID string `json:"message_id"`
	To        string `json:"to_worker"`
	// State is "delivered" once the worker has acknowledged it, "notified" once its
	// pane was seen to accept the notice, and until then "pending".
	State  string `json:"state"`
	Reason string `json:"reason,omitempty"` // why it is pending
}

// Everyone addresses all workers.
const Everyone = "all"

// Send puts a message from the leader in mailboxes, and waits a moment for the notices.
func Send(ctx context.Context, caller Caller, j *job.Job, to, body string) ([]Sent, error) {
	if err := caller.mayDirect(j, "omx_run_team_send"); err != nil {
		return nil, err
	}
	if err := keepOpen(ctx, j); err != nil {
		return nil, err
	}
	changes := watch.New(j.Store.Path())
	defer changes.Close()
	var sent []Sent
	err := j.Update(ctx, func(tx *team.Tx) error {
		if _, err := tx.State.Member(to); err != nil && to != Everyone {
			return err
		}
		sent = nil
		for _, member := range tx.State.Members() {
			if to != Everyone && to != member.Name {
				continue
			}
			id, err := team.Send(tx, team.Leader, member.Name, body)
			if err != nil {
				return err
			}
			sent = append(sent, Sent{MessageID: id, To: member.Name})
		}
		return nil
	})
	for deadline := time.Now().Add(8 * time.Second); err == nil; err = changes.Wait(ctx, time.Until(deadline)) {
		settled := true
		err := j.Store.View(func(tx *team.Tx) error {
			for i := range sent {
				settled = sent[i].update(tx.State) && settled
			}
			return nil
		})
		if err != nil || settled || time.Now().After(deadline) {
			return sent, err
		}
	}
	return sent, err
}

// update reports whether the message has come as far as it soon will.
func (s *Sent) update(state *team.State) (settled bool) {
	message, _ := state.Message(s.MessageID)
	dispatch, _ := state.Dispatch(s.MessageID)
	member, _ := state.Member(s.To)
	s.State, s.Reason = "pending", ""
	switch {
	case !message.DeliveredAt.IsZero():
		s.State = "delivered"
	case !message.NotifiedAt.IsZero():
		s.State = "notified"
	case dispatch.Status == engine.Failed:
		s.Reason = dispatch.Reason
	case state.Describe(member).State == engine.Stopped:
		s.Reason = "the worker has stopped"
	case member.Held != "":
		s.Reason = member.Held
	default:
		s.Reason = "its pane has not been seen to accept the notice yet"
		return false
	}
	return true
}
