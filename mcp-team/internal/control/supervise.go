package control

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/team"
	"omx/mcp-team/internal/terminal"
	"omx/shared/fault"
	"omx/shared/tmux"
)

// SuperviseCommand is the hidden command that runs a supervisor.
const SuperviseCommand = "supervise"

// supervisorStartup is how long a supervisor may take to come up.
const supervisorStartup = 10 * time.Second

// The states of a supervisor.
const (
	supervisorStarting  = "starting"
	supervisorAlive     = "alive"
	supervisorDead      = "dead"
	supervisorRestarted = "restarted" // it was dead, and this call started another
	supervisorEnded     = "ended"
)

func launchSupervisor(ctx context.Context, j *job.Job, open func(context.Context, terminal.Window) (int, error)) (pid int, err error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	return open(ctx, terminal.Window{
		Session: j.Session(), Name: job.SupervisorRole, Tag: j.Tag(job.SupervisorRole), Dir: j.Path,
		Env: slices.DeleteFunc(os.Environ(), belongsToCaller), Command: []string{self, SuperviseCommand, j.Path},
	})
}

// belongsToCaller reports whether a variable describes the leader's own terminal or session.
func belongsToCaller(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains([]string{
		"TMUX", "TMUX_PANE", "TERM", "PWD", "OLDPWD", "SHLVL", "_", "CLAUDECODE", "OMX_INVOKED_AS", "CODEX_CI",
		"CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_TOOL_CALL_ID", "CODEX_PERMISSION_PROFILE",
		"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE",
	}, name)
}

func supervisorState(j *job.Job, facts team.Facts) string {
	switch {
	case !facts.ClosedAt.IsZero():
		return supervisorEnded
	case j.IsSupervised():
		return supervisorAlive
	case facts.Supervisor.PID == 0 && time.Since(j.StartedAt) < supervisorStartup:
		return supervisorStarting
	}
	return supervisorDead
}

// revive starts a supervisor if the job's is dead, and reports whether it did.
func revive(ctx context.Context, j *job.Job) (revived bool, err error) {
	if j.IsSupervised() {
		return false, nil
	}
	err = j.Alone(ctx, func() (err error) {
		revived, err = reviveAlone(ctx, j)
		return err
	})
	return revived, err
}

func reviveAlone(ctx context.Context, j *job.Job) (bool, error) {
	facts, err := j.Facts()
	if err != nil || supervisorState(j, facts) != supervisorDead {
		return false, err
	}
	server := terminal.At(facts.Supervisor.Socket)
	if _, err := server.Run(ctx, "list-sessions"); errors.Is(err, tmux.ErrNoServer) {
		server = terminal.Server{} // the socket's folder may be gone too
	}
	panes, err := j.Panes(ctx, server)
	if err == nil {
		_, err = launchSupervisor(ctx, j, server.Open)
	}
	if err != nil {
		return false, err
	}
	for _, pane := range panes[job.SupervisorRole] {
		_ = server.Close(ctx, pane) // a pane that stays does no harm, and cleanup closes it
	}
	for deadline := time.Now().Add(supervisorStartup); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if now, err := j.Facts(); err != nil || now.Supervisor != facts.Supervisor {
			return err == nil, err
		}
	}
	return false, fault.New(fault.Failed, "the new supervisor did not come up; its pane in the tmux session %s may say why", j.Session())
}

// Attach returns the tmux arguments that show the team's session, at a worker's
// window: the one named, or else the first that needs a person.
func Attach(ctx context.Context, caller Caller, j *job.Job, worker string) ([]string, error) {
	if err := caller.mayLead("omx_run_team_status"); err != nil {
		return nil, err
	}
	if _, err := revive(ctx, j); err != nil {
		return nil, err
	}
	board, err := j.Board()
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(board.Workers, team.Worker.NeedsPerson); i >= 0 && worker == "" {
		worker = board.Workers[i].Name
	}
	socket := board.Supervisor.Socket
	panes, err := j.Panes(ctx, terminal.At(socket))
	if err != nil {
		return nil, err
	}
	target := "=" + j.Session()
	switch own := panes[worker]; {
	case len(panes) == 0:
		return nil, fault.New(fault.NotFound, "the team %s has been cleaned up", j.Name)
	case len(own) > 0:
		target = own[0].ID
	case worker != "":
		return nil, fault.New(team.CodeNoWorker, "the team has no pane for %.80q; workers are called worker-1, worker-2 and so on", worker)
	}
	verb := "attach-session"
	if inside, _, _ := strings.Cut(os.Getenv("TMUX"), ","); inside != "" && inside == socket {
		verb = "switch-client"
	}
	if socket == "" {
		return []string{verb, "-t", target}, nil
	}
	return []string{"-S", socket, verb, "-t", target}, nil
}
