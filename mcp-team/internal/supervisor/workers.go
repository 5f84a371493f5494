package supervisor

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"omx/mcp-team/internal/agent"
	"omx/mcp-team/internal/delivery"
	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/team"
	"omx/mcp-team/internal/terminal"
	"omx/runtimecore/engine"
	"omx/shared/page"
	"omx/shared/project"
	"omx/shared/redact"
	"omx/shared/workers"
)

// tend brings the log in line with the panes, and starts the workers that are
// needed. board and panes date from knownAt.
func (s *supervisor) tend(ctx context.Context, board team.Board, panes map[string][]terminal.Pane, knownAt time.Time) error {
	if len(panes[job.SupervisorRole]) == 0 {
		// The workers may well live, and must not be started a second time.
		return errors.New("tmux does not list this pane; if its socket was deleted, SIGUSR1 makes the server create it again")
	}
	if err := s.readScreens(ctx, panes); err != nil {
		return err
	}
	steps := s.findSessions(board)
	for _, worker := range board.Workers {
		st, own := s.seat(worker.Name), panes[worker.Name]
		_, alive := livePane(own)
		wanted := (worker.Starts == 0 || worker.HasWork) && !worker.Retired && !board.Closing
		switch {
		case alive:
			steps = append(steps, st.observe(worker, board)...)
		case worker.Running() && len(own) == 0 && !s.hasLooked: // its pane went with the last supervisor's
			steps = append(steps, func(tx *team.Tx) error { return team.Interrupt(tx, worker.Name) })
		case (worker.Running() || wanted) && st.begin(&st.starting, knownAt):
			s.children.Go(func() { s.replace(ctx, worker, own) })
		}
	}
	s.hasLooked = true
	if board.Status() == team.Running && !slices.ContainsFunc(board.Workers, mayStillWork) {
		steps = append(steps, func(tx *team.Tx) error { return team.FailIfDeserted(tx, "all were stopped") })
	}
	steps = append(steps, s.offers(board)...)
	if len(steps) == 0 {
		return nil
	}
	return s.update(ctx, func(tx *team.Tx) error {
		for _, step := range steps {
			if err := step(tx); err != nil {
				return err
			}
		}
		return nil
	})
}

func mayStillWork(worker team.Worker) bool { return !worker.Retired || worker.Task != "" }

func livePane(panes []terminal.Pane) (terminal.Pane, bool) {
	if i := slices.IndexFunc(panes, func(p terminal.Pane) bool { return !p.Dead }); i >= 0 {
		return panes[i], true
	}
	return terminal.Pane{}, false
}

// readScreens reads the panes that have had output since they were last read.
func (s *supervisor) readScreens(ctx context.Context, panes map[string][]terminal.Pane) error {
	var seats []*seat
	var changed []terminal.Pane
	now := time.Now()
	for name, own := range panes {
		st, pane := s.seat(name), own[len(own)-1]
		if st != nil && pane.Output.Unix() >= st.viewedAt.Unix() {
			st.outputAt = pane.Output
			seats, changed = append(seats, st), append(changed, pane)
		}
	}
	screens, err := s.server.Screens(ctx, changed...)
	for i, screen := range screens {
		seats[i].view, seats[i].viewedAt, seats[i].busyAt = delivery.Read(screen, seats[i].drawsInput), now, now
	}
	return err
}

// replace records the end of a worker that was running, or starts one that is not.
func (s *supervisor) replace(ctx context.Context, worker team.Worker, dead []terminal.Pane) {
	st := s.seat(worker.Name)
	defer st.end(&st.starting)
	var reason string
	if worker.Running() {
		reason = s.causeOfEnd(ctx, dead)
	} else if err := s.start(ctx, st, worker, dead); err != nil && ctx.Err() == nil {
		reason = "it could not start: " + err.Error()
	} else {
		return
	}
	s.log.Printf("%s: %s", worker.Name, reason)
	s.note(s.update(ctx, func(tx *team.Tx) error { return team.Lose(tx, worker.Name, reason) }))
}

// causeOfEnd says how a worker ended, with the last lines that it printed.
func (s *supervisor) causeOfEnd(ctx context.Context, dead []terminal.Pane) string {
	if len(dead) == 0 {
		return "its pane was closed"
	}
	cause := strings.TrimSuffix("its program ended with "+dead[0].Exit, " with ")
	pane, _ := s.server.Capture(ctx, dead[0].ID, 5) // without its lines, the cause is only shorter
	lines := slices.DeleteFunc(pane.Lines, func(line string) bool { return line == "" || strings.HasPrefix(line, "Pane is dead") })
	lastWords, _ := redact.Text(strings.Join(lines[max(0, len(lines)-4):], "\n"))
	return strings.TrimSuffix(cause+": "+page.Line(lastWords, 300), ": ")
}

// start logs the start before it opens the pane. After a crash in between, the
// worker counts as lost; it is never there twice.
func (s *supervisor) start(ctx context.Context, st *seat, worker team.Worker, dead []terminal.Pane) error {
	defer s.lockFolder(worker.Name)()
	for _, pane := range dead {
		if err := s.server.Close(ctx, pane); err != nil {
			return err
		}
	}
	if err := s.makeFolder(ctx, worker.Name); err != nil {
		return err
	}
	program := s.job.Program(worker.Member)
	place, err := s.place(worker.Name, program)
	if err == nil {
		err = s.job.Sandbox.Verify(ctx, program, place)
	}
	if err != nil {
		return err
	}
	if s.job.Repo != nil {
		s.job.Workspace(worker.Name).Unlock()
	}
	st.box.Clear()
	closing := false
	err = s.update(ctx, func(tx *team.Tx) error {
		closing = tx.State.Facts().Closing
		if closing {
			return nil
		}
		return team.Do(tx, engine.SetWorkerState{Worker: worker.Name, State: engine.Starting})
	})
	if err != nil || closing {
		return err
	}
	s.recordLaunch(worker.Name, "")
	_, err = s.server.Open(ctx, terminal.Window{
		Session: s.job.Session(), Name: worker.Name, Tag: s.job.Tag(worker.Name), Dir: s.job.WorkDir(worker.Name),
		Env: place.Env(), Command: program.Start(place, s.job.Sandbox),
	})
	return err
}

// identity returns a role's seat without its variables.
func (s *supervisor) identity(role string) agent.Seat {
	return agent.Seat{
		Team: s.job.Name, JobID: s.job.ID, Worker: role, Dir: s.job.WorkDir(role),
		Outbox: s.job.Outbox(role), Cache: s.job.Cache("workers"), API: s.self, InGit: s.job.Repo != nil,
	}
}

func (s *supervisor) place(worker string, program agent.Program) (seat agent.Seat, err error) {
	seat = s.identity(worker)
	if program.Type == agent.Codex {
		seat.Vars, err = s.job.Sandbox.Caches(seat.Cache)
	}
	if seat.InGit {
		seat.Vars = append(seat.Vars, s.job.Workspace(worker).Env()...)
	}
	return seat, err
}

// recordLaunch lets a worker's sessions count for the project and the leader after its worktree has gone.
func (s *supervisor) recordLaunch(worker, thread string) {
	home, err := project.Find(s.job.Dir)
	if err == nil {
		err = workers.Record(workers.Launch{
			Team: s.job.Name, Worker: worker, Dir: s.job.WorkDir(worker), Project: home.Root, Leader: s.job.Leader, Thread: thread,
		})
	}
	s.note(err)
}

// retry gives a git command that a killed supervisor left running the time to end.
func retry(step func() error) (err error) {
	for attempt := range 4 {
		time.Sleep(time.Duration(attempt) * 200 * time.Millisecond)
		if err = step(); err == nil {
			break
		}
	}
	return err
}
