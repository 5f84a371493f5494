package api

import (
	"cmp"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-team/internal/team"
	"omx/runtimecore/engine"
	"omx/shared/fault"
	"omx/shared/jsondoc"
)

// keep records a value that callers can read back.
func (c *Call) keep(key string, value any) error {
	data, err := jsondoc.Marshal(value)
	if err != nil {
		return err
	}
	if len(data) > team.MaxText {
		return fault.New(fault.TooLarge, "the input has %d bytes, and the limit is %d", len(data), team.MaxText)
	}
	return c.Tx.Emit(team.RecordWritten{Key: key, Value: data})
}

type config struct {
	SchemaVersion int            `json:"schema_version,omitzero"`
	Name          string         `json:"name"`
	JobID         string         `json:"job_id"`
	Leader        *identity      `json:"leader,omitzero"`
	WorkerCount   int            `json:"worker_count"`
	MaxWorkers    int            `json:"max_workers"`
	Workers       []configWorker `json:"workers"`
	CreatedAt     time.Time      `json:"created_at"`
	TmuxSession   string         `json:"tmux_session"`
	NextTaskID    int            `json:"next_task_id"`
	Policy        team.Limits    `json:"policy"`
}

type identity struct {
	WorkerID string `json:"worker_id"`
}

type configWorker struct {
	Name          string         `json:"name"`
	Index         int            `json:"index"`
	Role          string         `json:"role"`
	Agent         string         `json:"worker_cli"`
	AssignedTasks []string       `json:"assigned_tasks"`
	Identity      jsontext.Value `json:"identity,omitzero"` // as the worker reported it
}

func (c *Call) config() config {
	members, facts := c.Tx.State.Members(), c.Tx.State.Facts()
	described := config{
		Name: c.Launch.Name, JobID: c.Launch.ID, WorkerCount: len(members), MaxWorkers: team.MaxWorkers,
		CreatedAt: c.Launch.StartedAt, TmuxSession: c.Launch.Session(), NextTaskID: facts.TaskCount + 1, Policy: facts.Limits,
	}
	for i, member := range members {
		reported := c.Tx.State.Record("identity/" + member.Name)
		worker := configWorker{
			Name: member.Name, Index: i + 1, Agent: member.Agent, Identity: reported,
			Role: cmp.Or(jsondoc.AsObject(reported).Text("role"), "executor"),
		}
		if member.Task != "" {
			worker.AssignedTasks = []string{member.Task}
		}
		described.Workers = append(described.Workers, worker)
	}
	return described
}

func readConfig(c *Call, _ noInput) (any, error) {
	return struct {
		Config config `json:"config"`
	}{c.config()}, nil
}

func readManifest(c *Call, _ noInput) (any, error) {
	manifest := c.config()
	manifest.SchemaVersion, manifest.Leader = 2, &identity{team.Leader}
	return struct {
		Manifest config `json:"manifest"`
	}{manifest}, nil
}

func getSummary(c *Call, _ noInput) (any, error) {
	type worker struct {
		Name  string `json:"name"`
		Alive bool   `json:"alive"`
	}
	type summary struct {
		TeamName    string      `json:"teamName"`
		Status      team.Status `json:"status"`
		WorkerCount int         `json:"workerCount"`
		Tasks       team.Counts `json:"tasks"`
		Workers     []worker    `json:"workers"`
		Blockers    []string    `json:"blockers"`
	}
	board := c.Tx.State.Board()
	sum := summary{c.Launch.Name, board.Status(), len(board.Workers), board.Counts(), nil, board.Blockers()}
	for _, w := range board.Workers {
		sum.Workers = append(sum.Workers, worker{w.Name, w.Running()})
	}
	return struct {
		Summary summary `json:"summary"`
	}{sum}, nil
}

func readWorkerStatus(c *Call, in workerInput) (any, error) {
	type status struct {
		State     engine.WorkerState `json:"state"`
		TaskID    string             `json:"current_task_id,omitempty"`
		Reason    string             `json:"reason,omitempty"`
		UpdatedAt time.Time          `json:"updated_at,omitzero"`
	}
	member, err := c.Tx.State.Member(in.Worker)
	worker := c.Tx.State.Describe(member)
	return struct {
		named
		Status status `json:"status"`
	}{named(in), status{cmp.Or(worker.State, engine.Starting), worker.Task, worker.Reason, worker.Since}}, err
}

func readHeartbeat(c *Call, in workerInput) (any, error) {
	_, err := c.Tx.State.Member(in.Worker)
	return struct {
		named
		Heartbeat jsontext.Value `json:"heartbeat"`
	}{named(in), c.Tx.State.Record("heartbeat/" + in.Worker)}, err
}

type heartbeat struct {
	PID       int  `json:"pid" required:"true"`
	TurnCount int  `json:"turn_count" required:"true"`
	Alive     bool `json:"alive" required:"true"`
}

type heartbeatInput struct {
	selfInput
	heartbeat
}

func updateHeartbeat(c *Call, in heartbeatInput) (any, error) {
	if _, err := c.Tx.State.Member(in.Worker); err != nil {
		return nil, err
	}
	return named{in.Worker}, c.keep("heartbeat/"+in.Worker, struct {
		heartbeat
		LastTurnAt time.Time `json:"last_turn_at"`
	}{in.heartbeat, c.Tx.Now})
}

type identityInput struct {
	selfInput
	Index            int      `json:"index" required:"true"`
	Role             string   `json:"role" required:"true"`
	AssignedTasks    []string `json:"assigned_tasks,omitzero"`
	PID              int      `json:"pid,omitzero"`
	PaneID           string   `json:"pane_id,omitzero"`
	WorkingDir       string   `json:"working_dir,omitzero"`
	WorktreePath     string   `json:"worktree_path,omitzero"`
	WorktreeBranch   string   `json:"worktree_branch,omitzero"`
	WorktreeDetached *bool    `json:"worktree_detached,omitzero"`
	TeamStateRoot    string   `json:"team_state_root,omitzero"`
}

func writeIdentity(c *Call, in identityInput) (any, error) {
	if _, err := c.Tx.State.Member(in.Worker); err != nil {
		return nil, err
	}
	return named{in.Worker}, c.keep("identity/"+in.Worker, in)
}

func readSnapshot(c *Call, _ noInput) (any, error) {
	return struct {
		Snapshot jsontext.Value `json:"snapshot"`
	}{c.Tx.State.Record("snapshot")}, nil
}

type snapshotInput struct {
	Snapshot jsontext.Value `json:"snapshot" required:"true"`
}

func writeSnapshot(c *Call, in snapshotInput) (any, error) {
	if in.Snapshot.Kind() != '{' {
		return nil, fault.New(fault.InvalidInput, "snapshot must be an object")
	}
	return struct{}{}, c.keep("snapshot", in.Snapshot)
}
