package supervisor

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/team"
	"omx/shared/check"
	"omx/shared/page"
)

const (
	// triedChecks is how many distinct checks are tried.
	triedChecks = 10
	// trialBytes is how much of the checkout's other files is copied for the trial.
	trialBytes = 500 << 20
)

// tryChecks looks, once, for checks that need what a worktree lacks: files of the checkout, or rights beyond the sandbox.
func (s *supervisor) tryChecks(ctx context.Context, board team.Board) error {
	checks := append(slices.Clone(s.job.Checks), board.Checks("")...)
	if s.job.Repo == nil || board.Tried || len(checks) == 0 {
		return nil
	}
	warnings, err := s.trial(ctx, board, checks[:min(len(checks), triedChecks)])
	if ctx.Err() != nil {
		return nil
	}
	if err != nil {
		warnings = append(warnings, "the checks could not be tried in a worktree: "+page.Line(err.Error(), 500))
	}
	return s.update(ctx, func(tx *team.Tx) error { return tx.Emit(team.TrialEnded{Warnings: warnings}) })
}

// trial runs the checks in a worktree, and those that fail again with copies of the
// checkout's other files. It runs nothing in the checkout, where a check might write.
func (s *supervisor) trial(ctx context.Context, board team.Board, checks []string) (warnings []string, err error) {
	own := s.job.Workspace(job.TrialRole)
	lacking, err := own.Lacking()
	if err != nil || (len(lacking) == 0 && s.checksSandbox(board) == nil) {
		return nil, err
	}
	defer func() {
		s.creating.Lock()
		defer s.creating.Unlock()
		s.note(own.Remove())
	}()
	if err := s.create(ctx, job.TrialRole); err != nil {
		return nil, err
	}
	var failures []check.Result
	for _, script := range checks {
		result, err := s.tryCheck(ctx, board, script, nil)
		if err != nil {
			return nil, err
		}
		if !result.Passed() && !result.TimedOut {
			failures = append(failures, result)
		}
	}
	var copies []string
	if len(failures) > 0 {
		copies = own.SmallerThan(trialBytes, lacking)
	}
	for _, failure := range failures {
		again := failure
		if len(copies) > 0 {
			again, err = s.tryCheck(ctx, board, failure.Command, copies)
		}
		if err != nil {
			return warnings, err
		}
		subject := "the check `" + page.Line(failure.Command, 100) + "` "
		switch {
		case again.Passed():
			warnings = append(warnings, subject+lackWarning(failure, lacking))
		case again.Denied:
			warnings = append(warnings, subject+"needs more than the workers' sandbox allows; if that is the network or a local port, set "+
				"network_access = true under [sandbox_workspace_write] in Codex's config.toml, and if it is a folder, writable_roots")
		case slices.Contains(s.job.Checks, failure.Command):
			where := "in a worktree"
			if s.checksSandbox(board) != nil {
				where = "in Codex's sandbox, which allows no network or local port unless network_access is set,"
			}
			warnings = append(warnings, subject+"fails "+where+" before any work, so no task is merged unless it mends that: "+team.Gist(failure.Digest))
		}
	}
	return warnings, nil
}

// tryCheck runs a check in the trial's worktree, with copies of some of the checkout's files.
func (s *supervisor) tryCheck(ctx context.Context, board team.Board, script string, copies []string) (check.Result, error) {
	own := s.job.Workspace(job.TrialRole)
	_, err := own.Clean(true)
	if err := cmp.Or(err, own.Reset(s.job.Repo.Base), own.Supply(copies)); err != nil {
		return check.Result{}, err
	}
	result, err := s.run(ctx, job.TrialRole, job.TrialRole, s.checksSandbox(board), script)
	result.Command = script // as the leader wrote it
	return result, err
}

// lackWarning names the lacking files that the check or its failure mentions, or else all.
func lackWarning(failure check.Result, lacking []string) string {
	suspects := slices.DeleteFunc(slices.Clone(lacking), func(name string) bool {
		return !strings.Contains(failure.Command+"\n"+failure.Digest, path.Base(name))
	})
	if len(suspects) == 0 {
		suspects = lacking
	}
	return "passes with the files of your checkout, and fails in a worktree, which lacks " + page.Line(strings.Join(suspects, ", "), 200) +
		"; commit what it needs, or start again with --copy PATH or --setup COMMAND"
}
