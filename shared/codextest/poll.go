package codextest

import (
	"fmt"
	"regexp"
)

// Start runs a command, and returns after a quarter of a second while it runs on.
func (m Mode) Start(command string) Step {
	return m.call("exec_command", fmt.Sprintf(`{"cmd":%s,"login":false,"yield_time_ms":250}`, encode(command)))
}

// StartScript runs a command from a script that itself outlives its call.
func StartScript(command string) Step {
	return Script(fmt.Sprintf("// @exec: {\"yield_time_ms\": 250}\n"+
		`text((await tools.exec_command({cmd: %s, login: false, yield_time_ms: 30000})).output)`, encode(command)))
}

var (
	runningCell    = regexp.MustCompile(`cell ID (\w+)`)
	runningCommand = regexp.MustCompile(`(?:session ID |"session_id":)(\d+)`)
)

// Poll asks to wait one second more for what the request's latest result left running.
// If it left nothing running, it ends the turn.
func (m Mode) Poll(request Request) Step {
	outputs := request.Outputs()
	latest := outputs[len(outputs)-1]
	if id := runningCell.FindStringSubmatch(latest); id != nil {
		return Function("", "wait", fmt.Sprintf(`{"cell_id":%q,"yield_time_ms":1000}`, id[1]))
	}
	if id := runningCommand.FindStringSubmatch(latest); id != nil {
		return m.call("write_stdin", fmt.Sprintf(`{"session_id":%s,"chars":"","yield_time_ms":1000}`, id[1]))
	}
	return Say("done")
}

func (m Mode) call(tool, arguments string) Step {
	if m == Direct {
		return Function("", tool, arguments)
	}
	return Script(fmt.Sprintf("text(await tools.%s(%s))", tool, arguments))
}
