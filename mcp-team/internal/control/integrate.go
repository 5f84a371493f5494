package control

import (
	"context"
	"fmt"

	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/team"
	"omx/shared/fault"
	"omx/shared/page"
	"omx/shared/proc"
)

// Integrated is the answer to Integrate.
type Integrated struct {
	JobID string `json:"jobId"`
	// Integrated says that git now reaches the team branch from the leader's HEAD.
	Integrated   bool     `json:"integrated"`
	Branch       string   `json:"branch"`
	Head         string   `json:"head"` // the leader's
	FilesChanged int      `json:"filesChanged"`
	Conflicts    []string `json:"conflicts,omitempty"`
	Message      string   `json:"message"`
}

// Integrate merges the completed tasks' work into the leader's checkout.
func Integrate(ctx context.Context, caller Caller, j *job.Job) (Integrated, error) {
	own, err := caller.Sandbox()
	if err == nil {
		err = caller.mayDirect(j, "omx_run_team_integrate")
	}
	if err != nil {
		return Integrated{}, err
	}
	if j.Repo == nil {
		return Integrated{}, fault.New(fault.InvalidInput, "%s is in no git repository, so the workers edited it directly", j.Dir)
	}
	allowed := func(path string) error {
		if own.CanWrite(path) {
			return nil
		}
		return fault.New(fault.NotAllowed, "the team changed %s, which this session may not write; have the user run `%s integrate %s`", path, proc.Invocation(), j.ID)
	}
	_, _ = revive(ctx, j) // merging needs no supervisor, and status says if there is none
	var answer Integrated
	err = j.Alone(ctx, func() (err error) {
		answer, err = integrate(ctx, j, allowed)
		return err
	})
	return answer, err
}

func integrate(ctx context.Context, j *job.Job, allowed func(string) error) (Integrated, error) {
	answer := Integrated{JobID: j.ID, Branch: j.Repo.Branch()}
	board, err := j.Board()
	if err != nil {
		return answer, err
	}
	if board.Head == j.Repo.Base {
		answer.Message = "No completed task has changed a file, so there is nothing to integrate."
		return answer, nil
	}
	done, err := j.Repo.Integrate(board.Head, allowed)
	if err != nil {
		return answer, fmt.Errorf("nothing was integrated: %w", err)
	}
	answer.Head, answer.FilesChanged = done.Head, len(done.Files)
	if len(done.Conflicts) > 0 {
		answer.Conflicts = page.Fit(done.Conflicts, page.ListBudget)
		answer.Message = "Nothing changed. To settle the conflicts by hand, run: git merge " + answer.Branch
		return answer, j.Repo.Publish(board.Head)
	}
	missing, err := j.Repo.Missing(board.Head)
	if answer.Integrated = err == nil && len(missing) == 0; !answer.Integrated {
		answer.Message = "HEAD moved during the merge, and lacks the team's work; integrate again."
		return answer, err
	}
	counts := board.Counts()
	answer.Message = fmt.Sprintf("HEAD has the work of the completed tasks: %d of %d.", counts.Completed, counts.Total)
	if len(done.Files) == 0 {
		return answer, nil
	}
	return answer, j.Update(ctx, func(tx *team.Tx) error { return tx.Emit(team.TeamIntegrated{Head: done.Head}) })
}
