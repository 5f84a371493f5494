package goal

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"omx/shared/check"
	"omx/shared/worktree"
)

const (
	maxChangedNames = 5
	// cacheFolder in .omx takes the toolchains' caches that a sandbox cannot write.
	cacheFolder = "goals/cache"
)

// Runner says how checks are run.
type Runner struct {
	Timeout time.Duration // for each check
	// Sandbox is the start of a command line that confines a check, or nil.
	Sandbox []string
	// Starting and Finished are told of each check.
	Starting func(command string)
	Finished func(result check.Result)
}

// Complete runs a goal's checks and records the outcome. A failed check or a
// blocker is no error: the goal that is returned is then not Complete.
func (l Ledger) Complete(ctx context.Context, finish Finish, runner Runner) (Goal, error) {
	goal, err := l.prepare(ctx, finish.subject)
	if err != nil {
		return goal, err
	}
	if !goal.IsCheckable() {
		return l.Do(ctx, finish)
	}
	checks, err := l.newSeries(ctx, runner, goal)
	if err != nil {
		return goal, err
	}
	finish.run, err = checks.run(ctx, goal)
	if err != nil {
		return goal, err
	}
	goal, err = l.Do(ctx, finish)
	if err == nil {
		l.keepFailure(goal, finish.run)
	}
	return goal, err
}

// Rerun runs the checks of complete goals again, exactly as given, and records
// each run. Goals with the same checks share one run while the tree is unchanged.
// It returns the hash of the tree as the last check left it.
func (l Ledger) Rerun(ctx context.Context, goals []Goal, runner Runner) (tree string, err error) {
	checks, err := l.newSeries(ctx, runner, goals...)
	if err != nil {
		return "", err
	}
	if _, err := l.prepare(ctx, func(*State) (Goal, error) { return Goal{}, nil }); err != nil {
		return "", err
	}
	for _, goal := range goals {
		run, err := checks.run(ctx, goal)
		if err != nil {
			return "", err
		}
		if _, err := l.Do(ctx, rerun{goal.ID, *run}); err != nil {
			return "", err
		}
		l.keepFailure(goal, run)
	}
	return checks.tree.Hash, nil
}

// series runs the checks of one goal after another, and follows the tree.
type series struct {
	Runner
	ledger Ledger
	env    []string
	tree   worktree.Tree
	// known holds the runs that left the tree as it is, by the hash of their checks.
	known map[string]Run
}

// newSeries refuses if Codex's rules apply, and forbid a check of one of the goals.
func (l Ledger) newSeries(ctx context.Context, runner Runner, goals ...Goal) (*series, error) {
	s := &series{Runner: runner, ledger: l, known: make(map[string]Run)}
	if l.session != "" || runner.Sandbox != nil {
		for _, goal := range goals {
			if err := allowed(ctx, l.Root, goal.Checks); err != nil {
				return nil, err
			}
		}
		canWrite := func(path string) bool { return runner.Sandbox == nil && check.CanWrite(path) }
		s.env = check.CacheVars(filepath.Join(l.log.Base, cacheFolder), canWrite)
	}
	var err error
	s.tree, err = worktree.Read(ctx, l.Root)
	return s, err
}

func (s *series) run(ctx context.Context, goal Goal) (*Run, error) {
	changes, err := s.ledger.changesOf(ctx, goal)
	if err != nil {
		return nil, err
	}
	run, known := s.known[goal.ChecksHash]
	if !known {
		run, err = s.runChecks(ctx, goal)
	}
	if ctx.Err() != nil {
		return nil, errors.New("interrupted; nothing was recorded")
	}
	run.Changes = changes[:min(len(changes), maxChanges)]
	run.MoreChanges = len(changes) - len(run.Changes)
	return &run, err
}

// runChecks binds the results to the tree that the checks were given. What they leave
// behind has not been checked, so if that differs the claim is stale at once.
func (s *series) runChecks(ctx context.Context, goal Goal) (Run, error) {
	run := Run{ChecksHash: goal.ChecksHash, Tree: s.tree.Hash}
	for _, command := range goal.Checks {
		s.Starting(command)
		result, err := check.Check{Script: command, Dir: s.ledger.Root, Timeout: s.Timeout, Env: s.env, Sandbox: s.Sandbox}.Run(ctx)
		if err != nil {
			return Run{}, err
		}
		s.Finished(result)
		run.Results = append(run.Results, result)
	}
	after, err := worktree.Read(ctx, s.ledger.Root)
	if err != nil {
		return Run{}, err
	}
	if after.Hash == s.tree.Hash {
		s.known[goal.ChecksHash] = run
		return run, nil
	}
	changed := worktree.Changed(s.tree, after)
	run.TreeChanged = changed[:min(len(changed), maxChangedNames)]
	s.tree = after
	clear(s.known)
	return run, nil
}
