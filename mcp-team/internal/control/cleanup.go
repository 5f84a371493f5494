package control

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/repo"
	"omx/mcp-team/internal/team"
	"omx/mcp-team/internal/terminal"
	"omx/mcp-team/internal/watch"
	"omx/shared/page"
)

const (
	// DefaultGrace is how long workers have to stop by themselves.
	DefaultGrace = 10 * time.Second
	// gitTime is how long the supervisor has to end, since it lets git finish a worktree.
	gitTime = time.Minute
)

// Cleaned is the answer to Cleanup.
type Cleaned struct {
	Message     string      `json:"message"`
	JobID       string      `json:"job_id"`
	TeamName    string      `json:"team_name"`
	Status      string      `json:"status"` // "cleaned", or "noop" if there was nothing to do
	Kill        Kill        `json:"kill"`
	Removed     int         `json:"removed"` // worktrees and branches
	Kept        []repo.Kept `json:"kept,omitempty"`
	GraceMS     int64       `json:"grace_ms"`
	CleanedUpAt time.Time   `json:"cleaned_up_at"`
}

// Kill counts the panes that a clean-up closed.
type Kill struct {
	Attempted int `json:"attempted"`
	Succeeded int `json:"succeeded"`
	Failed    int `json:"failed"`
}

// Cleanup asks the workers to stop, closes the job's panes, and removes what holds
// no unmerged work. It may run any number of times.
func Cleanup(ctx context.Context, caller Caller, j *job.Job, grace time.Duration) (Cleaned, error) {
	cleaned := Cleaned{JobID: j.ID, TeamName: j.Name, Status: "noop", GraceMS: grace.Milliseconds()}
	if err := caller.mayDirect(j, "omx_run_team_cleanup"); err != nil {
		return cleaned, err
	}
	err := j.Alone(ctx, func() error {
		if err := askToStop(ctx, j, grace); err != nil {
			return err
		}
		if err := cleaned.closePanes(ctx, j); err != nil {
			return err
		}
		if err := j.Update(ctx, team.Close); err != nil {
			return err
		}
		return cleaned.prune(j)
	})
	if cleaned.Kill.Attempted+cleaned.Removed > 0 {
		cleaned.Status = "cleaned"
	}
	cleaned.Message = fmt.Sprintf("Closed %s, and removed %d worktrees and branches.", page.Count(cleaned.Kill.Succeeded, "pane"), cleaned.Removed)
	if len(cleaned.Kept) > 0 {
		cleaned.Message += fmt.Sprintf(" Kept work that is not merged, in %s.", page.Count(len(cleaned.Kept), "place"))
	}
	return cleaned, err
}

// askToStop returns when every worker has agreed or is gone, or the grace is over.
func askToStop(ctx context.Context, j *job.Job, grace time.Duration) error {
	changes := watch.New(j.Store.Path())
	defer changes.Close()
	if err := j.Update(ctx, team.BeginClose); err != nil {
		return err
	}
	stillAtWork := func(w team.Worker) bool { return w.Running() && (w.StopAckAt.IsZero() || w.Task != "") }
	for deadline := time.Now().Add(grace); time.Now().Before(deadline); {
		board, err := j.Board()
		if err != nil || !slices.ContainsFunc(board.Workers, stillAtWork) {
			return err
		}
		if _, err := reviveAlone(ctx, j); err != nil {
			return nil //nolint:nilerr // without a supervisor no worker can hear us
		}
		if err := changes.Wait(ctx, min(time.Second, time.Until(deadline))); err != nil {
			return err
		}
	}
	return nil
}

// closePanes closes the supervisor's pane first, and only then looks for the
// workers', since it might still have been opening one.
func (c *Cleaned) closePanes(ctx context.Context, j *job.Job) error {
	facts, err := j.Facts()
	if err != nil {
		return err
	}
	server := terminal.At(facts.Supervisor.Socket)
	for _, tag := range []string{j.Tag(job.SupervisorRole), j.Tag("")} {
		panes, err := server.Tagged(ctx, tag)
		if err != nil {
			return err
		}
		var closing []*os.Process
		for _, pane := range panes {
			c.Kill.Attempted++
			if err := server.Close(ctx, pane); err != nil {
				c.Kill.Failed++
				return fmt.Errorf("closing the pane of %s: %w", pane.Tag, err)
			}
			c.Kill.Succeeded++
			if !pane.Dead && pane.PID > 1 {
				closing = append(closing, &os.Process{Pid: pane.PID})
			}
		}
		for deadline := time.Now().Add(gitTime); closing != nil && j.IsSupervised() && time.Now().Before(deadline); {
			time.Sleep(10 * time.Millisecond)
		}
		endGroups(closing)
	}
	endSandboxes(j)
	return nil
}
