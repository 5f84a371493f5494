package repo

import (
	"slices"
	"strings"
)

// Kept is work that a clean-up has left in place, or has saved.
type Kept struct {
	Worktree string   `json:"worktree,omitempty"`
	Branch   string   `json:"branch,omitempty"`
	Saved    string   `json:"saved,omitempty"` // the folder with copies of Files
	Files    []string `json:"files,omitempty"`
	Reason   string   `json:"reason"`
}

// PruneBranches deletes the team's branches whose commits another branch has: one of the
// user's, the team branch or a task's. It returns how many, and names the rest but for those in use.
func (r *Repo) PruneBranches(inUse []string) (removed int, kept []Kept, err error) {
	own := r.leader()
	branches, err := own.git("for-each-ref", "--format=%(refname:lstrip=2)", heads+r.Prefix)
	if err != nil {
		return 0, nil, err
	}
	for branch := range strings.FieldsSeq(branches) {
		if slices.Contains(inUse, branch) {
			continue
		}
		holders, err := own.git("for-each-ref", "--format=%(refname:lstrip=2)", "--contains", heads+branch, heads)
		lasts := func(holder string) bool {
			if strings.HasPrefix(holder, r.taskBranch("")) {
				return !strings.HasPrefix(branch, r.taskBranch("")) && branch != r.Branch()
			}
			return holder != branch && (holder == r.Branch() || !strings.HasPrefix(holder, BranchRoot))
		}
		switch {
		case err != nil:
		case slices.ContainsFunc(strings.Fields(holders), lasts):
			_, err = own.git("branch", "-D", branch)
		case r.HasWork(heads + branch):
			kept = append(kept, Kept{Branch: branch, Reason: "HEAD has its work, but no other branch has its commits"})
			continue
		default:
			kept = append(kept, Kept{Branch: branch, Reason: "it has commits that the leader's HEAD lacks"})
			continue
		}
		if err != nil {
			kept = append(kept, Kept{Branch: branch, Reason: err.Error()})
		} else {
			removed++
		}
	}
	return removed, kept, nil
}

// KeptInSubmodules names the branches that KeepSubmoduleCommits has made.
func (r *Repo) KeptInSubmodules() (kept []Kept) {
	var walk func(parent checkout, below string)
	walk = func(parent checkout, below string) {
		links, _ := parent.gitlinks() // those branches stay, named or not
		for _, link := range links {
			sub := r.submodule(below + link.path)
			if sub.gitDir == "" {
				continue
			}
			branches, _ := sub.git("for-each-ref", "--format=%(refname:lstrip=2)", heads+r.Prefix)
			for branch := range strings.FieldsSeq(branches) {
				kept = append(kept, Kept{Branch: branch, Reason: "it has a worker's commits in the submodule " + below + link.path})
			}
			walk(sub, below+link.path+"/")
		}
	}
	walk(r.leader(), "")
	return kept
}
