// Package tools declares the memory server's tools.
package tools

import (
	"context"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"omx/mcp-memory/internal/store"
	"omx/shared/mcpserver"
)

// Main runs the server, or with arguments one command. It returns the exit code.
func Main(args []string) int {
	server := newServer()
	if len(args) > 2 && args[1] == bothGroups && (args[2] == "notepad" || args[2] == "project-memory") {
		args = slices.Delete(args, 1, 2)
	} else if len(args) > 1 && args[1] == bothGroups {
		joinGroups(server.Tools)
	}
	return server.Main(args)
}

// bothGroups is the command that has those of project-memory and of notepad.
const bothGroups = "memory"

func joinGroups(tools []mcpserver.Tool) {
	for i := range tools {
		command := &tools[i].Command
		if *command == "notepad read" {
			*command = bothGroups + " read-notepad" // both groups have a "read"
		} else if _, verb, isInGroup := strings.Cut(*command, " "); isInGroup {
			*command = bothGroups + " " + verb
		}
	}
}

func newServer() *mcpserver.Server {
	cache := new(store.Cache)
	declarations := []func(*store.Cache) mcpserver.Tool{
		memoryReadTool, memoryWriteTool, addNoteTool, addDirectiveTool,
		notepadReadTool, writePriorityTool, writeWorkingTool, writeManualTool, pruneTool, statsTool,
		searchTool, forgetTool, briefingTool,
		historyTool, restoreTool, resolveTool, purgeTool, briefTool, glanceTool,
	}
	server := &mcpserver.Server{
		Name:         "omx-memory",
		Binary:       "omx-mcp-memory",
		Instructions: "Project memory and notepad.",
		DisableVar:   "OMX_MEMORY_SERVER_DISABLE_AUTO_START",
		Commands: []*cli.Command{
			{Name: bothGroups, Usage: "The commands of project-memory and of notepad, under one name."},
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
		if _, err := call.Project(); err != nil { // it refuses a project that the caller may not use
			return nil, err
		}
		dir, err := call.Dir()
		if err != nil {
			return nil, err
		}
		opened, err := store.Open(dir, cache)
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		return handle(ctx, request{opened, call}, in)
	})
}

// conflictNotice says that what has been read holds both sides of a merge, or is empty.
func (r request) conflictNotice() string {
	var notices []string
	for _, conflict := range r.Conflicts() {
		notices = append(notices, conflict.Error())
	}
	if len(notices) == 0 {
		return ""
	}
	return "Both sides are shown: " + strings.Join(notices, "; ")
}
