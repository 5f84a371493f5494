package control

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/team"
	"omx/mcp-team/internal/terminal"
	"omx/mcp-team/internal/watch"
	"omx/mcp-team/internal/workspace"
	"omx/shared/page"
	"omx/shared/proc"
	"omx/shared/safefile"
)

// Order is what a team is asked for.
type Order struct {
	Name   string
	Agents []string // a type for each worker
	Tasks  []team.Plan
	Dir    string   // a real path
	Checks []string // the team's
	Copy   []string // paths in the checkout, from Dir
	Setup  string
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
	go func() { uncommitted <- checkoutWarnings(launch) }()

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
	defer j.Close()
	message := fmt.Sprintf("Started %s on %s. Wait for the job, then integrate it, then clean it up. A person can watch with: %s attach %s",
		page.Count(len(order.Agents), "worker"), page.Count(len(order.Tasks), "task"), proc.Invocation(), j.ID)
	return Started{j.ID, pid, message, slices.Concat(exposure, <-uncommitted, awaitTrial(ctx, j))}, nil
}

// trialTime is how long a start waits for the supervisor to try the checks.
const trialTime = 15 * time.Second

// awaitTrial returns the warnings about checks that cannot pass in a worktree.
func awaitTrial(ctx context.Context, j *job.Job) []string {
	board, err := j.Board()
	if err != nil || j.Repo == nil || len(j.Checks)+len(board.Checks("")) == 0 {
		return nil
	}
	changes := watch.New(j.Store.Path())
	defer changes.Close()
	for deadline := time.Now().Add(trialTime); time.Now().Before(deadline); {
		if facts, err := j.Facts(); err != nil || facts.Tried {
			return facts.Warnings
		}
		if changes.Wait(ctx, time.Until(deadline)) != nil {
			break
		}
	}
	return []string{"the checks are still being tried in a worktree; status will say if one cannot pass there"}
}

func checkoutWarnings(launch job.Launch) []string {
	if launch.Repo == nil {
		return []string{"this is no git repository, so all workers edit the same folder, and there is nothing to integrate"}
	}
	status, err := launch.Repo.Status()
	paths := slices.DeleteFunc(slices.Concat(status.Changed, status.New), func(path string) bool {
		supplied := workspace.IsInstalled(launch.Repo.Top, path) || slices.Contains(launch.Copy, strings.TrimSuffix(path, "/"))
		return supplied || workspace.IsOurData(path)
	})
	if err != nil {
		return []string{"could not look for uncommitted changes: " + err.Error()}
	}
	if len(paths) == 0 {
		return nil
	}
	return []string{"the workers start from HEAD, and will not see the uncommitted changes in " + page.Line(strings.Join(paths, ", "), 200)}
}
