package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"sync/atomic"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"omx/shared/codex"
	"omx/shared/fault"
	"omx/shared/jsondoc"
	"omx/shared/proc"
	"omx/shared/version"
)

// disableAllVar stops every server from serving when it is "1".
const disableAllVar = "OMX_MCP_SERVER_DISABLE_AUTO_START"

// ServeStdio serves until stdin ends, the parent dies or a signal asks us to stop.
func (s *Server) ServeStdio(ctx context.Context) error {
	for _, variable := range []string{disableAllVar, s.DisableVar} {
		if os.Getenv(variable) == "1" {
			fmt.Fprintf(os.Stderr, "%s: not serving, because %s=1\n", s.Binary, variable)
			return nil
		}
	}
	parentGone := proc.ParentGone()
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	served := make(chan error, 1)
	go func() { served <- s.Serve(ctx, os.Stdin, os.Stdout) }()
	select {
	case err := <-served:
		if ctx.Err() != nil {
			return nil
		}
		return err
	case <-parentGone:
	case <-ctx.Done():
	}
	return nil
}

// Serve answers the messages on in until it ends and all have their reply.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	server := mcp.NewServer(&mcp.Implementation{Name: s.Name, Version: version.Version}, &mcp.ServerOptions{
		Instructions: s.Instructions,
		Capabilities: &mcp.ServerCapabilities{
			Tools:        &mcp.ToolCapabilities{},
			Experimental: map[string]any{codex.SandboxCapability: struct{}{}},
		},
	})
	// The SDK's own registry would sort the tools and list the hidden ones.
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			result, err := next(ctx, method, request)
			if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
				list.Tools = s.listed()
			}
			return result, err
		}
	})
	listening := whileRead(out)
	for i := range s.Tools {
		if tool := &s.Tools[i]; tool.Name != "" {
			server.AddTool(&mcp.Tool{Name: tool.Name, InputSchema: map[string]any{"type": "object"}}, s.handler(listening, tool))
		}
	}
	return server.Run(ctx, newConnection(in, out, s.accessOf))
}

func (s *Server) listed() []*mcp.Tool {
	tools := []*mcp.Tool{}
	for _, tool := range s.Tools {
		if tool.Name == "" || tool.Hidden {
			continue
		}
		inputSchema, _ := jsondoc.Marshal(objectSchema(tool.params())) // a schema always encodes
		tools = append(tools, &mcp.Tool{
			Name:        tool.Name,
			Description: tool.Description,
			InputSchema: json.RawMessage(inputSchema),
			Annotations: &mcp.ToolAnnotations{
				ReadOnlyHint:    tool.Effect == Reads,
				DestructiveHint: new(tool.Effect == Destroys),
				OpenWorldHint:   new(false),
			},
		})
	}
	return tools
}

func (s *Server) accessOf(toolName string) access {
	i := slices.IndexFunc(s.Tools, func(tool Tool) bool { return tool.Name == toolName })
	switch {
	case i < 0 || s.Tools[i].Unordered:
		return free
	case s.Tools[i].Effect == Reads:
		return reading
	default:
		return writing
	}
}

func (s *Server) handler(listening context.Context, t *Tool) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		var result any
		var text []byte
		call, err := s.callFrom(ctx, t, request)
		if err == nil {
			result, err = t.invoke(ctx, listening, call)
		}
		if err == nil {
			text, err = render(result, call.Plain)
		}
		if err != nil {
			text = encodeError(err)
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(text)}}, IsError: err != nil}, nil
	}
}

// isFromCodex goes by the client's name, or by the session that only Codex puts in a call.
func isFromCodex(request *mcp.CallToolRequest, caller codex.Caller) bool {
	const codexClient = "codex-mcp-client"
	if hello := request.Session.InitializeParams(); hello != nil && hello.ClientInfo != nil && hello.ClientInfo.Name == codexClient {
		return true
	}
	return caller.SessionID != ""
}

func (s *Server) callFrom(ctx context.Context, t *Tool, request *mcp.CallToolRequest) (*Call, error) {
	call := &Call{Arguments: new(jsondoc.Object), Progress: func(string) {}, server: s, effect: t.Effect}
	if raw := request.Params.Arguments; len(raw) > 0 && string(raw) != "null" {
		if err := call.Arguments.UnmarshalJSON(raw); err != nil {
			return nil, fault.New(fault.InvalidInput, "reading the arguments: %w", err)
		}
	}
	meta, err := jsondoc.Marshal(request.Params.Meta)
	if err == nil {
		call.Caller, err = codex.CallerFromMeta(meta)
	}
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "%w", err)
	}
	call.Plain = t.PlainForCodex && isFromCodex(request, call.Caller)
	if token := request.Params.GetProgressToken(); token != nil {
		var steps atomic.Int64
		call.Progress = func(message string) {
			_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: token, Progress: float64(steps.Add(1)), Message: message,
			})
		}
	}
	return call, nil
}
