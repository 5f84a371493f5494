package tools

import (
	"context"
	"fmt"
	"strings"

	"omx/shared/fault"
	"omx/shared/jsondoc"
	"omx/shared/mcpserver"
	"omx/shared/proc"
)

// teamOperations were once MCP tools of this server, named team_send_message and so on.
const teamOperations = `send-message broadcast mailbox-list mailbox-mark-delivered mailbox-mark-notified
	create-task read-task list-tasks update-task claim-task transition-task-status release-task-claim
	read-config read-manifest get-summary read-worker-status read-worker-heartbeat update-worker-heartbeat
	write-worker-inbox write-worker-identity append-event cleanup write-shutdown-request read-shutdown-ack
	read-monitor-snapshot write-monitor-snapshot read-task-approval write-task-approval`

const teamBinary = "omx-mcp-team"

type retiredError struct {
	error
	command string
}

func (e retiredError) Unwrap() error { return e.error }
func (e retiredError) Hint() string  { return e.command }

func retiredTeamTools() []mcpserver.Tool {
	var tools []mcpserver.Tool
	for operation := range strings.FieldsSeq(teamOperations) {
		spec := mcpserver.Spec{Name: "team_" + strings.ReplaceAll(operation, "-", "_"), Hidden: true, OpenInput: true}
		tools = append(tools, mcpserver.NewTool(spec, func(_ context.Context, call *mcpserver.Call, _ struct{}) (any, error) {
			input, err := jsondoc.Marshal(call.Arguments)
			if err != nil {
				return nil, err
			}
			team, caveat := teamCommand()
			return nil, retiredError{
				fault.New("deprecated_cli_only", "%s is no longer an MCP tool; run the command in the hint", spec.Name),
				fmt.Sprintf("%s api %s --input %s --json%s", team, operation, proc.Quote(string(input)), caveat),
			}
		}))
	}
	return tools
}

// teamCommand returns the words that start the team product on this machine, and
// a shell comment if it is missing.
func teamCommand() (words, caveat string) {
	team, err := proc.Sibling(teamBinary)
	if err != nil {
		return "omx team", "  # " + teamBinary + " is not installed; install it first"
	}
	if omx, err := proc.Beside("omx"); err == nil {
		return proc.Spell(omx) + " team", ""
	}
	return proc.Spell(team), ""
}
