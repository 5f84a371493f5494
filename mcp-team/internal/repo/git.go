// Package repo does a team's work in git: worktrees, commits for the workers, the
// team branch, and the merge into the leader's checkout.
//
// Git runs outside every sandbox, on folders that agents write. So each call names
// its git folder, and never follows a .git file to one that an agent could have made.
package repo

import (
	"context"
	"strings"

	"omx/shared/git"
)

// checkout is a working tree and the git folder that belongs to it.
type checkout struct {
	gitDir, dir string
	// untrusted is set for a submodule, whose git folder may lie among the project's files.
	untrusted bool
}

func (c checkout) git(args ...string) (string, error) { return c.run("", nil, args...) }

func (c checkout) run(input string, env []string, args ...string) (string, error) {
	output, err := c.raw(input, env, args...)
	return strings.TrimSuffix(output, "\n"), err
}

// raw is never cancelled: a killed git would leave its lock files behind.
func (c checkout) raw(input string, env []string, args ...string) (string, error) {
	call := git.Call{Dir: c.dir, GitDir: c.gitDir, Input: input, Env: env, TrustConfig: !c.untrusted}
	return call.Run(context.Background(), args...)
}

// list returns the entries that a command prints with -z.
func (c checkout) list(args ...string) ([]string, error) {
	output, err := c.raw("", nil, args...)
	return git.SplitNul(output), err
}

func (c checkout) head() (string, error) { return c.git("rev-parse", "--verify", "HEAD") }

// resolve returns the commit that a name stands for, or "" if there is none.
func (c checkout) resolve(name string) (string, error) {
	commit, err := c.git("rev-parse", "--verify", "--quiet", name+"^{commit}")
	if git.AnsweredNo(err) {
		return "", nil
	}
	return commit, err
}

// contains reports whether commit is reachable from tip.
func (c checkout) contains(tip, commit string) (bool, error) {
	if tip == commit {
		return true, nil
	}
	_, err := c.git("merge-base", "--is-ancestor", commit, tip)
	if git.AnsweredNo(err) {
		return false, nil
	}
	return err == nil, err
}

// differing returns the paths that differ between two commits or trees.
func (c checkout) differing(from, to string) ([]string, error) {
	return c.list("diff-tree", "-r", "-z", "--name-only", from, to)
}

// teamIdentity stands in for a user whom git does not know.
func teamIdentity() []string {
	return []string{
		"GIT_AUTHOR_NAME=OMX team", "GIT_AUTHOR_EMAIL=team@omx.invalid",
		"GIT_COMMITTER_NAME=OMX team", "GIT_COMMITTER_EMAIL=team@omx.invalid",
	}
}

// commitTree makes a commit as the user, or as the team if git does not know the user.
func (c checkout) commitTree(tree, message string, parents ...string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	commit, err := c.run(message+"\n", nil, args...)
	if err == nil {
		return commit, nil
	}
	return c.run(message+"\n", teamIdentity(), args...)
}

// merge returns a commit that has both others, or the files in which they
// conflict. It touches no branch and no working tree.
func (c checkout) merge(ours, theirs, message string) (commit string, conflicts []string, err error) {
	if ours == theirs {
		return ours, nil, nil
	}
	switch base, err := c.git("merge-base", ours, theirs); {
	case err != nil:
		return "", nil, err
	case base == ours:
		return theirs, nil, nil
	case base == theirs:
		return ours, nil, nil
	}
	tree, conflicts, err := c.mergeTree(ours, theirs)
	if err != nil || conflicts != nil {
		return "", conflicts, err
	}
	commit, err = c.commitTree(tree, message, ours, theirs)
	return commit, nil, err
}

func (c checkout) mergeTree(ours, theirs string) (tree string, conflicts []string, err error) {
	fields, err := c.list("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
	switch {
	case git.AnsweredNo(err) && len(fields) > 1:
		return "", fields[1:], nil
	case git.AnsweredNo(err) && len(fields) == 1: // a renamed folder can conflict in no one file
		return "", []string{"."}, nil
	case err != nil:
		return "", nil, err
	}
	return fields[0], nil, nil
}
