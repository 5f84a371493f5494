package control

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/repo"
	"omx/mcp-team/internal/team"
	"omx/shared/fault"
	"omx/shared/page"
	"omx/shared/proc"
)

// Integrated is the answer to Integrate.
type Integrated struct {
	JobID string `json:"jobId"`
	// Integrated says that the leader's checkout now has all the work on the team branch.
	Integrated   bool     `json:"integrated"`
	Branch       string   `json:"branch"`
	Head         string   `json:"head"` // the leader's
	FilesChanged int      `json:"filesChanged"`
	Conflicts    []string `json:"conflicts,omitempty"`
	// Checked says that the team's checks have passed on exactly the files of Head.
	Checked bool     `json:"checked"`
	LeftOut []string `json:"leftOut,omitempty"` // what the completed tasks made and no commit has
	Message string   `json:"message"`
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
	tip, err := j.Repo.Tip()
	if err != nil {
		return answer, err
	}
	head, err := j.Repo.WithOwnCommits(board.Head, tip)
	if err != nil {
		return answer, fmt.Errorf("nothing was integrated: %w", err)
	}
	var done repo.Integration
	if head != j.Repo.Base {
		done, err = j.Repo.Integrate(head, allowed)
	}
	if err != nil || len(done.Conflicts) > 0 { // the advice names the team branch
		err = cmp.Or(err, j.Repo.Publish(board.Head, tip))
	}
	if err != nil {
		return answer, fmt.Errorf("nothing was integrated: %w", err)
	}
	answer.Head, answer.FilesChanged = done.Head, len(done.Files)
	if len(done.Conflicts) > 0 {
		answer.Conflicts = page.Fit(done.Conflicts, page.ListBudget)
		answer.Message = "Nothing changed. To settle the conflicts by hand, run: git merge " + answer.Branch
		return answer, nil
	}
	if err := answer.conclude(j, board, head); err != nil || len(done.Files) == 0 {
		return answer, err
	}
	return answer, j.Update(ctx, func(tx *team.Tx) error { return tx.Emit(team.TeamIntegrated{Head: done.Head}) })
}

// conclude says what the checkout has, now that head is merged into it.
func (a *Integrated) conclude(j *job.Job, board team.Board, head string) error {
	standing, err := standingOf(j, board)
	if err != nil {
		return err
	}
	counts := board.Counts()
	a.Integrated = standing.isIntegrated()
	a.Checked = board.HeadChecks > 0 && a.Head != "" && j.Repo.SameFiles(a.Head, board.Head)
	var says []string
	switch {
	case head == j.Repo.Base:
		says = append(says, "No completed task has changed a file that a commit holds, so there is nothing to integrate.")
	case len(standing.Missing) > 0:
		says = append(says, "HEAD or the team branch moved during the merge; integrate again.")
	default:
		has := fmt.Sprintf("HEAD has the work of the completed tasks: %d of %d.", counts.Completed, counts.Total)
		if !a.Integrated {
			has = "HEAD has the team's commits, but the checkout lacks work in a submodule."
		}
		says = append(says, has, a.aboutChecks(board, head))
	}
	if len(standing.StaleSubmodules) > 0 {
		says = append(says, "The team moved "+strings.Join(standing.StaleSubmodules, ", ")+" to another commit; to get that, run: git submodule update --recursive")
	}
	for _, task := range board.Tasks {
		if task.Status == team.Completed {
			a.LeftOut = slices.Concat(a.LeftOut, task.LeftOut, task.InSubmodule)
		}
	}
	slices.Sort(a.LeftOut)
	a.LeftOut = page.Fit(slices.Compact(a.LeftOut), page.ListBudget/2)
	if len(a.LeftOut) > 0 {
		says = append(says, "No commit has "+page.Line(strings.Join(a.LeftOut, ", "), 200)+" (ignored, in .omx or in a submodule); copies are in "+j.Saved(""))
	}
	a.Message = strings.Join(says, " ")
	return nil
}

func (a *Integrated) aboutChecks(board team.Board, head string) string {
	switch {
	case a.Checked:
		return "The checks passed on exactly these files."
	case board.HeadChecks == 0:
		return "No check has run on the result."
	case head != board.Head:
		return "The checks have not run on the result, which also has commits made by hand on the team branch."
	}
	return "The checks have not run on the result, which also has your own changes since the team started."
}
