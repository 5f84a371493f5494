package workspace

import (
	"io/fs"
	"os"
	"slices"

	"omx/mcp-team/internal/repo"
)

// Clean deletes every untracked file but the supplied ones and, with keepSetup, those of the setup.
// It reports false if one of these has been changed or deleted, and cannot simply be copied again.
func (w Workspace) Clean(keepSetup bool) (intact bool, err error) {
	inv, err := w.inventory()
	if err != nil {
		return false, err
	}
	untracked, err := w.AllUntracked()
	if err != nil {
		return false, err
	}
	var litter, warm []string
	err = walk(w.Dir, untracked, func(name string, info fs.FileInfo) error {
		made, known := inv.Setup[name]
		supplied := inv.supplies(name)
		leadsToSupplies := slices.ContainsFunc(inv.Supplied, func(root string) bool { return isIn(root, name) })
		wanted := keepSetup || supplied || leadsToSupplies
		switch {
		case supplied && info.IsDir() && (info.Name() == "__pycache__" || isCacheFolder(w.Dir, name)):
			warm = append(warm, name)
		case wanted && known && made == stampOf(info):
			delete(inv.Setup, name)
			return nil
		default:
			litter = append(litter, name)
		}
		if info.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	if err != nil {
		return false, err
	}
	for _, name := range litter {
		if err := repo.RemoveAll(w.path(name)); err != nil {
			return false, err
		}
	}
	return w.replaceLost(inv, keepSetup, caches(warm))
}

// replaceLost deals with the entries that are left in inv.Setup, which the worktree no longer has as they were.
func (w Workspace) replaceLost(inv inventory, keepSetup bool, warm caches) (intact bool, err error) {
	var again []string
	for name := range inv.Setup {
		switch supplied := inv.supplies(name); {
		case warm.hold(name), !supplied && !keepSetup:
		case slices.Contains(inv.Supplied, name) && inv.Setup[name] != (stamp{}): // one file, such as .env
			again = append(again, name)
		default:
			return false, nil
		}
	}
	return true, w.Supply(again)
}

// MakeWayFor deletes the untouched files of the setup that a commit has too. Git would refuse to merge over them.
func (w Workspace) MakeWayFor(commit string) error {
	inv, err := w.inventory()
	if err != nil || len(inv.Setup) == 0 {
		return err
	}
	added, err := w.AddedBy(commit)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range added {
		if info, err := root.Lstat(name); err != nil || info.IsDir() || inv.Setup[name] != stampOf(info) {
			continue
		}
		if err := root.Remove(name); err != nil {
			return err
		}
	}
	return nil
}
