// Package mcpserver serves one set of tool declarations two ways: over MCP on
// stdio, and as a command line.
package mcpserver

import (
	"context"
	"reflect"

	"github.com/urfave/cli/v2"

	"omx/shared/fault"
)

// Server describes a product.
type Server struct {
	Name         string // in MCP's serverInfo
	Binary       string
	Instructions string // one line: Codex repeats it in every tool's description
	DisableVar   string // the variable that stops this server alone
	Tools        []Tool
	Commands     []*cli.Command // command line only, beside those of the tools
	// Close, if set, ends what the tools started. It may never run: Codex kills
	// a server 6 ms after asking it to stop.
	Close func()
}

// Effect is what a tool does to the world. Codex grants approval by it.
type Effect int

const (
	// Reads changes nothing.
	Reads Effect = iota
	// Writes changes only our own data, in a way that history can undo.
	Writes
	// Destroys edits source or starts agents, so Codex asks the user.
	Destroys
)

// Spec declares a tool.
type Spec struct {
	Name        string // empty for a command that MCP does not offer
	Command     string // its words on the command line, such as "read" or "notepad read"; empty for none
	Description string
	Effect      Effect
	Hidden      bool // answered, but not listed
	OpenInput   bool // undeclared arguments are no mistake; see Call.Arguments
	Unordered   bool // may wait long, so it neither waits for nor holds up other calls
	NoProject   bool // does not list workingDirectory among its parameters
	// PlainForCodex sends Codex the result's Printer form, which otherwise only a terminal gets.
	PlainForCodex bool
}

// Tool is a declared tool with its handler.
type Tool struct {
	Spec
	input reflect.Type
	run   func(context.Context, *Call) (any, error)
}

// NewTool binds a handler to a declaration. The fields of In are the parameters:
//
//	Mode string `json:"mode" required:"true" enum:"a,b" desc:"for the model and for --help"`
//
// A field is a string, boolean, number, slice, struct or jsondoc.Object, or a
// pointer to one. The tag unlisted:"true" accepts a parameter without spending
// tokens on it, short:"o" gives its flag a second name, and plain:"true" lets an
// optional one be given without its flag. The result is sent as compact JSON unless
// it is a Printer or Text, and an error with its fault.Code.
func NewTool[In, Out any](spec Spec, handle func(context.Context, *Call, In) (Out, error)) Tool {
	tool := Tool{Spec: spec, input: reflect.TypeFor[In]()}
	tool.run = func(ctx context.Context, call *Call) (any, error) {
		var input In
		if err := tool.decode(call.Arguments, &input); err != nil {
			return nil, err
		}
		return handle(ctx, call, input)
	}
	return tool
}

// invoke runs the tool, and turns a panic into an error. Once listening has ended
// nobody can read the reply, so the tool is cancelled, unless it stores our own data.
func (t *Tool) invoke(ctx, listening context.Context, call *Call) (result any, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if t.Effect != Writes {
		defer context.AfterFunc(listening, cancel)()
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.New("internal_error", "a bug stopped this call, and other calls still work: %v", cause)
		}
	}()
	return t.run(ctx, call)
}
