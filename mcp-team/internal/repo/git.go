// Package repo does a team's work in git: worktrees, commits for the workers, the
// team branch, and the merge into the leader's checkout.
//
// Git runs outside every sandbox, on folders that agents write. So each call names
// its git folder, runs no hook or monitor, and never enters a nested repository.
package repo

import (
	"context"
	"errors"
	"os/exec"
	"strings"

	"omx/shared/git"
)

// checkout is a working tree and the git folder that belongs to it.
type checkout struct{ gitDir, dir string }

func (c checkout) git(args ...string) (string, error) { return c.run("", nil, args) }

// run is never cancelled: a killed git would leave its lock files behind.
func (c checkout) run(input string, env, args []string) (string, error) {
	output, err := git.Call{Dir: c.dir, GitDir: c.gitDir, Input: input, Env: env, TrustConfig: true}.Run(context.Background(), args...)
	return strings.TrimSuffix(output, "\n"), err
}

// answeredNo reports whether git ended with the code 1, which is an answer and no failure.
func answeredNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

func (c checkout) head() (string, error) { return c.git("rev-parse", "--verify", "HEAD") }

// contains reports whether commit is reachable from tip.
func (c checkout) contains(tip, commit string) (bool, error) {
	if tip == commit {
		return true, nil
	}
	_, err := c.git("merge-base", "--is-ancestor", commit, tip)
	if answeredNo(err) {
		return false, nil
	}
	return err == nil, err
}

// changes returns the paths that differ from HEAD. A nested repository that git
// does not track ends in a slash. Our own untracked data does not count.
func (c checkout) changes() ([]string, error) { return c.status("all") }

// status is changes with git's choice of how far to go into untracked folders.
func (c checkout) status(untracked string) ([]string, error) {
	output, err := c.git("status", "--porcelain", "-z", "--untracked-files="+untracked, "--ignore-submodules=dirty", "--no-renames")
	var paths []string
	for _, entry := range git.SplitNul(output) {
		if path := entry[3:]; !strings.HasPrefix(entry, "??") || !strings.Contains("/"+path, "/.omx/") {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// commitTree makes a commit as the user, or as the team if git does not know the user.
func (c checkout) commitTree(tree, message string, parents ...string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	commit, err := c.run(message+"\n", nil, args)
	if err == nil {
		return commit, nil
	}
	return c.run(message+"\n", []string{
		"GIT_AUTHOR_NAME=OMX team", "GIT_AUTHOR_EMAIL=team@omx.invalid",
		"GIT_COMMITTER_NAME=OMX team", "GIT_COMMITTER_EMAIL=team@omx.invalid",
	}, args)
}

// merge returns a commit that has both others, or the files in which they
// conflict. It touches no branch and no working tree.
func (c checkout) merge(ours, theirs, message string) (commit string, conflicts []string, err error) {
	switch base, err := c.git("merge-base", ours, theirs); {
	case err != nil:
		return "", nil, err
	case base == ours:
		return theirs, nil, nil
	case base == theirs:
		return ours, nil, nil
	}
	output, err := c.git("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
	fields := git.SplitNul(output)
	if answeredNo(err) && len(fields) > 1 {
		return "", fields[1:], nil
	}
	if err != nil {
		return "", nil, err
	}
	commit, err = c.commitTree(fields[0], message, ours, theirs)
	return commit, nil, err
}
