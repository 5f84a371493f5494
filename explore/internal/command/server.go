package command

import (
	"context"

	"omx/explore/internal/answer"
	"omx/explore/internal/ask"
	"omx/explore/internal/guard"
	"omx/shared/fault"
	"omx/shared/mcpserver"
	"omx/shared/project"
)

type exploreInput struct {
	Prompt  string `json:"prompt" required:"true" desc:"a question in plain words, or a symbol's name"`
	Offline bool   `json:"offline" desc:"only rank files: instant, no model"`
}

// server offers the explore tool. defaults has the backend and the models.
func server(defaults ask.Request) *mcpserver.Server {
	spec := mcpserver.Spec{
		Name:          "explore",
		Description:   "Find where something is in the repository, or how it works. Returns files with line ranges, and a short answer.",
		Effect:        mcpserver.Reads,
		Unordered:     true,
		PlainForCodex: true,
	}
	handle := func(ctx context.Context, call *mcpserver.Call, input exploreInput) (answer.Answer, error) {
		request := defaults
		request.Question, request.Session = input.Prompt, call.Caller.SessionID
		if input.Offline {
			request.Backend = answer.Local
		}
		if err := confine(&request, call); err != nil {
			return answer.Answer{}, err
		}
		result, err := ask.Ask(ctx, request)
		return result.Answer, err
	}
	return &mcpserver.Server{
		Name:         "omx-explore",
		Binary:       binary,
		Instructions: "Read-only repository look-ups.",
		DisableVar:   "OMX_EXPLORE_SERVER_DISABLE_AUTO_START",
		Tools:        []mcpserver.Tool{mcpserver.NewTool(spec, handle)},
	}
}

// confine holds a request to what its caller may read, since a server runs outside the caller's sandbox.
func confine(request *ask.Request, call *mcpserver.Call) error {
	dir, err := call.Dir()
	if err != nil {
		return err
	}
	request.Sandbox, err = call.Caller.Sandbox()
	if err != nil {
		return err
	}
	if !request.Sandbox.CanRead(dir) {
		return fault.New(fault.NotAllowed, "the caller's sandbox cannot read %s; leave out %s", dir, mcpserver.WorkDirParam)
	}
	request.Guard, err = guard.New(dir)
	if err != nil {
		return err
	}
	request.Guard.ForCodex = true
	return project.Confine(request.Guard.Root)
}
