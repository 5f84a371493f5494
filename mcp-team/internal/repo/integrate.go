package repo

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"omx/shared/fault"
)

// Standing is how much of the team's work the leader's HEAD has.
type Standing struct {
	// Missing holds the team's commits whose work it lacks.
	Missing map[string]bool
	// ByHand says that it has all the work without the commits, as after a squash or a rebase.
	ByHand bool
	// StaleSubmodules are checked out at an older commit than the team moved them to.
	StaleSubmodules []string
}

// Standing compares the leader's HEAD with head.
func (r *Repo) Standing(head string) (Standing, error) {
	standing := Standing{Missing: make(map[string]bool)}
	if head == r.Base {
		return standing, nil
	}
	output, err := r.leader().git("rev-list", head, "^HEAD", "^"+r.Base, "--")
	if err != nil {
		return standing, err
	}
	standing.ByHand = output != "" && r.mergedByHand(head)
	if !standing.ByHand {
		for commit := range strings.FieldsSeq(output) {
			standing.Missing[commit] = true
		}
	}
	standing.StaleSubmodules, err = r.staleSubmodules(head)
	return standing, err
}

// HasWork reports whether the leader's HEAD has a commit's work, with or without the commit.
func (r *Repo) HasWork(commit string) bool {
	merged, _ := r.Contains("HEAD", commit) // git may have collected a commit that no branch holds
	return merged || r.mergedByHand(commit)
}

// lookBack is how many of the leader's commits are tried as the one that took the team's work.
const lookBack = 50

// mergedByHand reports whether the leader's HEAD has the changes of head. If git cannot tell, it has not.
func (r *Repo) mergedByHand(head string) bool {
	own := r.leader()
	base, err := own.git("merge-base", "HEAD", head)
	if descends, _ := own.contains(base, r.Base); err != nil || !descends {
		base = r.Base
	}
	changed, err := own.differing(base, head)
	if err != nil {
		return false
	}
	if held, clean := r.holdsChanges("HEAD", base, head, changed); held || clean {
		return held
	}
	// The lines have been edited since, so look for the commit that brought them.
	earlier, _ := own.run("HEAD\n^"+base+"\n--\n"+strings.Join(changed, "\n")+"\n", []string{"GIT_LITERAL_PATHSPECS=1"}, "rev-list", "--reverse", "--stdin")
	candidates := strings.Fields(earlier)
	return slices.ContainsFunc(candidates[:min(len(candidates), lookBack)], func(commit string) bool {
		held, _ := r.holdsChanges(commit, base, head, changed)
		return held
	})
}

// holdsChanges reports whether applying the changes from base to head would leave a commit as it
// is. If not, clean says that this is certain, because they do not conflict with the commit's own.
func (r *Repo) holdsChanges(commit, base, head string, changed []string) (held, clean bool) {
	own := r.leader()
	differing, err := own.differing(commit, head)
	if err != nil {
		return false, true
	}
	// Both lists are sorted.
	differing = slices.DeleteFunc(differing, func(path string) bool { return !inSorted(changed, path) })
	if len(differing) == 0 {
		return true, true
	}
	touched, err := own.differing(base, commit)
	if err != nil || slices.ContainsFunc(differing, func(path string) bool { return !inSorted(touched, path) }) {
		return false, true
	}
	// This commit has the same files, and makes git merge from base.
	standIn, err := own.commitTree(commit+"^{tree}", "Compare", base)
	if err != nil {
		return false, true
	}
	tree, conflicts, err := own.mergeTree(standIn, head)
	if err != nil || conflicts != nil {
		return false, err != nil
	}
	return r.SameFiles(commit, tree), true
}

func inSorted(paths []string, path string) bool {
	_, found := slices.BinarySearch(paths, path)
	return found
}

// SameFiles reports whether two commits or trees are known to have the same content.
func (r *Repo) SameFiles(a, b string) bool {
	differing, err := r.leader().differing(a, b)
	return err == nil && len(differing) == 0
}

// Integration is how Integrate ended.
type Integration struct {
	Head      string   // the leader's HEAD afterwards
	Files     []string // that changed
	Conflicts []string // if there are any, nothing changed
}

// Integrate merges head into the leader's checkout, whole or not at all. Git
// refuses to overwrite uncommitted work, and allowed may refuse a path.
func (r *Repo) Integrate(head string, allowed func(path string) error) (Integration, error) {
	own := r.leader()
	before, err := own.head()
	if err != nil {
		return Integration{}, err
	}
	if r.HasWork(head) {
		return Integration{Head: before}, nil
	}
	if err := r.refuseOtherBranch(before); err != nil {
		return Integration{}, err
	}
	merged, conflicts, err := own.merge(before, head, "Merge branch '"+r.Branch()+"'")
	if err != nil || conflicts != nil {
		return Integration{Head: before, Conflicts: conflicts}, err
	}
	files, err := own.differing(before, merged)
	if err != nil {
		return Integration{}, err
	}
	for _, file := range files {
		if err := allowed(filepath.Join(r.Top, file)); err != nil {
			return Integration{}, err
		}
	}
	_, err = own.git("merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", merged)
	return Integration{Head: merged, Files: files}, err
}

// refuseOtherBranch refuses a merge that would bring along commits from before the team's start.
func (r *Repo) refuseOtherBranch(head string) error {
	if has, err := r.Contains(head, r.Base); has || err != nil {
		return err
	}
	here, start := r.leader().branch(), r.Base[:10]
	advice := "To take only the team's changes, run: git diff --binary " + start + " " + r.Branch() + " | git apply --3way"
	if r.BaseBranch != "" && r.BaseBranch != here {
		start = r.BaseBranch
		advice = "Switch back to " + start + " and integrate again. " + advice
	}
	return fault.New("other_branch", "the team started from %s, which has commits that %s lacks, and a merge would bring those along. %s",
		start, cmp.Or(here, "HEAD"), advice)
}
