package supervisor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"omx/mcp-team/internal/agent"
	"omx/mcp-team/internal/delivery"
	"omx/mcp-team/internal/team"
	"omx/mcp-team/internal/terminal"
	"omx/runtimecore/engine"
	"omx/shared/page"
)

// answerTime is how long a worker has to answer an offer before it is made again.
const answerTime = 20 * time.Second

// offers returns the steps that tell idle workers of ready tasks. Each notice
// costs a model's turn, so it wakes no more workers than there are tasks.
func (s *supervisor) offers(board team.Board) (steps []step) {
	untaken := len(board.Ready)
	var idle, barred []team.Worker
	for _, worker := range board.Workers {
		view := s.seat(worker.Name).view
		switch {
		case worker.Task != "" || !worker.HasWork || worker.Trouble.Kind == team.UsageLimit:
		case worker.State != engine.Idle || view.Busy || view.Question != "":
		case view.Obstacle(false) != "":
			if worker.Offers == 0 { // its notice will be held, and so status names the obstacle
				barred = append(barred, worker)
			}
		case time.Since(worker.OfferedAt) < answerTime:
			untaken--
		case worker.Offers < team.MaxOffers && len(worker.Notices) == 0 && time.Since(s.seat(worker.Name).lastAsked()) >= tick:
			idle = append(idle, worker)
		}
	}
	slices.SortStableFunc(idle, func(a, b team.Worker) int { return a.Offers - b.Offers })
	for _, worker := range append(idle, barred...) {
		assigned := slices.ContainsFunc(board.Ready, func(task team.Task) bool { return task.Assignee == worker.Name })
		if untaken > 0 || assigned {
			untaken--
			steps = append(steps, func(tx *team.Tx) error { return team.Offer(tx, worker.Name) })
		}
	}
	return steps
}

// deliver starts a notice for each worker that has pending dispatches.
func (s *supervisor) deliver(ctx context.Context, board team.Board, panes map[string][]terminal.Pane, knownAt time.Time) {
	for _, worker := range board.Workers {
		st := s.seat(worker.Name)
		pane, alive := livePane(panes[worker.Name])
		// A starting worker gets its mail with its first task.
		if len(worker.Notices) == 0 || !alive || !worker.Running() || worker.State == engine.Starting {
			continue
		}
		target := delivery.Target{Server: s.server, Pane: pane, Steerable: worker.Agent == agent.Codex, DrawsInput: st.drawsInput}
		if obstacle := st.view.Obstacle(target.Steerable); obstacle != "" && obstacle == worker.Held {
			continue
		}
		if st.begin(&st.typing, knownAt) {
			go s.notify(ctx, st, target, worker.Notices)
		}
	}
}

func (s *supervisor) notify(ctx context.Context, st *seat, target delivery.Target, ids []string) {
	defer st.end(&st.typing)
	outcome, reason := target.Notify(ctx)
	s.note(s.update(ctx, func(tx *team.Tx) error {
		switch outcome {
		case delivery.Confirmed:
			return team.Settle(tx, st.name, ids, true, "tmux")
		case delivery.Unconfirmed:
			return team.Settle(tx, st.name, ids, false, string(outcome)+": "+reason)
		}
		return team.Hold(tx, st.name, reason)
	}))
	if outcome == delivery.Held {
		time.Sleep(tick)
	}
}

// announce tells the people who are attached to tmux when a worker needs them, and when the team ends.
func (s *supervisor) announce(ctx context.Context, board team.Board) {
	tell := func(about, news string) {
		if news != "" && news != s.announced[about] {
			s.note(s.server.Announce(ctx, "Team "+s.job.Name+": "+page.Line(news, 200)))
		}
		s.announced[about] = news
	}
	for _, worker := range board.Workers {
		tell(worker.Name, board.BlockerOf(worker))
	}
	ending := ""
	if counts := board.Counts(); board.Status() != team.Running {
		ending = fmt.Sprintf("%s, with %d of %s done", board.Status(), counts.Completed, page.Count(counts.Total, "task"))
	}
	tell("", ending)
}
