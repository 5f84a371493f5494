package rollout

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Call is a tool call as the model wrote it.
type Call struct {
	ID     string
	Name   string // "exec" for a script of code mode
	Input  string // the arguments as JSON, a patch, or a script
	Script bool
	Steps  []Step // one for a direct call; for a script, each tool call that its text has
}

// StepKind says what a step does.
type StepKind uint8

// The kinds of step.
const (
	StepOther StepKind = iota
	StepRun            // starts a command
	StepPoll           // asks for more of a running command's output
	StepInput          // types into a running command
	StepWait           // waits for a running script
	StepStop           // ends a running script
	StepPatch
)

// Step is one use of a tool.
type Step struct {
	Kind    StepKind
	Tool    string
	Command string // of a StepRun; empty if a script computes it
	Dir     string // of a StepRun, if the call names one
	TTY     bool   // of a StepRun
	Process string // of a StepPoll or StepInput: what Codex calls the command's session id
	Cell    string // of a StepWait or StepStop
	Detail  string // a web search's query
}

// OnlyPolls reports whether the call does nothing but wait for a command or a script.
func (c Call) OnlyPolls() bool {
	acts := func(step Step) bool { return step.Kind != StepPoll && step.Kind != StepWait }
	return len(c.Steps) > 0 && !slices.ContainsFunc(c.Steps, acts)
}

// OnlyPolls reports whether a response's calls do nothing but wait.
func OnlyPolls(calls []Call) bool {
	return len(calls) > 0 && !slices.ContainsFunc(calls, func(call Call) bool { return !call.OnlyPolls() })
}

// Call decodes a KindCall record.
func (r *Record) Call() (call Call, ok bool) {
	payload, ok := r.payload(KindCall)
	if !ok {
		return call, false
	}
	var namespace string
	var action gjson.Result
	for key, value := range payload.ForEach {
		switch key.Str {
		case "call_id":
			call.ID = value.Str
		case "name":
			call.Name = value.Str
		case "namespace":
			namespace = value.Str
		case "arguments", "input":
			call.Input = cmp.Or(value.Str, value.Raw)
		case "action":
			action = value
		}
	}
	if strings.HasPrefix(namespace, "mcp__") {
		call.Name = strings.TrimSuffix(namespace, "__") + "__" + call.Name
	}
	switch {
	case r.is("local_shell_call"):
		call.Name, call.Input = ToolShell, action.Raw
	case r.is("web_search_call"):
		call.Name, call.Input = ToolWebSearch, action.Raw
	case r.is("tool_search_call"):
		call.Name = "tool_search"
	case r.is("custom_tool_call") && call.Name == "exec":
		call.Script, call.Steps = true, stepsOfScript(call.Input)
		return call, true
	}
	call.Steps = []Step{stepOf(call.Name, func(name string) gjson.Result { return gjson.Get(call.Input, name) })}
	return call, true
}

func stepOf(tool string, argument func(name string) gjson.Result) Step {
	switch tool {
	case "exec_command":
		return Step{Kind: StepRun, Tool: ToolShell, Command: argument("cmd").Str, Dir: argument("workdir").Str, TTY: argument("tty").Bool()}
	case ToolShell, "shell_command", "container.exec":
		return Step{Kind: StepRun, Tool: ToolShell, Command: commandOf(argument("command")), Dir: argument("workdir").Str}
	case "write_stdin":
		step := Step{Kind: StepPoll, Tool: tool}
		if id := argument("session_id"); id.Type != gjson.JSON {
			step.Process = id.String()
		}
		if argument("chars").String() != "" {
			step.Kind = StepInput
		}
		return step
	case "wait":
		step := Step{Kind: StepWait, Tool: tool, Cell: argument("cell_id").String()}
		if step.Cell == "" { // for a time, this was also the name of waiting for a subagent
			step.Kind = StepOther
		} else if argument("terminate").Bool() {
			step.Kind = StepStop
		}
		return step
	case ToolPatch:
		return Step{Kind: StepPatch, Tool: tool}
	case ToolWebSearch:
		return Step{Tool: tool, Detail: argument("query").Str}
	}
	return Step{Tool: tool}
}

// LastCalls returns the calls of the model's latest response, which has none if
// it only spoke or if a new turn has begun since. It reads only that far back.
func LastCalls(path string) ([]Call, error) {
	var calls []Call
	for record, err := range Backward(path, LookBack) {
		if err != nil {
			return nil, err
		}
		earlierResponse := record.Kind == KindOutput && len(calls) > 0
		if earlierResponse || record.Kind == KindTurnStart || record.Kind == KindCompaction {
			break
		}
		if call, ok := record.Call(); ok {
			calls = append(calls, call)
		} else if message, _ := record.Message(); message.Role == "assistant" && len(calls) == 0 {
			break
		}
	}
	slices.Reverse(calls)
	return calls, nil
}
