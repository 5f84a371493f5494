package agent

import (
	"context"
	"fmt"
	"io"
	"strings"

	"omx/explore/internal/guard"
	"omx/shared/jsondoc"
	"omx/shared/mcpserver"
	"omx/shared/page"
	"omx/shared/redact"
)

const (
	toolName        = "run"
	toolDescription = "Run one read-only command in the repository. from_line and to_line choose lines of its output: " +
		"with `cat -n FILE`, they read part of a file."
	toolParameters = `{"type":"object","properties":{"command":{"type":"string"},"from_line":{"type":"integer"},` +
		`"to_line":{"type":"integer"}},"required":["command"]}`

	// shownBudget is the most bytes of one command's output that the model gets.
	shownBudget = 12000
	// keptBudget is the output at which a command is stopped.
	keptBudget = 4 << 20
)

type toolInput struct {
	Command  string `json:"command" required:"true"`
	FromLine int    `json:"from_line"`
	ToLine   int    `json:"to_line"`
}

type toolOutput struct {
	Output string `json:"output"`
}

// Server offers the tool to Codex.
func Server(g *guard.Guard) *mcpserver.Server {
	spec := mcpserver.Spec{Name: toolName, Description: toolDescription, Effect: mcpserver.Reads, NoProject: true}
	handle := func(ctx context.Context, _ *mcpserver.Call, input toolInput) (toolOutput, error) {
		return toolOutput{run(ctx, g, input)}, nil
	}
	return &mcpserver.Server{Name: "omx-explore-tool", Binary: "omx-explore", Tools: []mcpserver.Tool{mcpserver.NewTool(spec, handle)}}
}

// call offers the tool to the API's model.
func call(ctx context.Context, g *guard.Guard, arguments string) string {
	var input toolInput
	if err := jsondoc.Unmarshal([]byte(arguments), &input); err != nil {
		return `Refused: the arguments must be an object like {"command":"ls"}.`
	}
	return run(ctx, g, input)
}

func run(ctx context.Context, g *guard.Guard, input toolInput) string {
	var output boundedBuffer
	code, err := g.Run(ctx, input.Command, &output, &output)
	if err != nil {
		return fmt.Sprintf("Refused: %v.", err)
	}
	masked, _ := redact.Text(strings.ToValidUTF8(string(output.data), "\ufffd"))
	text := window(masked, input.FromLine, input.ToLine)
	switch {
	case output.full:
		text += fmt.Sprintf("[stopped after %d MiB of output]", keptBudget>>20)
	case code != 0:
		text += fmt.Sprintf("[exit code %d]", code)
	case text == "":
		text = "[no output]"
	}
	return text
}

// window returns the chosen lines that fit the budget, and says where to go on.
func window(text string, from, to int) string {
	const longestLine = 1000
	var shown strings.Builder
	total, next := 0, 0
	for line := range strings.Lines(text) {
		total++
		if total < from || (to > 0 && total > to) || next > 0 {
			continue
		}
		line = strings.TrimRight(line, "\r\n")
		if len(line) > longestLine {
			line = page.Clip(line, longestLine) + "…"
		}
		if shown.Len()+len(line) > shownBudget {
			next = total
			continue
		}
		shown.WriteString(line + "\n")
	}
	if next > 0 {
		fmt.Fprintf(&shown, "[cut: the output has %d lines; narrow the command, or go on with from_line %d]\n", total, next)
	} else if total > 0 && shown.Len() == 0 {
		fmt.Fprintf(&shown, "[the output has %d lines]\n", total)
	}
	return shown.String()
}

// boundedBuffer fails once it is full, which closes the pipe and so ends the command.
type boundedBuffer struct {
	data []byte
	full bool
}

func (b *boundedBuffer) Write(data []byte) (int, error) {
	b.full = len(b.data) >= keptBudget
	if b.full {
		return 0, io.ErrShortWrite
	}
	b.data = append(b.data, data...)
	return len(data), nil
}
