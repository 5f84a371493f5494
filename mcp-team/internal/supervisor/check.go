package supervisor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"omx/mcp-team/internal/agent"
	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/team"
	"omx/shared/check"
	"omx/shared/page"
	"omx/shared/project"
)

// leadersSandbox returns the Codex that confines what the leader asked to run, or nil.
func (s *supervisor) leadersSandbox() []string {
	if !s.job.Sandbox.Restricted() {
		return nil
	}
	return []string{s.job.Sandbox.Codex}
}

// checksSandbox is leadersSandbox for checks. Those run what any worker wrote, so they are confined if one worker is.
func (s *supervisor) checksSandbox(board team.Board) []string {
	i := slices.IndexFunc(board.Workers, func(w team.Worker) bool { return w.Agent == agent.Codex })
	if i < 0 || s.job.Sandbox.Restricted() {
		return s.leadersSandbox()
	}
	return s.job.Program(board.Workers[i].Member).Command[:1]
}

// run runs a script in a role's folder on behalf of a worker, confined by codex unless that is nil.
func (s *supervisor) run(ctx context.Context, role, worker string, codex []string, script string) (check.Result, error) {
	run := check.Check{Script: script, Dir: s.job.WorkDir(role), Timeout: time.Duration(s.job.CheckSeconds) * time.Second}
	run.Env = s.identity(worker).Env()
	var relocated []string
	if s.job.Repo != nil {
		own := s.job.Workspace(role)
		if !project.Contains(own.Dir, project.RealPrefix(run.Dir)) { // the sandbox lets a command write where it starts
			return check.Result{}, fmt.Errorf("%s is a link that leads out of the worktree", run.Dir)
		}
		if err := os.MkdirAll(run.Dir, 0o755); err != nil {
			return check.Result{}, err
		}
		run.Script, relocated = own.Relocate(script), own.Env()
	}
	if codex == nil {
		run.Env = append(run.Env, relocated...)
		return run.Run(ctx)
	}
	// A worker cannot write this cache, and so cannot put a false result into it.
	cache := s.job.Cache("checks")
	caches, err := s.job.Sandbox.Caches(cache)
	if err != nil {
		return check.Result{}, err
	}
	run.Sandbox = s.job.Sandbox.Wrap(codex, cache, append(caches, relocated...))
	return run.Run(ctx)
}

// errSetup is in the chain of the error of a setup command that failed.
var errSetup = errors.New("the setup command failed")

func (s *supervisor) runSetup(ctx context.Context, role string) error {
	result, err := s.run(ctx, role, role, s.leadersSandbox(), s.job.Setup)
	if err == nil && result.ExitCode != 0 {
		err = fmt.Errorf("%w (%s): %s", errSetup, result.Ending(), result.Digest)
	}
	return err
}

// runChecks runs a task's own check and then the team's in a role's folder, until one fails.
func (s *supervisor) runChecks(ctx context.Context, role string, task team.Task, teamChecks []string, evidence *team.Evidence) error {
	board, err := s.job.Board()
	if err != nil {
		return err
	}
	for _, script := range append([]string{task.Check}, teamChecks...) {
		if script == "" || slices.Contains(evidence.Passed, script) {
			continue
		}
		// What one check wrote must not decide the next.
		if role == job.QueueRole && len(evidence.Passed) > 0 && !s.restoreQueue(evidence.Head, true) {
			if err := s.checkOut(ctx, board, evidence); err != nil || evidence.Failure != "" {
				return err
			}
		}
		result, err := s.run(ctx, role, task.Claim.Owner, s.checksSandbox(board), script)
		if err != nil {
			return err
		}
		if !result.Passed() {
			whose := "The team's check"
			if script == task.Check {
				whose = "The check"
			}
			evidence.Failure = fmt.Sprintf("%s `%s` failed (%s).\n%s", whose, page.Line(script, 200), result.Ending(), result.Digest)
			return nil
		}
		evidence.Passed = append(evidence.Passed, script)
	}
	return nil
}

// checkOut makes the queue's worktree a fresh checkout of the evidence's head. The caller holds the queue.
func (s *supervisor) checkOut(ctx context.Context, board team.Board, evidence *team.Evidence) error {
	// The setup may run what a worker wrote only if it is confined as the checks are.
	// Otherwise it runs once, on the team's first commit, and what it made is kept.
	setsUpAgain := s.job.Setup != "" && slices.Equal(s.leadersSandbox(), s.checksSandbox(board))
	queue := s.job.Workspace(job.QueueRole)
	if !s.restoreQueue(evidence.Head, !setsUpAgain) {
		if err := s.create(ctx, job.QueueRole); err != nil {
			return err
		}
		if _, err := queue.Clean(!setsUpAgain); err != nil {
			return err
		}
		if err := queue.Reset(evidence.Head); err != nil {
			return err
		}
	}
	if !setsUpAgain {
		return nil
	}
	err := s.runSetup(ctx, job.QueueRole)
	if errors.Is(err, errSetup) {
		evidence.Failure = err.Error()
		return nil
	}
	return cmp.Or(err, queue.RecordSetup())
}

// restoreQueue takes the traces of checks out of the queue's worktree, and moves it
// to a commit. If it reports false, the worktree has to be made again.
func (s *supervisor) restoreQueue(commit string, keepSetup bool) bool {
	queue := s.job.Workspace(job.QueueRole)
	if !queue.IsReady() {
		return false
	}
	intact, err := queue.Clean(keepSetup)
	return intact && err == nil && queue.Reset(commit) == nil
}

// warmQueue makes the queue's worktree while the workers are at their first tasks.
func (s *supervisor) warmQueue(ctx context.Context, board team.Board) error {
	if s.job.Repo == nil || len(s.job.Checks)+len(board.Checks("")) == 0 {
		return nil
	}
	s.queue.Lock()
	defer s.queue.Unlock()
	if s.job.Workspace(job.QueueRole).IsReady() {
		return nil
	}
	return s.create(ctx, job.QueueRole)
}
