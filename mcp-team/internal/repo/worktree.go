package repo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"omx/shared/git"
	"omx/shared/page"
)

// ErrNested says that a worktree holds a repository whose files no commit would keep.
var ErrNested = errors.New("a nested git repository cannot be committed")

// Worktree is one worker's checkout.
type Worktree struct {
	Dir    string
	Branch string
	repo   *Repo
}

// Worktree names a worker's checkout. Git names its own folder after the last
// element of dir, so that must be unique in the repository.
func (r *Repo) Worktree(worker, dir string) Worktree { return Worktree{dir, r.Prefix + worker, r} }

// checkout does not follow the worktree's .git file, which an agent might replace.
func (w Worktree) checkout() checkout {
	return checkout{filepath.Join(w.repo.CommonDir, "worktrees", filepath.Base(w.Dir)), w.Dir}
}

func (w Worktree) exists() bool {
	_, err := os.Lstat(w.Dir)
	return err == nil
}

// Create makes the worktree at a commit, in place of what an interrupted Create
// left. Call it only before the worker's first start.
func (w Worktree) Create(commit string) error {
	if err := w.remove(); err != nil {
		return err
	}
	_, err := w.repo.leader().git("worktree", "add", "--quiet", "-B", w.Branch, w.Dir, commit)
	return err
}

func (w Worktree) remove() error {
	return errors.Join(os.RemoveAll(w.Dir), os.RemoveAll(w.checkout().gitDir))
}

// Commit commits all that has changed. It returns the worktree's HEAD, or "" if
// that has nothing that head lacks.
func (w Worktree) Commit(head, message string) (string, error) {
	git := w.checkout()
	paths, err := git.changes()
	if err != nil {
		return "", err
	}
	for _, path := range paths {
		if strings.HasSuffix(path, "/") {
			return "", fmt.Errorf("%w: remove %s.git, or ignore the folder", ErrNested, path)
		}
	}
	return w.commit(head, message, paths)
}

func (w Worktree) commit(head, message string, paths []string) (string, error) {
	git := w.checkout()
	parent, err := git.head()
	if err != nil {
		return "", err
	}
	if len(paths) == 0 {
		if merged, err := git.contains(head, parent); merged || err != nil {
			return "", err
		}
		return parent, nil
	}
	if _, err := git.run(strings.Join(paths, "\x00"), nil, []string{"update-index", "--add", "--remove", "--replace", "-z", "--stdin"}); err != nil {
		return "", err
	}
	tree, err := git.git("write-tree")
	if err != nil {
		return "", err
	}
	commit, err := git.commitTree(tree, message, parent)
	if err != nil {
		return "", err
	}
	_, err = git.git("update-ref", "HEAD", commit, parent)
	return commit, err
}

// Reset brings the worktree to the team's head for a new task. What an unfinished
// task left there goes onto a branch of its own first.
func (w Worktree) Reset(head string) error {
	git := w.checkout()
	paths, err := git.changes()
	if err != nil {
		return err
	}
	leftover, err := w.commit(head, "Keep the unfinished work of "+w.Branch, paths)
	if leftover != "" && err == nil {
		_, err = w.repo.Keep(leftover)
	}
	if err == nil {
		_, err = git.git("checkout", "--quiet", "-B", w.Branch, head, "--")
	}
	return err
}

// removeIfMerged removes the worktree, or says why not.
func (w Worktree) removeIfMerged(head string) error {
	git := w.checkout()
	paths, err := git.changes()
	if err != nil {
		return err
	}
	if len(paths) > 0 {
		return fmt.Errorf("it has uncommitted changes: %s", page.Line(strings.Join(paths, ", "), 200))
	}
	if nested, err := w.hasNestedCheckout(); nested || err != nil {
		return errors.Join(err, errors.New("it has a submodule checked out, which may hold work"))
	}
	tip, err := git.head()
	if err != nil {
		return err
	}
	for _, holder := range []string{head, "HEAD"} {
		if merged, _ := w.repo.leader().contains(holder, tip); merged {
			return w.remove()
		}
	}
	return errors.New("it has commits that were not merged")
}

func (w Worktree) hasNestedCheckout() (bool, error) {
	output, err := w.checkout().git("ls-files", "-z", "--stage")
	for _, entry := range git.SplitNul(output) {
		if _, path, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, "160000 ") {
			if files, _ := os.ReadDir(filepath.Join(w.Dir, path)); len(files) > 0 {
				return true, nil
			}
		}
	}
	return false, err
}
