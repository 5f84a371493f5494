package goal

import (
	"context"
	"sync"
	"time"

	"omx/runtimecore/internal/journal"
	"omx/runtimecore/store"
	"omx/shared/check"
	"omx/shared/project"
	"omx/shared/worktree"
)

const maxChangedNames = 5

type transaction = store.Tx[*State]

// Ledger is a project's goals. It has no cache, so every call checks the whole chain.
type Ledger struct {
	journal.Journal[*State]
	Root string // where checks run
}

// In names the ledger of a project.
func In(p project.Project) Ledger {
	return Ledger{journal.Journal[*State]{
		Base:    p.DataPath(),
		Machine: machine(),
		Options: store.Options{Name: "goals/ledger", NoCache: true},
		Import:  importUpstream,
	}, p.Root}
}

// Read returns the state, and any loss of the ledger's end that is not on record yet.
func (l Ledger) Read() (state *State, loss *store.Loss, err error) {
	err = l.View(func(tx *transaction) error {
		state, loss = tx.State, tx.Loss // without a cache, the state outlives the call
		return nil
	})
	return state, loss, err
}

// Do records a command's events, and returns its goal as it then stands.
func (l Ledger) Do(ctx context.Context, command Command) (goal Goal, err error) {
	err = l.Update(ctx, func(tx *transaction) error {
		events, err := command.decide(tx.State)
		if err == nil {
			err = tx.Emit(events...)
		}
		if err == nil {
			goal, err = tx.State.Find(IDOf(events[0]))
		}
		return err
	})
	return goal, err
}

// Tree returns a function for ClaimOf, which hashes the working tree at most once.
func (l Ledger) Tree(ctx context.Context) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		tree, err := worktree.Read(ctx, l.Root)
		return tree.Hash, err
	})
}

// Runner says how checks are run.
type Runner struct {
	Timeout time.Duration // for each check
	// Starting and Finished are told of each check.
	Starting func(command string)
	Finished func(result check.Result)
}

// Complete runs a goal's checks and records the outcome. A failed check or a
// blocker is no error: the goal that is returned is then not Complete.
func (l Ledger) Complete(ctx context.Context, finish Finish, runner Runner) (Goal, error) {
	// An Update, so that a ledger that cannot be written shows before a long run.
	var goal Goal
	err := l.Update(ctx, func(tx *transaction) (err error) {
		goal, err = finish.subject(tx.State)
		return err
	})
	if err != nil {
		return goal, err
	}
	if len(goal.Checks) > 0 {
		if err := allowed(ctx, l.Root, goal.Checks); err != nil {
			return goal, err
		}
		checks, err := l.newSeries(ctx, runner)
		if err != nil {
			return goal, err
		}
		if finish.run, err = checks.run(ctx, goal); err != nil {
			return goal, err
		}
	}
	return l.Do(ctx, finish)
}

// Rerun runs the checks of complete goals again, exactly as given, and records
// each run. Goals with the same checks share one run while the tree is unchanged.
// It returns the hash of the tree as the last check left it.
func (l Ledger) Rerun(ctx context.Context, goals []Goal, runner Runner) (tree string, err error) {
	for _, goal := range goals {
		if err := allowed(ctx, l.Root, goal.Checks); err != nil {
			return "", err
		}
	}
	if err := l.Update(ctx, func(*transaction) error { return nil }); err != nil {
		return "", err
	}
	checks, err := l.newSeries(ctx, runner)
	if err != nil {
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
	}
	return checks.tree.Hash, nil
}

// series runs the checks of one goal after another, and follows the tree.
type series struct {
	Runner
	root string
	tree worktree.Tree
	// known holds the runs that left the tree as it is, by the hash of their checks.
	known map[string]*Run
}

func (l Ledger) newSeries(ctx context.Context, runner Runner) (*series, error) {
	tree, err := worktree.Read(ctx, l.Root)
	return &series{runner, l.Root, tree, make(map[string]*Run)}, err
}

// run binds the results to the tree that the checks were given. What they leave
// behind has not been checked, so if that differs the claim is stale at once.
func (s *series) run(ctx context.Context, goal Goal) (*Run, error) {
	if run, ok := s.known[goal.ChecksHash]; ok {
		return run, nil
	}
	run := &Run{ChecksHash: goal.ChecksHash, Tree: s.tree.Hash}
	for _, command := range goal.Checks {
		s.Starting(command)
		result, err := check.Check{Script: command, Dir: s.root, Timeout: s.Timeout}.Run(ctx)
		if err != nil {
			return nil, err
		}
		s.Finished(result)
		run.Results = append(run.Results, result)
	}
	after, err := worktree.Read(ctx, s.root)
	if err != nil {
		return nil, err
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
