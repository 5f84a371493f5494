package control

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"omx/mcp-team/internal/agent"
	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/repo"
	"omx/mcp-team/internal/team"
	"omx/mcp-team/internal/terminal"
	"omx/runtimecore/store"
	"omx/shared/codex"
	"omx/shared/fault"
	"omx/shared/page"
	"omx/shared/proc"
	"omx/shared/project"
	"omx/shared/safefile"
)

// Order is what a team is asked for.
type Order struct {
	Name   string
	Agents []string // a type for each worker
	Tasks  []team.Plan
	Dir    string // a real path
}

// Started is the answer to Start.
type Started struct {
	JobID    string   `json:"jobId"`
	PID      int      `json:"pid"`
	Message  string   `json:"message"`
	Warnings []string `json:"warnings,omitempty"`
}

// Start checks an order, makes its job, and starts the supervisor, which does the rest.
func Start(ctx context.Context, caller Caller, order Order) (Started, error) {
	root, err := job.Root()
	if err := cmp.Or(caller.mayLead("omx_run_team_start"), job.CheckName(order.Name), err); err != nil {
		return Started{}, err
	}
	launch, created, err := plan(ctx, caller, order, root)
	if err != nil {
		return Started{}, err
	}
	exposure, err := checkExposure(caller, root)
	if err != nil {
		return Started{}, err
	}
	uncommitted := make(chan []string, 1)
	go func() { uncommitted <- checkoutWarnings(launch.Repo) }()

	j, err := job.Create(ctx, root, launch, func(tx *team.Tx) error { return team.Create(tx, created, order.Tasks) })
	if safefile.IsUnwritable(err) {
		err = fmt.Errorf("%w; a team's records live in the user's state folder, which XDG_STATE_HOME can move", err)
	}
	if err != nil {
		return Started{}, err
	}
	pid, err := launchSupervisor(ctx, j, terminal.Server{}.OpenSession)
	if err != nil {
		j.Discard()
		return Started{}, err
	}
	j.Close()
	message := fmt.Sprintf("Started %s on %s. Wait for the job, then integrate it, then clean it up. A person can watch with: %s attach %s",
		page.Count(len(order.Agents), "worker"), page.Count(len(order.Tasks), "task"), proc.Invocation(), j.ID)
	return Started{j.ID, pid, message, append(exposure, <-uncommitted...)}, nil
}

// plan does every check that needs nothing to be written.
func plan(ctx context.Context, caller Caller, order Order, root string) (launch job.Launch, created team.TeamCreated, err error) {
	config, err := agent.LoadConfig()
	if err != nil {
		return launch, created, err
	}
	created = team.TeamCreated{
		Agents: order.Agents,
		Limits: team.Limits{Attempts: config.MaxAttempts, Restarts: config.MaxRestarts, ClaimSeconds: config.ClaimSeconds},
	}
	if err := team.Create(store.Scratch(team.Machine(), time.Now()), created, order.Tasks); err != nil {
		return launch, created, err
	}
	launch = job.Launch{Name: order.Name, Dir: order.Dir, CheckSeconds: config.CheckSeconds, Programs: make(map[string]agent.Program)}
	if launch.Sandbox, err = agent.SandboxFor(caller.Caller, order.Dir, root); err != nil {
		return launch, created, err
	}
	for _, agentType := range order.Agents {
		if launch.Programs[agentType], err = config.Find(agentType, caller.Caller); err != nil {
			return launch, created, err
		}
	}
	if _, err := exec.LookPath("tmux"); err != nil {
		return launch, created, fault.New(fault.NotFound, "a team runs in tmux, which is not on PATH; install tmux 3.2 or later")
	}
	allowed := make(map[string]bool)
	for _, task := range order.Tasks {
		if !allowed[task.Check] {
			if err := caller.mayRun(ctx, order.Dir, task.Check); err != nil {
				return launch, created, err
			}
		}
		allowed[task.Check] = true
	}
	if err := checkFolder(caller, order.Dir, root); err != nil {
		return launch, created, err
	}
	if launch.Repo, err = repo.Find(order.Dir); launch.Repo != nil {
		created.Base = launch.Repo.Base
	}
	return launch, created, err
}

// checkFolder keeps git and Codex, which run unconfined, from a folder whose .git
// or .codex a sandboxed caller could have written, and workers from the teams' root.
func checkFolder(caller Caller, dir, root string) error {
	session, err := project.RealPath(cmp.Or(caller.Dir, "."))
	own, _ := project.GitTop(session)
	top, inGit := project.GitTop(dir)
	if !inGit {
		own, top = session, dir
	}
	switch {
	case caller.Sandboxed && (err != nil || own != top):
		return fault.New(fault.NotAllowed, "a sandboxed session starts teams only in its own repository or folder, and %s is another; start Codex there", top)
	case !inGit && project.Contains(dir, root):
		return fault.New(fault.NotAllowed, "workers in %s could rewrite the teams' records in %s; start the team in a project's folder", dir, root)
	}
	return project.Confine(top)
}

// checkExposure refuses a caller that could rewrite the job, and so leave its
// sandbox. One that can rewrite Codex's own configuration gains nothing by that.
func checkExposure(caller Caller, root string) (warnings []string, err error) {
	own, err := caller.Sandbox()
	if err != nil || !caller.Sandboxed || !own.CanWrite(root) {
		return nil, err
	}
	problem := "this session's sandbox can write the teams' folder " + root + "; set XDG_STATE_HOME to a folder outside it"
	if home, err := codex.Home(); err == nil && own.CanWrite(filepath.Dir(home)) && !project.Contains(caller.Dir, home) {
		return []string{problem}, nil
	}
	return nil, fault.New(fault.NotAllowed, "%s", problem)
}

func checkoutWarnings(found *repo.Repo) []string {
	if found == nil {
		return []string{"this is no git repository, so all workers edit the same folder, and there is nothing to integrate"}
	}
	paths, err := found.Uncommitted()
	if err != nil {
		return []string{"could not look for uncommitted changes: " + err.Error()}
	}
	if len(paths) == 0 {
		return nil
	}
	return []string{"the workers start from HEAD, and will not see the uncommitted changes in " + page.Line(strings.Join(paths, ", "), 200)}
}
