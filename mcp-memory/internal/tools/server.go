// Package tools declares the memory server's tools.
package tools

import (
	"context"

	"github.com/urfave/cli/v2"

	"omx/mcp-memory/internal/store"
	"omx/shared/mcpserver"
	"omx/shared/project"
)

// Server returns the memory server.
func Server() *mcpserver.Server {
	cache := new(store.Cache)
	declarations := []func(*store.Cache) mcpserver.Tool{
		memoryReadTool, memoryWriteTool, addNoteTool, addDirectiveTool,
		notepadReadTool, writePriorityTool, writeWorkingTool, writeManualTool, pruneTool, statsTool,
		searchTool, forgetTool, briefingTool,
		historyTool, restoreTool, purgeTool, briefTool,
	}
	server := &mcpserver.Server{
		Name:         "omx-memory",
		Binary:       "omx-mcp-memory",
		Instructions: "Project memory and notepad.",
		DisableVar:   "OMX_MEMORY_SERVER_DISABLE_AUTO_START",
		Commands: []*cli.Command{
			{Name: "project-memory", Usage: "Lasting facts, notes and directives; search and history."},
			{Name: "notepad", Usage: "The priority note, working notes and manual notes."},
		},
	}
	for _, declare := range declarations {
		server.Tools = append(server.Tools, declare(cache))
	}
	return server
}

// request is a call with the store that it is about.
type request struct {
	*store.Store
	call *mcpserver.Call
}

// storeTool declares a tool whose handler works on the call's store.
func storeTool[In, Out any](
	cache *store.Cache, spec mcpserver.Spec, handle func(context.Context, request, In) (Out, error),
) mcpserver.Tool {
	return mcpserver.NewTool(spec, func(ctx context.Context, call *mcpserver.Call, in In) (any, error) {
		home, err := homeOf(call)
		if err != nil {
			return nil, err
		}
		opened, err := store.Open(home, cache)
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		return handle(ctx, request{opened, call}, in)
	})
}

// homeOf returns the project that keeps the call's memory: the caller's own, once
// the caller may use that, or its twin in the main checkout.
func homeOf(call *mcpserver.Call) (project.Project, error) {
	if _, err := call.Project(); err != nil {
		return project.Project{}, err
	}
	dir, err := call.Dir()
	if err != nil {
		return project.Project{}, err
	}
	home, err := project.FindShared(dir)
	if err != nil {
		return project.Project{}, err
	}
	return home, project.Confine(home.Root)
}
