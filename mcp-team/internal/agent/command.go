package agent

import (
	"fmt"
	"slices"

	"omx/shared/codex"
	"omx/shared/proc"
)

// The variables of a worker and of all that it starts.
const (
	WorkerVar = "OMX_TEAM_WORKER" // "team/worker"
	OutboxVar = "OMX_TEAM_OUTBOX"
)

// Seat is one worker's place in a team.
type Seat struct {
	Team, JobID, Worker string
	Dir                 string // where it starts
	Outbox              string
	Cache               string   // a folder that a Codex worker may write besides
	Vars                []string // that point its tools at Dir and Cache
	API                 string   // the path of our own program
	InGit               bool
}

// Env returns the variables that say whose a process is.
func (s Seat) Env() []string {
	return []string{WorkerVar + "=" + s.Team + "/" + s.Worker, OutboxVar + "=" + s.Outbox}
}

// Start returns the command line of a worker. No flag here skips a prompt.
func (p Program) Start(seat Seat, sandbox Sandbox) []string {
	var args, launcher []string
	switch prompt := seat.briefing(); p.Type {
	case Codex:
		flags := []string{"--no-daemon", "--sandbox", "workspace-write", "--add-dir", seat.Outbox, "--add-dir", seat.Cache}
		args = slices.Concat(flags, codex.OverrideFlags(sandbox.workerSettings(append(seat.Env(), seat.Vars...))...), []string{prompt})
	case "claude": // --add-dir takes all the words that follow it
		args = []string{"--add-dir", seat.Outbox, "--", prompt}
	case "gemini":
		args = []string{"--include-directories", seat.Outbox, "--prompt-interactive", prompt}
	default:
		args = []string{prompt}
	}
	if p.Type != Codex && len(seat.Vars) > 0 { // tmux would not pass PATH on
		launcher = append([]string{"/usr/bin/env"}, seat.Vars...)
	}
	return slices.Concat(launcher, p.Command, args)
}

// Greeting returns the words with which the worker's first prompt starts.
func (s Seat) Greeting() string {
	return fmt.Sprintf("You are %s in the team %s (job %s).", s.Worker, s.Team, s.JobID)
}

func (s Seat) briefing() string {
	place := "The other workers share this folder, so touch only what your task needs."
	if s.InGit {
		place = "This folder is your own git worktree. Do not commit: that is done for you when you complete a task."
	}
	return fmt.Sprintf(`%s %s
Talk to the team through the shell, with this command (API below): %s api
1. Run: API next-task
   It gives your unread messages, and a task with its claimToken.
2. Act on each message, and acknowledge it: API mailbox-mark-delivered --input '{"message_id":"ID"}'
3. Do the task, then report it: API transition-task-status --input '{"task_id":"ID","claim_token":"TOKEN","to":"completed","result":"what you did, briefly"}'
   This merges and checks your work, which can take minutes; wait for the answer, and mend what it refuses. If you cannot do the task, use "to":"failed" and "error".
4. Go back to step 1. When it gives no task, end your turn: a notice will tell you of more.
To ask or tell the leader: API send-message --input '{"to_worker":"leader-fixed","body":"TEXT"}'`,
		s.Greeting(), place, proc.Quote(s.API))
}
