package repo

import (
	"os"
	"strconv"
	"strings"

	"omx/shared/git"
)

// Status is how a working tree differs from its HEAD. A path that ends in a slash
// is a folder: an ignored one, or a nested repository.
type Status struct {
	Branch  string // that is checked out
	Head    string
	Changed []string // in HEAD, and changed, deleted or in conflict
	New     []string // not in HEAD, and not ignored
	Staged  []string // those of New that are in the index already
	Ignored []string
}

// The number of fields before the path, in each kind of line of git's status.
const (
	changedFields  = 8
	unmergedFields = 10
)

// status takes git's choice of how far to go into untracked folders: "normal" or "all".
func (c checkout) status(untracked string) (Status, error) {
	entries, err := c.list("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames",
		"--untracked-files="+untracked, "--ignored=matching", "--ignore-submodules=dirty")
	var status Status
	for _, entry := range entries {
		switch entry[0] {
		case '#':
			if head, ok := strings.CutPrefix(entry, "# branch.oid "); ok {
				status.Head = head
			}
			if branch, ok := strings.CutPrefix(entry, "# branch.head "); ok {
				status.Branch = branch
			}
		case '1':
			fields := strings.SplitN(entry, " ", changedFields+1)
			if strings.Contains(fields[1], "A") {
				status.New = append(status.New, fields[changedFields])
				status.Staged = append(status.Staged, fields[changedFields])
			} else {
				status.Changed = append(status.Changed, fields[changedFields])
			}
		case 'u':
			status.Changed = append(status.Changed, strings.SplitN(entry, " ", unmergedFields+1)[unmergedFields])
		case '?':
			status.New = append(status.New, entry[2:])
		case '!':
			status.Ignored = append(status.Ignored, entry[2:])
		}
	}
	return status, err
}

// Status looks at the leader's checkout. An untracked folder is one entry, however large.
func (r *Repo) Status() (Status, error) { return r.leader().status("normal") }

// Status looks at the worktree, and names each new file.
func (w Worktree) Status() (Status, error) { return w.checkout().status("all") }

// AllUntracked returns all that the index lacks, ignored or not, in the submodules too.
// A folder is one entry, even if it is empty.
func (w Worktree) AllUntracked() ([]string, error) {
	others := []string{"ls-files", "-z", "--others", "--directory"}
	all, err := w.checkout().list(others...)
	if err != nil {
		return nil, err
	}
	err = w.eachSubmodule(func(sub *submodule) (err error) {
		var names []string
		if sub.own.gitDir != "" {
			names, err = sub.own.list(others...)
		} else if entries, err := os.ReadDir(sub.own.dir); err == nil {
			for _, entry := range entries {
				names = append(names, entry.Name())
			}
		}
		for _, name := range names {
			all = append(all, sub.path+"/"+name)
		}
		return err
	})
	return all, err
}

// Tracked returns the paths in the worktree's index.
func (w Worktree) Tracked() ([]string, error) { return w.checkout().list("ls-files", "-z") }

// AddedBy returns the files that a commit has and the worktree's HEAD lacks.
func (w Worktree) AddedBy(commit string) ([]string, error) {
	return w.checkout().list("diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", "HEAD", commit)
}

// Tracks reports whether the team's first commit has a file or folder.
func (r *Repo) Tracks(path string) (bool, error) {
	entry, err := r.leader().run("", []string{"GIT_LITERAL_PATHSPECS=1"}, "ls-tree", r.Base, "--", path)
	return entry != "", err
}

// Diffstat is the size of a change.
type Diffstat struct {
	Files   int `json:"files"`
	Added   int `json:"added"` // lines
	Deleted int `json:"deleted"`
}

// Diffstat measures the changes to tracked files since the worktree left the team's head.
// It also returns the untracked files that are not ignored. It writes nothing.
func (w Worktree) Diffstat(head string) (stat Diffstat, untracked []string, err error) {
	own := w.checkout()
	since := w.mergeHead()
	if since == "" {
		since, err = own.git("merge-base", head, "HEAD")
	}
	if err != nil {
		return stat, nil, err
	}
	output, err := own.git("diff-index", "--numstat", "-z", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty", since, "--")
	if err != nil {
		return stat, nil, err
	}
	for _, entry := range git.SplitNul(output) {
		fields := strings.SplitN(entry, "\t", 3)
		added, _ := strconv.Atoi(fields[0]) // a binary file has a hyphen
		deleted, _ := strconv.Atoi(fields[1])
		stat.Files++
		stat.Added += added
		stat.Deleted += deleted
	}
	untracked, err = own.list("ls-files", "-z", "--others", "--exclude-standard")
	return stat, untracked, err
}
