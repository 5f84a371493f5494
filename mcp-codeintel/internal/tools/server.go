// Package tools declares the code intelligence server's tools.
package tools

import (
	"context"

	"github.com/urfave/cli/v2"

	"omx/mcp-codeintel/internal/afteredit"
	"omx/mcp-codeintel/internal/diagnose"
	"omx/mcp-codeintel/internal/index"
	"omx/mcp-codeintel/internal/lsp"
	"omx/mcp-codeintel/internal/navigate"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/codex"
	"omx/shared/mcpserver"
	"omx/shared/project"
)

// Server returns the code intelligence server. One that will answer only a single
// command does no work for later ones.
func Server(singleCommand bool) *mcpserver.Server {
	s := &state{index: index.Index{ReadAhead: !singleCommand}}
	return &mcpserver.Server{
		Name:         "omx-code-intel",
		Binary:       "omx-mcp-codeintel",
		Instructions: "Symbols, references, type errors, structural search.",
		DisableVar:   "OMX_CODE_INTEL_SERVER_DISABLE_AUTO_START",
		Close:        s.pool.Close,
		Commands:     []*cli.Command{afteredit.Command()},
		Tools: []mcpserver.Tool{
			diagnosticsTool(s), directoryTool(s), documentSymbolsTool(s), workspaceSymbolsTool(s),
			hoverTool(s), referencesTool(s), serversTool(s), searchTool(s), replaceTool(s),
			definitionTool(s), implementationsTool(s), callersTool(s), renameTool(s), impactTool(s),
		},
	}
}

// state is what stays warm between calls.
type state struct {
	index index.Index
	pool  lsp.Pool
}

// session is the means of one call.
type session struct {
	navigate.Navigator
	plain bool // the reply will be plain text
}

func (s *session) diagnoser() *diagnose.Diagnoser {
	return &diagnose.Diagnoser{Workspace: s.Workspace, Pool: s.Pool, Config: s.Config}
}

// newTool declares a tool whose handler gets a session and a deadline.
func newTool[In, Out any](s *state, spec mcpserver.Spec, handle func(context.Context, *session, In) (Out, error)) mcpserver.Tool {
	spec.NoProject = true // paths name the project
	spec.PlainForCodex = true
	return mcpserver.NewTool(spec, func(ctx context.Context, call *mcpserver.Call, in In) (any, error) {
		w, err := workspaceOf(call, spec.Effect)
		if err != nil {
			return nil, err
		}
		config, err := lsp.LoadConfig()
		if err != nil {
			return nil, err
		}
		ctx, cancel := context.WithTimeout(ctx, config.Timeout)
		defer cancel()
		return handle(ctx, &session{navigate.Navigator{Workspace: w, Index: &s.index, Pool: &s.pool, Config: config}, call.Plain}, in)
	})
}

func workspaceOf(call *mcpserver.Call, effect mcpserver.Effect) (*workspace.Workspace, error) {
	w := &workspace.Workspace{
		Speller:   call,
		ByCodex:   codex.IsCaller() || !call.CommandLine,
		SandboxID: call.Caller.SandboxMode + string(call.Caller.SandboxState),
	}
	var err error
	w.Dir, err = call.Dir()
	if err != nil {
		return nil, err
	}
	w.Project, err = call.Project()
	if err != nil {
		if effect != mcpserver.Reads || project.Confine(w.Dir) != nil {
			return nil, err
		}
		w.Project = project.Project{Root: w.Dir} // the user allows only this part of the project
	}
	w.Sandbox, err = call.Caller.Sandbox()
	return w, err
}

// Paging is the parameter of the tools whose lists may be cut.
type Paging struct {
	Offset int `json:"offset" desc:"next_offset of the last reply"`
}

// Pointing is the parameters that pick a symbol.
type Pointing struct {
	Symbol    string `json:"symbol" plain:"true" desc:"Name or Type.Name, in place of a position"`
	File      string `json:"file"`
	Line      int    `json:"line" desc:"From 1"`
	Character *int   `json:"character" desc:"From 0"`
}

func (p Pointing) pointer() navigate.Pointer {
	return navigate.Pointer{File: p.File, Line: p.Line, Character: p.Character, Symbol: p.Symbol}
}
