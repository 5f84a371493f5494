// Package tools declares the state server's tools.
package tools

import (
	"context"

	"omx/mcp-state/internal/modes"
	"omx/shared/mcpserver"
)

// Server returns the state server.
func Server() *mcpserver.Server {
	cache := new(modes.Cache)
	tools := []mcpserver.Tool{
		readTool(cache), writeTool(cache), clearTool(cache), listActiveTool(cache), statusTool(cache), historyTool(cache),
		briefTool(cache), glanceTool(cache),
	}
	return &mcpserver.Server{
		Name:         "omx-state",
		Binary:       "omx-mcp-state",
		Instructions: "Workflow mode state.",
		DisableVar:   "OMX_STATE_SERVER_DISABLE_AUTO_START",
		Tools:        append(tools, retiredTeamTools()...),
	}
}

// Scope is the parameter that all state tools share.
type Scope struct {
	SessionID string `json:"session_id" desc:"Default: this session"`
}

func (s Scope) session() string { return s.SessionID }

// storeTool declares a tool whose handler works on the call's store.
func storeTool[In interface{ session() string }, Out any](
	cache *modes.Cache, spec mcpserver.Spec, handle func(context.Context, *mcpserver.Call, *modes.Store, In) (Out, error),
) mcpserver.Tool {
	return mcpserver.NewTool(spec, func(ctx context.Context, call *mcpserver.Call, in In) (any, error) {
		project, err := call.Project()
		if err != nil {
			return nil, err
		}
		store, err := modes.Open(project, cache, in.session(), call.Caller.SessionID)
		if err != nil {
			return nil, err
		}
		defer store.Close()
		return handle(ctx, call, store, in)
	})
}
