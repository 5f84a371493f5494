package repo

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Worktree is a checkout of the team's: a worker's, or one for checks.
type Worktree struct {
	Dir    string
	Branch string // empty for a detached one
	Repo   *Repo
}

// Worktree names a checkout, on the branch of a worker if one is given. Git names its own
// folder after the last element of dir, so that must be unique in the repository.
func (r *Repo) Worktree(dir, worker string) Worktree {
	if worker == "" {
		return Worktree{Dir: dir, Repo: r}
	}
	return Worktree{dir, r.Prefix + worker, r}
}

// checkout does not follow the worktree's .git file, which an agent might replace.
func (w Worktree) checkout() checkout {
	return checkout{gitDir: filepath.Join(w.Repo.CommonDir, "worktrees", filepath.Base(w.Dir)), dir: w.Dir}
}

// Exists reports whether the worktree's folder is there.
func (w Worktree) Exists() bool {
	_, err := os.Lstat(w.Dir)
	return err == nil
}

// onBranch returns the flags that put a checkout on the worktree's branch.
func (w Worktree) onBranch() []string {
	if w.Branch == "" {
		return []string{"--detach"}
	}
	return []string{"-B", w.Branch}
}

// Create makes the worktree at the team's first commit, in place of whatever is there.
func (w Worktree) Create() error {
	if err := w.Remove(); err != nil {
		return err
	}
	args := append([]string{"worktree", "add", "--quiet"}, w.onBranch()...)
	if _, err := w.Repo.leader().git(append(args, w.Dir, w.Repo.Base)...); err != nil {
		return err
	}
	return w.syncSubmodules(true)
}

// Remove deletes the worktree with all that is in it.
func (w Worktree) Remove() error {
	return errors.Join(RemoveAll(w.Dir), os.RemoveAll(w.checkout().gitDir))
}

// Commit commits paths, and ends a merge if one is open. Of the new files that an agent has
// staged, it takes back those in unstage. It returns the worktree's HEAD, which was parent.
func (w Worktree) Commit(parent, message string, paths, unstage []string) (string, error) {
	own, merging := w.checkout(), w.mergeHead()
	if len(unstage) > 0 {
		if _, err := own.run(strings.Join(unstage, "\x00"), nil, "update-index", "--force-remove", "-z", "--stdin"); err != nil {
			return "", err
		}
	}
	if len(paths) == 0 && merging == "" {
		return parent, nil
	}
	if _, err := own.run(strings.Join(paths, "\x00"), nil, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
		return "", err
	}
	tree, err := own.git("write-tree")
	if err != nil {
		return "", err
	}
	parents := []string{parent}
	if merging != "" {
		parents = []string{merging, parent} // so that first parents lead along the team branch
	}
	commit, err := own.commitTree(tree, message, parents...)
	if err != nil {
		return "", err
	}
	if _, err = own.git("update-ref", "HEAD", commit, parent); err == nil && merging != "" {
		_, err = own.git("merge", "--quit")
	}
	return commit, err
}

// mergeHead returns the commit that is being merged, or "".
func (w Worktree) mergeHead() string {
	text, _ := os.ReadFile(filepath.Join(w.checkout().gitDir, "MERGE_HEAD")) // it is missing unless a merge is open
	commit, _, _ := strings.Cut(string(text), "\n")
	return commit
}

// OpenMerge merges head into the committed worktree as git would for a person, and
// leaves the conflicts in its files. The next Commit ends the merge.
func (w Worktree) OpenMerge(head string) error {
	// The options of the user's merges could settle a conflict unseen, or refuse this one.
	_, err := w.checkout().run("", teamIdentity(), "merge", "--quiet", "--no-ff", "--no-commit", "--no-squash", "--no-autostash",
		"--no-verify-signatures", "--no-rerere-autoupdate", "--strategy=ort", head)
	if err != nil && w.mergeHead() == "" {
		return err
	}
	return w.syncSubmodules(false)
}

// Advance moves the committed worktree to a commit that contains its HEAD.
func (w Worktree) Advance(commit string) error {
	if _, err := w.checkout().git("merge", "--quiet", "--ff-only", "--no-autostash", "--no-verify-signatures", commit); err != nil {
		return err
	}
	return w.syncSubmodules(false)
}

// Reset makes the tracked files those of a commit. Changes to them are lost, so commit first.
func (w Worktree) Reset(commit string) error {
	args := append([]string{"checkout", "--quiet", "--force"}, w.onBranch()...)
	if _, err := w.checkout().git(append(args, commit, "--")...); err != nil {
		return err
	}
	return w.syncSubmodules(true)
}

// KeepBranch keeps the commits of the worker's branch if an agent has left that for another.
func (w Worktree) KeepBranch(head string) error { return w.Repo.keepUnlessIn(head, heads+w.Branch) }

// staleLock is an age that the lock of a living git does not reach.
const staleLock = 10 * time.Second

// Unlock removes the locks that git leaves in the worktree's git folder when the machine stops.
// Call it only while no agent runs in the worktree.
func (w Worktree) Unlock() {
	gitDir := w.checkout().gitDir
	branchLock := filepath.Join(w.Repo.CommonDir, heads+w.Branch+".lock")
	for _, lock := range []string{filepath.Join(gitDir, "index.lock"), filepath.Join(gitDir, "HEAD.lock"), branchLock} {
		if info, err := os.Stat(lock); err == nil && time.Since(info.ModTime()) > staleLock {
			os.Remove(lock)
		}
	}
}

// StillInConflict returns those of files that hold more conflict markers than they do at head.
func (w Worktree) StillInConflict(head string, files []string) ([]string, error) {
	if len(files) == 0 {
		return nil, nil
	}
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var unresolved []string
	for _, file := range files {
		if info, err := root.Lstat(file); err != nil || !info.Mode().IsRegular() {
			continue
		}
		text, err := root.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if markers := countMarkers(string(text)); markers > 0 {
			theirs, _ := w.checkout().git("cat-file", "blob", cmp.Or(w.mergeHead(), head)+":"+file) // the team may lack the file
			if markers > countMarkers(theirs) {
				unresolved = append(unresolved, file)
			}
		}
	}
	return unresolved, nil
}

// countMarkers counts the lines that open or close a conflict of OpenMerge's.
func countMarkers(text string) (count int) {
	const commitLength = 40 // or more
	for line := range strings.Lines(text) {
		marker, label, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		label, _, _ = strings.Cut(label, ":") // a renamed file has its path there
		opens := strings.HasPrefix(marker, "<<<<<<<") && label == "HEAD"
		closes := strings.HasPrefix(marker, ">>>>>>>") && len(label) >= commitLength
		if opens || closes {
			count++
		}
	}
	return count
}

// RemoveAll is os.RemoveAll for a tree that may have read-only folders, as Go's module cache does.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(folder string, entry os.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(folder, 0o700) // what stays read-only is reported below
		}
		return nil
	})
	return os.RemoveAll(path)
}
