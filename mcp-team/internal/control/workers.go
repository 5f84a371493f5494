package control

import (
	"cmp"
	"context"
	"sync"
	"time"

	"omx/mcp-team/internal/activity"
	"omx/mcp-team/internal/agent"
	"omx/mcp-team/internal/delivery"
	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/repo"
	"omx/mcp-team/internal/team"
	"omx/mcp-team/internal/terminal"
	"omx/runtimecore/engine"
	"omx/shared/page"
)

// Worker is a row of a Status.
type Worker struct {
	Name       string             `json:"name"`
	State      engine.WorkerState `json:"state"`
	Task       string             `json:"task,omitempty"`
	Unread     int                `json:"unread,omitzero"`
	AgeSeconds *int               `json:"ageSeconds,omitzero"` // since it took its task
	LastAction string             `json:"lastAction,omitempty"`
	Tokens     int64              `json:"tokens,omitzero"`   // of all its Codex sessions
	Diffstat   *repo.Diffstat     `json:"diffstat,omitzero"` // of its task so far
	Agent      string             `json:"-"`
}

// actionBytes is the length of a LastAction.
const actionBytes = 100

// describeWorkers leaves out what cannot be read, as tmux cannot from a sandbox.
func describeWorkers(ctx context.Context, j *job.Job, board team.Board) []Worker {
	server := terminal.At(board.Supervisor.Socket)
	panes := sync.OnceValue(func() map[string][]terminal.Pane {
		found, _ := j.Panes(ctx, server)
		return found
	})
	rows := make([]Worker, len(board.Workers))
	var all sync.WaitGroup
	for i, w := range board.Workers {
		row := &rows[i]
		*row = Worker{Name: w.Name, State: cmp.Or(w.State, engine.Starting), Task: w.Task, Unread: w.Unread, Agent: w.Agent}
		all.Go(func() {
			task, holds := board.Held(w)
			if last := len(w.Rollouts) - 1; last >= 0 && holds {
				report := activity.Read(w.Rollouts[last])
				row.Tokens, row.LastAction = report.Tokens+activity.Tokens(w.Rollouts[:last]...), report.LastAction
			} else {
				row.Tokens = activity.Tokens(w.Rollouts...)
			}
			if !holds {
				return
			}
			row.AgeSeconds = new(int(time.Since(task.Claim.Since).Seconds()))
			if len(w.Rollouts) == 0 {
				if screens, _ := server.Screens(ctx, panes()[w.Name]...); len(screens) > 0 {
					row.LastAction = activity.Line(delivery.Read(screens[0], agent.DrawsInput(w.Agent)).LastLine)
				}
			}
			row.LastAction = page.Line(row.LastAction, actionBytes)
			if task.Claim.Prepared {
				if stat, err := j.Workspace(w.Name).Diffstat(board.Head); err == nil {
					row.Diffstat = &stat
				}
			}
		})
	}
	all.Wait()
	return rows
}

// Added names new workers.
type Added struct {
	Workers []string `json:"workers"`
}

// AddWorkers adds workers of an agent type, by default that of the team's first.
func AddWorkers(ctx context.Context, caller Caller, j *job.Job, agentType string, count int) (added Added, err error) {
	if err := caller.mayDirect(j, "omx_run_team_api"); err != nil {
		return added, err
	}
	if err := keepOpen(ctx, j); err != nil {
		return added, err
	}
	config, err := agent.LoadConfig()
	if err != nil {
		return added, err
	}
	err = j.Update(ctx, func(tx *team.Tx) error {
		added = Added{}
		program, err := config.Find(cmp.Or(agent.TypeOf(agentType), tx.State.Members()[0].Agent), caller.Caller)
		for err == nil && len(added.Workers) < count {
			var name string
			name, err = team.AddWorker(tx, program.Type, program.Command)
			added.Workers = append(added.Workers, name)
		}
		return err
	})
	return added, err
}
