package repo

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"omx/shared/fault"
	"omx/shared/git"
	"omx/shared/project"
)

// Repo is the leader's checkout, as it was found when the team started.
type Repo struct {
	Top       string `json:"top"`
	GitDir    string `json:"git_dir"`
	CommonDir string `json:"common_dir"` // differs from GitDir if the leader is in a linked worktree
	Base      string `json:"base"`       // the commit that the team starts from
	Prefix    string `json:"prefix"`     // of all the team's branches
}

// Find returns the repository that holds dir, or nil if there is none.
func Find(dir string) (*Repo, error) {
	top, inGit := project.GitTop(dir)
	if !inGit {
		return nil, nil
	}
	if _, err := exec.LookPath("git"); err != nil {
		return nil, fault.New(fault.NotFound, "%s is in a git repository, but git is not on PATH", dir)
	}
	found := checkout{dir: top}
	tooOld := make(chan error, 1)
	go func() { tooOld <- found.checkVersion() }()
	output, err := found.git("rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir", "--verify", "--quiet", "HEAD")
	if err := <-tooOld; err != nil {
		return nil, err
	}
	lines := strings.Split(output, "\n")
	if answeredNo(err) {
		return nil, fault.New(fault.InvalidInput, "%s has no commit yet for the workers to start from; commit first", top)
	}
	if err != nil {
		return nil, err
	}
	if len(lines) != 3 {
		return nil, fault.New(fault.InvalidInput, "the path %q has a line break", top)
	}
	return &Repo{Top: top, GitDir: filepath.Clean(lines[0]), CommonDir: filepath.Clean(lines[1]), Base: lines[2]}, nil
}

func (c checkout) checkVersion() error {
	version, err := c.git("version")
	var major, minor int
	if n, _ := fmt.Sscanf(version, "git version %d.%d", &major, &minor); n == 2 && slices.Compare([]int{major, minor}, []int{2, 38}) < 0 {
		return fault.New(fault.NotAllowed, "a team needs git 2.38 to merge without touching a checkout, and this is %s", version)
	}
	return err
}

func (r *Repo) leader() checkout { return checkout{r.GitDir, r.Top} }

// Branch returns the name of the team branch.
func (r *Repo) Branch() string { return r.Prefix + "team" }

// Uncommitted returns the leader's changed paths. An untracked folder is one, however large.
func (r *Repo) Uncommitted() ([]string, error) { return r.leader().status("normal") }

// Merge returns the team's head with commit merged, or the files that conflict.
func (r *Repo) Merge(head, commit, message string) (merged string, conflicts []string, err error) {
	return r.leader().merge(head, commit, message)
}

// Publish moves the team branch forward to head. It leaves alone a branch on which
// someone has put commits of their own.
func (r *Repo) Publish(head string) error {
	git, ref := r.leader(), "refs/heads/"+r.Branch()
	current, err := git.git("rev-parse", "--verify", "--quiet", ref)
	if err != nil && !answeredNo(err) || current == head {
		return err
	}
	if current != "" {
		if forward, err := git.contains(head, current); !forward {
			return err
		}
	}
	_, err = git.git("update-ref", ref, head, current)
	return err
}

// Keep gives a commit a branch of its own, and returns the branch's name.
func (r *Repo) Keep(commit string) (string, error) {
	branch := r.Prefix + "kept-" + commit[:10]
	_, err := r.leader().git("update-ref", "refs/heads/"+branch, commit)
	return branch, err
}

// Missing returns the commits of the team's head that the leader's HEAD does not reach.
func (r *Repo) Missing(head string) (map[string]bool, error) {
	output, err := r.leader().git("rev-list", head, "^HEAD", "--")
	missing := make(map[string]bool)
	for commit := range strings.FieldsSeq(output) {
		missing[commit] = true
	}
	return missing, err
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
	merged, conflicts, err := own.merge(before, head, "Merge branch '"+r.Branch()+"'")
	if err != nil || conflicts != nil || merged == before {
		return Integration{Head: before, Conflicts: conflicts}, err
	}
	output, err := own.git("diff-tree", "-r", "-z", "--name-only", before, merged)
	if err != nil {
		return Integration{}, err
	}
	files := git.SplitNul(output)
	for _, file := range files {
		if err := allowed(filepath.Join(r.Top, file)); err != nil {
			return Integration{}, err
		}
	}
	_, err = own.git("merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", merged)
	return Integration{Head: merged, Files: files}, err
}

// Kept is work that a clean-up has left in place.
type Kept struct {
	Worktree string `json:"worktree,omitempty"`
	Branch   string `json:"branch,omitempty"`
	Reason   string `json:"reason"`
}

// Prune removes the worktrees and branches whose work is safe elsewhere: in the
// leader's HEAD or on the team branch. It returns how many, and names the rest.
func (r *Repo) Prune(head string, worktrees []Worktree) (removed int, kept []Kept, err error) {
	git := r.leader()
	missing, err := r.Missing(head)
	if err == nil && len(missing) > 0 {
		err = r.Publish(head)
	}
	if err != nil {
		return 0, nil, err
	}
	inUse := make(map[string]bool)
	for _, worktree := range worktrees {
		if !worktree.exists() {
			continue
		}
		if err := worktree.removeIfMerged(head); err != nil {
			inUse[worktree.Branch] = true
			kept = append(kept, Kept{worktree.Dir, worktree.Branch, err.Error()})
		} else {
			removed++
		}
	}
	branches, err := git.git("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads/"+r.Prefix)
	for line := range strings.Lines(branches) {
		branch, tip, _ := strings.Cut(strings.TrimSpace(line), " ")
		if inUse[branch] {
			continue
		}
		safe, _ := git.contains("HEAD", tip)
		if !safe && branch != r.Branch() {
			safe, _ = git.contains(head, tip)
		}
		if !safe {
			kept = append(kept, Kept{Branch: branch, Reason: "it has commits that the leader's HEAD lacks"})
		} else if _, err := git.git("branch", "-D", branch); err != nil {
			kept = append(kept, Kept{Branch: branch, Reason: err.Error()})
		} else {
			removed++
		}
	}
	return removed, kept, err
}
