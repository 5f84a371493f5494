package control

import (
	"cmp"
	"context"
	"os"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-team/internal/agent"
	"omx/mcp-team/internal/api"
	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/outbox"
	"omx/mcp-team/internal/team"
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
	case api.Controls:
		if in, adds := request.Input.(api.AddWorkerInput); adds {
			data, err = AddWorkers(ctx, caller, j, in.Agent, 1)
		} else {
			data, err = Cleanup(ctx, caller, j, DefaultGrace)
		}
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
		if err := cmp.Or(caller.mayDirect(j, "omx_run_team_api"), caller.mayRun(ctx, j.Dir, request.Check())); err != nil {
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
