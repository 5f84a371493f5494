package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/urfave/cli/v2"

	"omx/mcp-team/internal/api"
	"omx/mcp-team/internal/control"
	"omx/shared/eventlog"
	"omx/shared/fault"
	"omx/shared/jsondoc"
	"omx/shared/mcpserver"
	"omx/shared/page"
)

type apiInput struct {
	jobInput
	Operation string          `json:"operation" required:"true"`
	Input     *jsondoc.Object `json:"input"`
	Offset    int             `json:"offset" unlisted:"true"`
}

// apiTool is the command api for a leader whose shell cannot write the team's folder.
func apiTool() mcpserver.Tool {
	return mcpserver.NewTool(mcpserver.Spec{
		Name: "omx_run_team_api", Effect: mcpserver.Destroys, Unordered: true, NoProject: true,
		Description: "Other team operations, such as create-task {subject, description}, add-worker, or read-task, retry-task, cancel-task {task_id}.",
	}, func(ctx context.Context, call *mcpserver.Call, in apiInput) (any, error) {
		caller, err := callerOf(call)
		if err != nil {
			return nil, err
		}
		input := cmp.Or(in.Input, new(jsondoc.Object))
		input.SetText("team_name", in.JobID)
		if asked, err := strconv.ParseInt(string(input.Get("timeout_ms")), 10, 64); err == nil && asked > longestCall.Milliseconds() {
			input.Set("timeout_ms", strconv.AppendInt(nil, longestCall.Milliseconds(), 10))
		}
		data, err := control.Operate(ctx, caller, in.Operation, input)
		switch {
		case err != nil:
			return nil, err
		case len(data) > page.DocumentBudget:
			return page.Document(string(data), in.Offset), nil
		}
		return data, nil
	})
}

type envelope struct {
	SchemaVersion string         `json:"schema_version"`
	Timestamp     string         `json:"timestamp"`
	Command       string         `json:"command"`
	OK            bool           `json:"ok"`
	Operation     string         `json:"operation"`
	Data          jsontext.Value `json:"data,omitzero"`
	Error         *failure       `json:"error,omitzero"`
}

type failure struct {
	Code    fault.Code `json:"code"`
	Message string     `json:"message"`
}

func apiCommand() *cli.Command {
	return &cli.Command{
		Name: "api", Usage: "Run one operation on a team, as its leader or as the worker that calls.", ArgsUsage: "OPERATION",
		Description: "The operations, with their inputs beside team_name. Optional ones are in brackets.\n" +
			"A worker may leave out team_name and its own name.\n\n" + api.Usage(),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "input", Value: "{}", Usage: "the operation's inputs as a `JSON` object"},
			&cli.BoolFlag{Name: "json", Usage: "print JSON, as is done anyway", DisableDefaultText: true},
		},
		OnUsageError: func(c *cli.Context, err error, _ bool) error {
			return printEnvelope(c, "", nil, fault.New(fault.InvalidInput, "%w", err))
		},
		Action: func(c *cli.Context) error {
			input, err := jsondoc.Parse([]byte(c.String("input")))
			if err != nil {
				return printEnvelope(c, "", nil, fault.New(fault.InvalidInput, "reading --input: %w", err))
			}
			if c.NArg() != 1 {
				return printEnvelope(c, "", nil, fault.New(fault.InvalidInput, "give one operation; --help lists them"))
			}
			var data jsontext.Value
			caller, err := shellCaller()
			if err == nil {
				data, err = control.Operate(c.Context, caller, c.Args().First(), input)
			}
			return printEnvelope(c, c.Args().First(), data, err)
		},
	}
}

func printEnvelope(c *cli.Context, operation string, data jsontext.Value, cause error) error {
	answer := envelope{"1.0", eventlog.FormatTime(time.Now()), "omx team api " + operation, cause == nil, operation, data, nil}
	if !slices.Contains(api.Names(), operation) {
		answer.Command, answer.Operation = "omx team api", "unknown"
	}
	if cause != nil {
		answer.Data, answer.Error = nil, &failure{fault.CodeOf(cause), cause.Error()}
	}
	line, err := jsondoc.Marshal(answer)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(c.App.Writer, "%s\n", line); err != nil || cause == nil {
		return err
	}
	return cli.Exit("", 1)
}
