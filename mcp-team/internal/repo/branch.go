package repo

import (
	"strings"

	"omx/shared/fault"
	"omx/shared/page"
)

// Branch returns the name of the team branch.
func (r *Repo) Branch() string { return r.Prefix + "team" }

// spareBranch holds the team's head while the team branch cannot be moved.
func (r *Repo) spareBranch() string { return r.Prefix + "queue" }

// Tip is the team branch as git has it.
type Tip struct {
	Commit     string // empty if there is no such branch
	CheckedOut bool
}

// Tip looks at the team branch.
func (r *Repo) Tip() (Tip, error) {
	line, err := r.leader().git("for-each-ref", "--format=%(objectname) %(worktreepath)", heads+r.Branch())
	commit, worktree, _ := strings.Cut(line, " ")
	return Tip{commit, worktree != ""}, err
}

// WithOwnCommits returns the team's head together with whatever a person has committed
// on the team branch.
func (r *Repo) WithOwnCommits(head string, tip Tip) (string, error) {
	if tip.Commit == "" {
		return head, nil
	}
	merged, conflicts, err := r.Merge(head, tip.Commit, "Merge the commits made by hand on "+r.Branch())
	if conflicts != nil {
		err = fault.New("merge_conflict", "the commits made by hand on %s conflict with the team's work in %s; on that branch, run: git merge %s",
			r.Branch(), page.Line(strings.Join(conflicts, ", "), 200), head)
	}
	return merged, err
}

// Publish moves the team branch forward from tip to head. It leaves alone a branch that
// has other commits, or that is checked out: there the move would look like an edit that undoes it.
func (r *Repo) Publish(head string, tip Tip) error {
	own := r.leader()
	if tip.Commit == head {
		return nil
	}
	forward := true
	if tip.Commit != "" {
		base, err := own.git("merge-base", tip.Commit, head)
		if err != nil || base == head {
			return err
		}
		forward = base == tip.Commit
	}
	if forward && !tip.CheckedOut {
		_, err := own.git("update-ref", heads+r.Branch(), head, tip.Commit)
		return err
	}
	_, err := own.git("update-ref", heads+r.spareBranch(), head)
	return err
}

// Secure brings the team branch up to head. It makes that branch again only if no other has head.
func (r *Repo) Secure(head string) error {
	tip, err := r.Tip()
	if err != nil {
		return err
	}
	holders, _ := r.leader().git("for-each-ref", "--count=1", "--contains", head, heads) // git may have collected it
	if tip.Commit == "" && holders != "" {
		return nil
	}
	if known, err := r.leader().resolve(head); known == "" {
		return err
	}
	return r.Publish(head, tip)
}

// Keep gives a commit a branch of its own, and returns the branch's name.
func (r *Repo) Keep(commit string) (string, error) {
	branch := r.keptBranch(commit)
	_, err := r.leader().git("update-ref", heads+branch, commit)
	return branch, err
}

func (r *Repo) keptBranch(commit string) string { return r.Prefix + "kept-" + commit[:10] }

func (r *Repo) taskBranch(id string) string { return r.Prefix + "kept-task-" + id }

// KeepTask puts a task's unfinished work on the task's branch, and returns the branch's name.
func (r *Repo) KeepTask(id, commit string) (string, error) {
	branch := r.taskBranch(id)
	if err := r.keepUnlessIn(commit, heads+branch); err != nil {
		return "", err
	}
	_, err := r.leader().git("update-ref", heads+branch, commit)
	return branch, err
}

// keepUnlessIn keeps the commit of a ref that is about to move, unless holder reaches it.
func (r *Repo) keepUnlessIn(holder, ref string) error {
	commit, err := r.leader().resolve(ref)
	if err != nil || commit == "" {
		return err
	}
	if held, err := r.Contains(holder, commit); held || err != nil {
		return err
	}
	_, err = r.Keep(commit)
	return err
}
