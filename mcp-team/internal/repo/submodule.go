package repo

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"omx/shared/project"
)

const gitlinkMode = "160000"

// submodule is one of a worktree's, at any depth.
type submodule struct {
	path   string   // from the top of the worktree
	pinned string   // the commit that its parent's index names
	own    checkout // without a gitDir if it is not checked out
	origin checkout // the leader's checkout of it; without a gitDir if the leader has none
}

// eachSubmodule visits a submodule before it looks for those inside it.
func (w Worktree) eachSubmodule(visit func(*submodule) error) error {
	var walk func(parent checkout, below string) error
	walk = func(parent checkout, below string) error {
		links, err := parent.gitlinks()
		if err != nil {
			return err
		}
		for _, sub := range links {
			sub.path = path.Join(below, sub.path)
			sub.own = submoduleAt(filepath.Join(w.Dir, sub.path), w.checkout().gitDir)
			sub.origin = w.Repo.submodule(sub.path)
			if project.RealPrefix(sub.own.dir) != sub.own.dir { // an agent has put a link in its place
				continue
			}
			err := visit(&sub)
			if err == nil && sub.own.gitDir != "" {
				err = walk(sub.own, sub.path)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	return walk(w.checkout(), "")
}

func (c checkout) gitlinks() ([]submodule, error) {
	if _, err := os.Lstat(filepath.Join(c.dir, ".gitmodules")); err != nil {
		return nil, nil //nolint:nilerr // without that file there are no submodules
	}
	entries, err := c.list("ls-files", "-z", "--stage")
	var links []submodule
	for _, entry := range entries {
		if rest, isLink := strings.CutPrefix(entry, gitlinkMode+" "); isLink {
			about, path, _ := strings.Cut(rest, "\t")
			commit, _, _ := strings.Cut(about, " ")
			links = append(links, submodule{path: path, pinned: commit})
		}
	}
	// One that is in conflict is listed once for each side.
	return slices.CompactFunc(links, func(a, b submodule) bool { return a.path == b.path }), err
}

// submodule returns the leader's checkout of a submodule.
func (r *Repo) submodule(path string) checkout {
	return submoduleAt(filepath.Join(r.Top, path), r.CommonDir, r.Top)
}

// submoduleAt returns the checkout in dir, if its git folder lies in one of homes.
func submoduleAt(dir string, homes ...string) checkout {
	found := checkout{dir: dir, untrusted: true}
	gitDir := filepath.Join(dir, ".git")
	info, err := os.Lstat(gitDir)
	if err != nil {
		return found
	}
	if info.Mode().IsRegular() {
		text, _ := os.ReadFile(gitDir) // an unreadable one leads nowhere
		gitDir = strings.TrimSpace(strings.TrimPrefix(string(text), "gitdir:"))
		if !filepath.IsAbs(gitDir) {
			gitDir = filepath.Join(dir, gitDir)
		}
	}
	gitDir, err = project.RealPath(gitDir)
	holds := func(home string) bool { return project.Contains(project.RealPrefix(home), gitDir) }
	if err == nil && slices.ContainsFunc(homes, holds) {
		found.gitDir = gitDir
	}
	return found
}

// syncSubmodules checks out each submodule that the leader has, at its pinned commit.
// With clean, it also drops the changes in one that is at that commit already.
func (w Worktree) syncSubmodules(clean bool) error {
	return w.eachSubmodule(func(sub *submodule) error {
		if sub.own.gitDir == "" {
			if sub.origin.gitDir == "" {
				return nil
			}
			if pinned, err := sub.origin.resolve(sub.pinned); pinned == "" { // the leader's is out of date, so this one stays empty
				return err
			}
			if err := sub.create(filepath.Join(w.checkout().gitDir, "modules", sub.path)); err != nil {
				return err
			}
		}
		if head, _ := sub.own.head(); head == sub.pinned && !clean { // a new one has no HEAD
			return nil
		}
		if pinned, err := sub.own.resolve(sub.pinned); err != nil || pinned == "" {
			return errors.Join(err, errors.New("the submodule "+sub.path+" lacks the commit "+sub.pinned+"; run git submodule update in the checkout"))
		}
		_, err := sub.own.git("checkout", "--quiet", "--force", "--detach", sub.pinned, "--")
		return err
	})
}

// create makes a repository that borrows the objects of the leader's, and so needs no network.
func (sub *submodule) create(gitDir string) error {
	about, err := sub.origin.git("rev-parse", "--show-object-format", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return err
	}
	format, origin, _ := strings.Cut(about, "\n")
	if err := errors.Join(os.MkdirAll(filepath.Dir(gitDir), 0o755), os.MkdirAll(sub.own.dir, 0o755), os.RemoveAll(filepath.Join(sub.own.dir, ".git"))); err != nil {
		return err
	}
	_, err = checkout{dir: filepath.Dir(gitDir)}.git("init", "--quiet", "--template=", "--object-format="+format, "--separate-git-dir="+gitDir, sub.own.dir)
	if err != nil {
		return err
	}
	sub.own.gitDir = gitDir
	if shallow, err := os.ReadFile(filepath.Join(origin, "shallow")); err == nil {
		if err := os.WriteFile(filepath.Join(gitDir, "shallow"), shallow, 0o644); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(gitDir, "objects", "info", "alternates"), []byte(filepath.Join(origin, "objects")+"\n"), 0o644)
}

// SubmoduleStatus is what the worktree's submodules hold that no commit of theirs has.
// Paths start at the top of the worktree, and one that ends in a slash is a folder.
type SubmoduleStatus struct {
	Changed []string // also new and deleted files
	Ignored []string
}

// SubmoduleStatus looks into each submodule. All of one that is not checked out counts as changed.
func (w Worktree) SubmoduleStatus() (all SubmoduleStatus, err error) {
	err = w.eachSubmodule(func(sub *submodule) error {
		if sub.own.gitDir == "" {
			all.Changed = append(all.Changed, sub.path+"/")
			return nil
		}
		status, err := sub.own.status("all")
		for _, name := range slices.Concat(status.Changed, status.New) {
			all.Changed = append(all.Changed, sub.path+"/"+name)
		}
		for _, name := range status.Ignored {
			all.Ignored = append(all.Ignored, sub.path+"/"+name)
		}
		return err
	})
	return all, err
}

// KeepSubmoduleCommits copies the commits that an agent made in a submodule to the leader's
// checkout of it, each onto a branch of its own. It returns the submodules that have
// such commits and that the leader lacks.
func (w Worktree) KeepSubmoduleCommits() (unknown []string, err error) {
	err = w.eachSubmodule(func(sub *submodule) error {
		if sub.own.gitDir == "" {
			return nil
		}
		if sub.origin.gitDir == "" {
			unpushed, err := sub.own.git("rev-list", "-1", "--all", "--not", "--remotes", "--tags")
			if unpushed != "" {
				unknown = append(unknown, sub.path)
			}
			return err
		}
		tips, err := sub.own.git("rev-list", "--no-walk", "--all")
		for tip := range strings.FieldsSeq(tips) {
			err = errors.Join(err, sub.export(tip, heads+w.Repo.keptBranch(tip)))
		}
		return err
	})
	return unknown, err
}

func (sub *submodule) export(commit, ref string) error {
	if known, err := sub.origin.resolve(commit); known != "" || err != nil {
		return err
	}
	pack, err := sub.own.raw(commit+"\n", nil, "pack-objects", "--quiet", "--revs", "--local", "--stdout")
	if err == nil {
		_, err = sub.origin.raw(pack, nil, "index-pack", "--stdin")
	}
	if err == nil {
		_, err = sub.origin.git("update-ref", ref, commit)
	}
	return err
}

// staleSubmodules returns those that the team has moved to a commit that the leader's checkout lacks.
func (r *Repo) staleSubmodules(head string) ([]string, error) {
	fields, err := r.leader().list("diff-tree", "-r", "-z", "--raw", "--no-abbrev", r.Base, head)
	var stale []string
	for entry := range slices.Chunk(fields, 2) {
		about := strings.Fields(entry[0]) // two modes, two objects and a letter
		if about[1] != gitlinkMode {
			continue
		}
		has := false
		if sub := r.submodule(entry[1]); sub.gitDir != "" {
			has, _ = sub.contains("HEAD", about[3]) // it may not know the commit
		}
		if !has {
			stale = append(stale, entry[1])
		}
	}
	return stale, err
}

// Moves reports whether a commit may have a submodule at another commit than the team's first has.
func (r *Repo) Moves(commit, submodule string) bool {
	changed, err := r.leader().differing(r.Base, commit)
	return err != nil || slices.Contains(changed, submodule)
}
