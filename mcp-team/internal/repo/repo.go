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

// BranchRoot starts the name of every team's branches.
const BranchRoot = "omx/"

const heads = "refs/heads/"

// Repo is the leader's checkout, as it was found when the team started.
type Repo struct {
	Top        string `json:"top"`
	GitDir     string `json:"git_dir"`
	CommonDir  string `json:"common_dir"`            // differs from GitDir if the leader is in a linked worktree
	Base       string `json:"base"`                  // the commit that the team starts from
	BaseBranch string `json:"base_branch,omitempty"` // the branch that was checked out then
	Prefix     string `json:"prefix"`                // of all the team's branches
}

// Find returns the repository that holds dir, or nil if there is none.
func Find(dir string) (*Repo, error) {
	top, inGit := project.Checkout(dir)
	if !inGit {
		return nil, nil
	}
	if _, err := exec.LookPath("git"); err != nil {
		return nil, fault.New(fault.NotFound, "%s is in a git repository, but git is not on PATH", dir)
	}
	found := checkout{dir: top}
	tooOld, branch := make(chan error, 1), make(chan string, 1)
	go func() { tooOld <- found.checkVersion() }()
	go func() { branch <- found.branch() }()
	output, err := found.git("rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir", "--verify", "--quiet", "HEAD")
	if err := <-tooOld; err != nil {
		return nil, err
	}
	lines := strings.Split(output, "\n")
	if git.AnsweredNo(err) {
		return nil, fault.New(fault.InvalidInput, "%s has no commit yet for the workers to start from; commit first", top)
	}
	if err != nil {
		return nil, err
	}
	if len(lines) != 3 {
		return nil, fault.New(fault.InvalidInput, "the path %q has a line break", top)
	}
	return &Repo{Top: top, GitDir: filepath.Clean(lines[0]), CommonDir: filepath.Clean(lines[1]), Base: lines[2], BaseBranch: <-branch}, nil
}

func (c checkout) checkVersion() error {
	version, err := c.git("version")
	var major, minor int
	if n, _ := fmt.Sscanf(version, "git version %d.%d", &major, &minor); n == 2 && slices.Compare([]int{major, minor}, []int{2, 38}) < 0 {
		return fault.New(fault.NotAllowed, "a team needs git 2.38 to merge without touching a checkout, and this is %s", version)
	}
	return err
}

// branch returns the branch that is checked out, or "" if HEAD is detached.
func (c checkout) branch() string {
	ref, _ := c.git("symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(ref, heads)
}

func (r *Repo) leader() checkout { return checkout{gitDir: r.GitDir, dir: r.Top} }

// Merge returns head with commit merged, or the files that conflict.
func (r *Repo) Merge(head, commit, message string) (merged string, conflicts []string, err error) {
	return r.leader().merge(head, commit, message)
}

// Contains reports whether commit is reachable from tip.
func (r *Repo) Contains(tip, commit string) (bool, error) { return r.leader().contains(tip, commit) }
