package job

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"omx/mcp-team/internal/terminal"
)

// SupervisorRole is to the supervisor's pane what a worker's name is to its own.
const SupervisorRole = "supervisor"

// Session returns the name of the team's tmux session.
func (l Launch) Session() string { return "omx-" + l.Label() }

// Tag returns the mark of the pane with a role.
func (l Launch) Tag(role string) string { return l.ID + "/" + role }

// Panes returns the panes that carry the job's tag, by role.
func (l Launch) Panes(ctx context.Context, server terminal.Server) (map[string][]terminal.Pane, error) {
	panes, err := server.Tagged(ctx, l.Tag(""))
	byRole := make(map[string][]terminal.Pane)
	for _, pane := range panes {
		role := pane.Tag[len(l.Tag("")):]
		byRole[role] = append(byRole[role], pane)
	}
	return byRole, err
}

func (j *Job) supervisorLock() string { return filepath.Join(j.Path, "supervisor.lock") }

// ErrSupervised says that the job has a supervisor already.
var ErrSupervised = errors.New("the job has a supervisor already")

// Supervise takes the lock that proves a supervisor alive. The system frees it
// when the process dies.
func (j *Job) Supervise(ctx context.Context) (release func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Second) // IsSupervised holds the lock for a moment
	defer cancel()
	lock := flock.New(j.supervisorLock())
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, ErrSupervised
	} else if err != nil {
		return nil, err
	}
	return func() { lock.Close() }, nil
}

// IsSupervised reports whether a supervisor lives. It works from inside a sandbox,
// where process ids mean nothing.
func (j *Job) IsSupervised() bool {
	lock := flock.New(j.supervisorLock(), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}
