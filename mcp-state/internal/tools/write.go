package tools

import (
	"context"

	"omx/mcp-state/internal/modes"
	"omx/shared/jsondoc"
	"omx/shared/mcpserver"
)

// writeInput declares and type-checks the usual fields. What is stored comes from
// the call's own text, which keeps undeclared fields, nulls and exact numbers.
type writeInput struct {
	Mode            string          `json:"mode" required:"true" desc:"autopilot, team, ralph, ultrawork, ultraqa, ralplan or any name"`
	Active          bool            `json:"active"`
	Iteration       float64         `json:"iteration"`
	MaxIterations   float64         `json:"max_iterations"`
	CurrentPhase    string          `json:"current_phase"`
	TaskDescription string          `json:"task_description"`
	StartedAt       string          `json:"started_at"`
	CompletedAt     string          `json:"completed_at"`
	Error           string          `json:"error"`
	State           *jsondoc.Object `json:"state" desc:"More top-level fields"`
	Scope
}

type writeResult struct {
	Success bool   `json:"success"`
	Mode    string `json:"mode"`
	Path    string `json:"path"`
}

func writeTool(cache *modes.Cache) mcpserver.Tool {
	spec := mcpserver.Spec{
		Name: "state_write", Command: "write", Effect: mcpserver.Writes, OpenInput: true,
		Description: "Deep-merge fields into a mode's state; null removes one.",
	}
	return storeTool(cache, spec, func(ctx context.Context, call *mcpserver.Call, store *modes.Store, in writeInput) (writeResult, error) {
		fields := call.Arguments.Clone()
		for _, name := range []string{"mode", "state", "session_id", mcpserver.WorkDirParam} {
			fields.Delete(name)
		}
		patches := []*jsondoc.Object{fields}
		if in.State != nil {
			patches = append(patches, in.State)
		}
		path, err := store.Write(ctx, in.Mode, patches...)
		return writeResult{true, in.Mode, path}, err
	})
}
