package tools

import (
	"context"
	"slices"
	"strings"

	"omx/mcp-team/internal/agent"
	"omx/mcp-team/internal/control"
	"omx/mcp-team/internal/team"
	"omx/shared/fault"
	"omx/shared/jsondoc"
	"omx/shared/mcpserver"
	"omx/shared/page"
	"omx/shared/project"
)

type taskInput struct {
	Subject      string   `json:"subject" required:"true"`
	Description  string   `json:"description" required:"true"`
	BlockedBy    []string `json:"blocked_by" desc:"ids of tasks to complete first; the first task is \"1\""`
	Check        string   `json:"check" desc:"shell command that must pass"`
	Owner        string   `json:"owner" unlisted:"true"`
	NeedsChanges bool     `json:"requires_code_change" unlisted:"true"`
	// A misspelt "check" or "blocked_by" must not pass for a task without one.
	Unknown map[string]any `json:",embed"`
}

type startInput struct {
	TeamName   string      `json:"teamName" required:"true" desc:"a-z, 0-9, -"`
	AgentTypes []string    `json:"agentTypes" desc:"one per worker, at most 20: codex, claude or gemini (default: a codex per task, up to 3)"`
	Tasks      []taskInput `json:"tasks" required:"true"`
	Cwd        string      `json:"cwd" desc:"default: the session's"`
	Check      string      `json:"check" desc:"must pass after every merge (default: the completed tasks' checks)"`
	Copy       []string    `json:"copy" desc:"ignored files that worktrees need, such as .env"`
	Setup      string      `json:"setup" desc:"shell command that prepares a worktree"`
}

func startTool() mcpserver.Tool {
	return mcpserver.NewTool(mcpserver.Spec{
		Name: "omx_run_team_start", Effect: mcpserver.Destroys, NoProject: true,
		Description: "Start worker agents on tasks, each in its own git worktree of HEAD. Returns a job id.",
	}, func(ctx context.Context, call *mcpserver.Call, in startInput) (started, error) {
		if in.AgentTypes == nil {
			in.AgentTypes = slices.Repeat([]string{agent.Codex}, usualWorkers(in.Tasks))
		}
		return start(ctx, call, in, in.Check)
	})
}

func usualWorkers(tasks []taskInput) int { return max(1, min(len(tasks), 3)) }

// commands is a flag that may be repeated. In --input it may also be one string, as it is over MCP.
type commands []string

// UnmarshalJSON implements json.Unmarshaler.
func (c *commands) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = commands{""}
		return jsondoc.Unmarshal(data, &(*c)[0])
	}
	return jsondoc.Unmarshal(data, (*[]string)(c))
}

// startFlags is startInput with shorthands for people.
type startFlags struct {
	TeamName   string      `json:"teamName" required:"true" desc:"a-z, 0-9 and hyphens"`
	Task       []string    `json:"task" short:"t" desc:"a task in words; repeat it for each"`
	Workers    *int        `json:"workers" short:"n" desc:"how many workers of the one agent type (default: one for each --agent, or else for each task, at most 3)"`
	AgentTypes []string    `json:"agentTypes" short:"agent" desc:"codex (the default), claude, gemini or one of your own; repeat it for each worker"`
	Tasks      []taskInput `json:"tasks" desc:"tasks as JSON, with subject, description, blocked_by and check"`
	Cwd        string      `json:"cwd" desc:"the folder to work on (default: the current one)"`
	Check      commands    `json:"check" desc:"a command that must pass after every merge; may be repeated (default: the checks of the completed tasks)"`
	Copy       []string    `json:"copy" desc:"an ignored file or folder that worktrees need, such as .env; may be repeated"`
	Setup      string      `json:"setup" desc:"a command that prepares a new worktree, such as 'npm ci'"`
}

func startCommand() mcpserver.Tool {
	spec := mcpserver.Spec{Command: "start", Effect: mcpserver.Destroys, Description: "Start worker agents on tasks."}
	return mcpserver.NewTool(spec, func(ctx context.Context, call *mcpserver.Call, flags startFlags) (started, error) {
		in := startInput{TeamName: flags.TeamName, AgentTypes: flags.AgentTypes, Tasks: flags.Tasks, Cwd: flags.Cwd, Copy: flags.Copy, Setup: flags.Setup}
		for _, text := range flags.Task {
			in.Tasks = append(in.Tasks, taskInput{Subject: page.Line(text, 72), Description: text})
		}
		workers := max(1, len(in.AgentTypes))
		if len(in.AgentTypes) == 0 {
			in.AgentTypes, workers = []string{agent.Codex}, usualWorkers(in.Tasks)
		}
		if flags.Workers != nil {
			workers = *flags.Workers
		}
		switch {
		case workers < 1 || workers > team.MaxWorkers:
			return started{}, fault.New(fault.InvalidInput, "a team has 1 to %d workers, not %d", team.MaxWorkers, workers)
		case len(in.AgentTypes) == 1:
			in.AgentTypes = slices.Repeat(in.AgentTypes, workers)
		case len(in.AgentTypes) != workers:
			return started{}, fault.New(fault.InvalidInput, "--workers goes with one agent type; with several, each is one worker")
		}
		return start(ctx, call, in, flags.Check...)
	})
}

func start(ctx context.Context, call *mcpserver.Call, in startInput, checks ...string) (started, error) {
	caller, err := callerOf(call)
	if err != nil {
		return started{}, err
	}
	order := control.Order{Name: in.TeamName, Copy: in.Copy, Setup: in.Setup}
	order.Checks = slices.DeleteFunc(checks, func(check string) bool { return strings.TrimSpace(check) == "" })
	order.Dir, err = project.WorkDir(caller.WorkDir, in.Cwd)
	if err != nil {
		return started{}, err
	}
	for _, agentType := range in.AgentTypes {
		order.Agents = append(order.Agents, agent.TypeOf(agentType))
	}
	for i, task := range in.Tasks {
		for name := range task.Unknown {
			return started{}, fault.New(fault.InvalidInput,
				"task %d: there is no field %.80q, only subject, description, blocked_by, check, owner and requires_code_change", i+1, name)
		}
		order.Tasks = append(order.Tasks, team.Plan{
			Subject: task.Subject, Description: task.Description, BlockedBy: task.BlockedBy,
			Check: task.Check, Assignee: task.Owner, NeedsChanges: task.NeedsChanges,
		})
	}
	answer, err := control.Start(ctx, caller, order)
	return started(answer), err
}
