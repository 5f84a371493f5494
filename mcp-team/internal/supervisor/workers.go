package supervisor

import (
	"context"
	"errors"
	"os"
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
	"omx/shared/redact"
)

// startup is how long nothing is typed to a worker that has not begun to work. An
// agent may draw its input line first, and a question over it later.
const startup = 30 * time.Second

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
	var steps []func(*team.Tx) error
	for _, worker := range board.Workers {
		st := s.seats[worker.Name]
		if _, alive := livePane(panes[worker.Name]); alive {
			steps = append(steps, st.observe(worker, board)...)
		} else if needed := worker.Starts == 0 || worker.HasWork; worker.Running() || needed && !worker.Retired && !board.Closing {
			if st.begin(&st.starting, knownAt) {
				s.children.Go(func() { s.replace(ctx, worker, panes[worker.Name]) })
			}
		}
	}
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
		st, pane := s.seats[name], own[len(own)-1]
		if st != nil && pane.Output.Unix() >= st.viewedAt.Unix() {
			seats, changed = append(seats, st), append(changed, pane)
		}
	}
	screens, err := s.server.Screens(ctx, changed...)
	for i, screen := range screens {
		seats[i].view, seats[i].viewedAt, seats[i].busyAt = delivery.Read(screen, seats[i].drawsInput), now, now
	}
	return err
}

// observe returns the steps that record what a live worker's pane shows.
func (st *seat) observe(worker team.Worker, board team.Board) (steps []func(*team.Tx) error) {
	state, asked := engine.Idle, st.lastAsked()
	switch {
	case st.view.Question != "":
		state = engine.Blocked
	case st.view.Busy, time.Since(asked) < tick:
		state = engine.Working
	case worker.State == engine.Starting && asked.Before(worker.Since) && time.Since(worker.Since) < startup:
		state = engine.Starting
	}
	if question := st.view.Question; state != worker.State || state == engine.Blocked && question != worker.Reason {
		steps = append(steps, func(tx *team.Tx) error { return team.Observe(tx, worker.Name, state, question) })
	}
	if state != engine.Idle {
		st.busyAt = time.Now()
	}
	if worker.Task == "" {
		return steps
	}
	lastSeen := slices.MaxFunc([]time.Time{st.busyAt, asked}, time.Time.Compare)
	for _, task := range board.Tasks {
		if task.ID == worker.Task && time.Until(task.Claim.LeasedUntil) < board.Limits.Claim()/2 {
			steps = append(steps, func(tx *team.Tx) error { return team.KeepClaim(tx, task.ID, lastSeen) })
		}
	}
	return steps
}

// replace records the end of a worker that was running, or starts one that is not.
func (s *supervisor) replace(ctx context.Context, worker team.Worker, dead []terminal.Pane) {
	st := s.seats[worker.Name]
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
	st.folder.Lock()
	defer st.folder.Unlock()
	for _, pane := range dead {
		if err := s.server.Close(ctx, pane); err != nil {
			return err
		}
	}
	if err := s.furnish(ctx, worker.Name); err != nil {
		return err
	}
	st.box.Clear()
	closing := false
	err := s.update(ctx, func(tx *team.Tx) error {
		if closing = tx.State.Facts().Closing; closing {
			return nil
		}
		return team.Do(tx, engine.SetWorkerState{Worker: worker.Name, State: engine.Starting})
	})
	if err != nil || closing {
		return err
	}
	place := s.place(worker.Name)
	_, err = s.server.Open(ctx, terminal.Window{
		Session: s.job.Session(), Name: worker.Name, Tag: s.job.Tag(worker.Name), Dir: s.job.WorkDir(worker.Name),
		Env: place.Env(), Command: s.job.Programs[worker.Agent].Start(place, s.job.Sandbox),
	})
	return err
}

func (s *supervisor) place(worker string) agent.Seat {
	return agent.Seat{Team: s.job.Name, Worker: worker, Outbox: s.job.Outbox(worker), API: s.self, InGit: s.job.Repo != nil}
}

// furnish gives a worker its worktree, once. The caller holds the seat's folder.
func (s *supervisor) furnish(ctx context.Context, worker string) error {
	key, furnished := "worktree/"+worker, false
	err := s.job.Store.View(func(tx *team.Tx) error {
		furnished = tx.State.Record(key) != nil
		return nil
	})
	if err == nil && s.job.Repo != nil && !furnished {
		s.creating.Lock()
		if err = ctx.Err(); err == nil {
			err = retry(func() error { return s.job.Worktree(worker).Create(s.job.Repo.Base) })
		}
		s.creating.Unlock()
		if err == nil { // the leader's folder may be one that git does not track
			err = os.MkdirAll(s.job.WorkDir(worker), 0o755)
		}
		if err == nil {
			err = s.update(ctx, func(tx *team.Tx) error { return tx.Emit(team.RecordWritten{Key: key, Value: []byte("true")}) })
		}
	}
	if err == nil { // tmux would start the worker in the home folder instead
		_, err = os.Stat(s.job.WorkDir(worker))
	}
	return err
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
