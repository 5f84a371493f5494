package supervisor

import (
	"os"
	"slices"
	"strings"
	"time"

	"omx/mcp-team/internal/activity"
	"omx/mcp-team/internal/team"
	"omx/runtimecore/engine"
	"omx/shared/project"
)

const (
	// startup is how long nothing is typed to a worker that has not begun to work. An
	// agent may draw its input line first, and a question over it later.
	startup = 30 * time.Second
	// searchEvery is how often Codex's folder is searched for new sessions, once all workers are up.
	searchEvery = 5 * time.Second
	// hangShare is the part of a claim's term after which a turn without news counts as a hang.
	hangShare = 3
	// The pause after a refusal at the usage limit: if no end is stated, and if the stated one has passed.
	unknownLimit = time.Minute
	overdueLimit = 15 * time.Second
)

type step = func(*team.Tx) error

// findSessions returns the steps that record the workers' new Codex sessions.
func (s *supervisor) findSessions(board team.Board) (steps []step) {
	lacksSession := func(w team.Worker) bool { return len(w.Rollouts) < w.Starts && time.Since(w.Since) < startup }
	if time.Since(s.searchedAt) < searchEvery && !slices.ContainsFunc(board.Workers, lacksSession) {
		return nil
	}
	s.searchedAt = time.Now()
	s.sessions.Find(func(session activity.Session) (done bool) {
		for _, worker := range board.Workers {
			owns := strings.HasPrefix(session.Prompt, s.identity(worker.Name).Greeting())
			if s.job.Repo != nil {
				owns = project.Contains(s.job.Workspace(worker.Name).Dir, session.Dir)
			}
			if owns && !slices.Contains(worker.Rollouts, session.Path) {
				s.recordLaunch(worker.Name, session.Thread)
				steps = append(steps, func(tx *team.Tx) error { return tx.Emit(team.RolloutFound{Worker: worker.Name, Path: session.Path}) })
			}
		}
		return s.job.Repo != nil || session.Prompt != ""
	})
	return steps
}

// observe returns the steps that record what a live worker's pane and rollout show.
func (st *seat) observe(worker team.Worker, board team.Board) (steps []step) {
	state, asked := engine.Idle, st.lastAsked()
	switch {
	case st.view.Question != "":
		state = engine.Blocked
	case st.view.Busy, time.Since(asked) < tick:
		state = engine.Working
	}
	written := st.readRollout(worker, state)
	hasBegun := asked.After(worker.Since) || st.report.EndedAt.After(worker.Since)
	if state == engine.Idle && worker.State == engine.Starting && !hasBegun && time.Since(worker.Since) < startup {
		state = engine.Starting
	}
	if prompt := st.prompt(); state != worker.State || (state == engine.Blocked && prompt != worker.Reason) {
		steps = append(steps, func(tx *team.Tx) error { return team.Observe(tx, worker.Name, state, prompt) })
	}

	trouble := st.diagnose(worker, state, board, written)
	if !trouble.Is(worker.Trouble) {
		steps = append(steps, func(tx *team.Tx) error { return team.Diagnose(tx, worker.Name, trouble) })
		if worker.Trouble.Kind == team.UsageLimit && trouble.Kind == "" && state == engine.Idle && worker.Task != "" {
			steps = append(steps, func(tx *team.Tx) error { return team.Offer(tx, worker.Name) })
		}
	}
	how := board.NudgingAt(time.Now())
	if state == engine.Idle && worker.Nudges < how.Max && worker.IsSilent(how, time.Now()) {
		steps = append(steps, func(tx *team.Tx) error { return team.Nudge(tx, worker.Name) })
	}

	if state != engine.Idle || trouble.Kind == team.UsageLimit || worker.Trouble.Kind == team.UsageLimit {
		st.busyAt = time.Now()
	}
	lastSeen := latest(st.busyAt, asked)
	if task, holds := board.Held(worker); holds && time.Until(task.Claim.LeasedUntil) < board.Limits.Claim()/2 {
		steps = append(steps, func(tx *team.Tx) error { return team.KeepClaim(tx, task.ID, lastSeen) })
	}
	return steps
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// readRollout brings the seat's report up to date, unless the worker is in the middle of adding
// to it. It returns when the rollout was last written, or zero if there is none.
func (st *seat) readRollout(worker team.Worker, state engine.WorkerState) time.Time {
	if len(worker.Rollouts) == 0 {
		return time.Time{}
	}
	path := worker.Rollouts[len(worker.Rollouts)-1]
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	written := info.ModTime()
	if worker.State == engine.Starting && written.Before(worker.Since) { // it is of the worker's last life
		st.report, st.reportOf = activity.Report{}, written
	}
	settled := state != engine.Working || time.Since(written) > searchEvery
	if settled && !written.Equal(st.reportOf) {
		st.report, st.reportOf = activity.Read(path), written
	}
	return written
}

// prompt returns the question that the pane asks, with the command that it is about.
func (st *seat) prompt() string {
	question, command := st.view.Question, st.view.Command
	if len(st.report.Running) == 1 && command != "" { // the pane may have cut or wrapped it
		command = st.report.Running[0]
	}
	if question == "" || command == "" {
		return question
	}
	return question + " $ " + activity.Line(command)
}

// diagnose says what keeps a worker from its work. written is when its rollout last grew.
func (st *seat) diagnose(worker team.Worker, state engine.WorkerState, board team.Board, written time.Time) team.Trouble {
	report := st.report
	if written.IsZero() { // the pane is all that we have
		report = activity.Report{EndedAt: st.outputAt, Error: activity.Line(st.view.Limit), AtLimit: st.view.Limit != ""}
		written = st.outputAt
	}
	how := board.NudgingAt(time.Now())
	switch lastNews := latest(written, worker.Since, st.lastAsked()); {
	case state == engine.Working && time.Since(lastNews) > board.Limits.Claim()/hangShare:
		return team.Trouble{Kind: team.Hang, At: lastNews.UTC().Truncate(time.Second), Detail: after(", and it last ran: ", report.LastAction)}
	case state != engine.Idle:
	case report.AtLimit:
		return usageLimit(report)
	case report.Error != "":
		return team.Trouble{Kind: team.ModelError, Detail: report.Error}
	case worker.Task != "" && strings.Contains(report.Answer+" ", "? "):
		return team.Trouble{Kind: team.Question, Detail: report.Answer}
	case how.Max > 0 && worker.Nudges >= how.Max && worker.IsSilent(board.Limits.UsualNudging(), time.Now()):
		return team.Trouble{Kind: team.Silence, Detail: after("; it last said: ", report.Answer)}
	}
	return team.Trouble{}
}

func after(words, text string) string {
	if text == "" {
		return ""
	}
	return words + text
}

// usageLimit returns no trouble once it is time to try again.
func usageLimit(report activity.Report) team.Trouble {
	trouble := team.Trouble{Kind: team.UsageLimit, Detail: report.Error, At: report.Resets, Resets: true}
	switch {
	case report.Resets.IsZero():
		trouble.At, trouble.Resets = report.EndedAt.Add(unknownLimit), false
	case report.Resets.Before(report.EndedAt.Add(2 * tick)):
		trouble.At = report.EndedAt.Add(overdueLimit)
	}
	if time.Now().After(trouble.At) {
		return team.Trouble{}
	}
	return trouble
}
