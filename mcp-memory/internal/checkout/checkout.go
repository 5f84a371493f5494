// Package checkout asks git what has become of files in a working tree. Where git is
// missing or fails, it answers as for a folder that has no commits.
package checkout

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"omx/shared/git"
	"omx/shared/githead"
	"omx/shared/project"
)

// gitDeadline keeps a stuck git from holding the memory's lock.
const gitDeadline = 5 * time.Second

// Checkout is a working tree. The zero value stands for a folder outside git.
type Checkout struct {
	Top    string
	gitDir githead.Folder
}

// Of returns the checkout that holds the real path dir.
func Of(dir string) Checkout {
	top, ok := project.Checkout(dir)
	if !ok {
		return Checkout{}
	}
	return Checkout{top, githead.Of(top)}
}

// Exists reports whether the folder is in git.
func (c Checkout) Exists() bool { return c.Top != "" }

// Git runs git at the top of the checkout, and returns what it printed. Finding nothing
// is no error.
func (c Checkout) Git(input string, args ...string) (string, error) {
	if !c.Exists() {
		return "", nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), gitDeadline)
	defer cancel()
	output, err := git.Call{Dir: c.Top, GitDir: string(c.gitDir), Input: input}.Run(ctx, args...)
	if git.AnsweredNo(err) {
		return output, nil
	}
	return output, err
}

// Tracked returns those of the names in a folder that git's index has.
func (c Checkout) Tracked(folder string, names ...string) (tracked []string) {
	args := []string{"ls-files", "-z", "--"}
	for _, name := range names {
		args = append(args, ":(literal)"+c.nameOf(filepath.Join(folder, name)))
	}
	listed, _ := c.Git("", args...)
	for _, file := range git.SplitNul(listed) {
		tracked = append(tracked, filepath.Base(file))
	}
	return tracked
}

// Worktrees returns the top of each of the repository's checkouts.
func (c Checkout) Worktrees() (tops []string) {
	listed, _ := c.Git("", "worktree", "list", "--porcelain")
	for line := range strings.Lines(listed) {
		if top, ok := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "worktree "); ok {
			tops = append(tops, filepath.Clean(top))
		}
	}
	return tops
}

// HasCommit reports whether the repository has the commit.
func (c Checkout) HasCommit(id string) bool {
	found, _ := c.Git(id+"\n", "cat-file", "--batch-check=%(objecttype)")
	return found == "commit\n"
}

// Versions returns the file's text in each of the revisions, or "" where they lack it.
// The revisions ":1", ":2" and ":3" are the base, ours and theirs of a conflict.
func (c Checkout) Versions(path string, revisions ...string) []string {
	var wanted strings.Builder
	for _, revision := range revisions {
		wanted.WriteString(revision + ":" + c.nameOf(path) + "\n")
	}
	output, _ := c.Git(wanted.String(), "cat-file", "--batch=%(objectsize)")
	texts := make([]string, len(revisions))
	for i := range texts {
		var header string
		header, output, _ = strings.Cut(output, "\n")
		if size, err := strconv.Atoi(header); err == nil && size < len(output) {
			texts[i], output = output[:size], output[size+1:]
		}
	}
	return texts
}

// CommitsOf returns the latest commits on any branch that changed the file since a time.
// A stash is on no branch.
func (c Checkout) CommitsOf(path string, since time.Time) []string {
	const most = "50"
	ids, _ := c.Git("", "rev-list", "--max-count="+most, "--since="+since.Format(time.RFC3339), "--full-history",
		"--branches", "--remotes", "--ignore-missing", "HEAD", "--", ":(literal)"+c.nameOf(path))
	return slices.Collect(strings.FieldsSeq(ids))
}

func (c Checkout) nameOf(path string) string {
	name, _ := filepath.Rel(c.Top, path) // both are absolute
	return filepath.ToSlash(name)
}
