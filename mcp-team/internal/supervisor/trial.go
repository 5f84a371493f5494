package supervisor

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/team"
	"omx/shared/page"
)

const (
	// triedChecks is how many distinct checks are tried.
	triedChecks = 10
	// trialBytes is how much of the checkout's other files is copied for the trial.
	trialBytes = 500 << 20
)

// tryChecks looks, once, for checks that need files which the checkout has and no worktree gets.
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
	if err != nil || len(lacking) == 0 {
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
	failures := make(map[string]string)
	for _, script := range checks {
		result, err := s.run(ctx, job.TrialRole, job.TrialRole, s.checksSandbox(board), script)
		if err != nil {
			return nil, err
		}
		if !result.Passed() && !result.TimedOut {
			failures[script] = result.Digest
		}
	}
	if len(failures) == 0 {
		return nil, nil
	}
	if _, err := own.Clean(true); err != nil {
		return nil, err
	}
	if err := own.Supply(own.SmallerThan(trialBytes, lacking)); err != nil {
		return nil, err
	}
	for _, script := range checks {
		digest, failed := failures[script]
		if !failed {
			continue
		}
		delete(failures, script)
		result, err := s.run(ctx, job.TrialRole, job.TrialRole, s.checksSandbox(board), script)
		if err != nil {
			return warnings, err
		}
		if result.Passed() {
			warnings = append(warnings, lackWarning(script, digest, lacking))
		}
	}
	return warnings, nil
}

// lackWarning names the lacking files that the check or its failure mentions, or else all.
func lackWarning(script, digest string, lacking []string) string {
	suspects := slices.DeleteFunc(slices.Clone(lacking), func(name string) bool {
		return !strings.Contains(script+"\n"+digest, path.Base(name))
	})
	if len(suspects) == 0 {
		suspects = lacking
	}
	return fmt.Sprintf("the check `%s` passes with the files of your checkout, and fails in a worktree, which lacks %s; "+
		"commit what it needs, or start again with --copy PATH or --setup COMMAND", page.Line(script, 100), page.Line(strings.Join(suspects, ", "), 200))
}
