// Package workspace looks after the files of a team's worktree that git does not:
// the dependencies that it is supplied with, and what a worker makes that no commit has.
package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"omx/mcp-team/internal/repo"
	"omx/shared/fault"
	"omx/shared/jsondoc"
	"omx/shared/safefile"
)

// Workspace is a worktree with all its files. Paths in this package have forward
// slashes, and start at the top of the worktree.
type Workspace struct {
	repo.Worktree
	// Copy names the files and folders of the leader's checkout that the user asked to copy.
	Copy []string
}

const inventoryVersion = 1

// inventory tells the untracked files that are accounted for from a worker's.
type inventory struct {
	Version  int      `json:"v"`
	Supplied []string `json:"supplied"` // the files and folders that were copied from the checkout
	Setup    stamps   `json:"setup"`    // all that was there once the setup had run
	Saved    stamps   `json:"saved"`    // what earlier tasks left, of which there are copies
}

// stamps has the stamp of each of some paths.
type stamps map[string]stamp

// MarshalJSON quotes the paths, because JSON holds only UTF-8 and a file's name need not be that.
func (s stamps) MarshalJSON() ([]byte, error) {
	quoted := make(map[string]stamp, len(s))
	for name, value := range s {
		quoted[strconv.Quote(name)] = value
	}
	return jsondoc.Marshal(quoted)
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *stamps) UnmarshalJSON(data []byte) error {
	var quoted map[string]stamp
	err := jsondoc.Unmarshal(data, &quoted)
	*s = make(stamps, len(quoted))
	for key, value := range quoted {
		name, _ := strconv.Unquote(key) // a damaged entry stands for no file
		(*s)[name] = value
	}
	return err
}

// stamp changes when a file does: it holds the size and the modification time. A folder's is zero.
type stamp [2]int64

func stampOf(info fs.FileInfo) stamp {
	if info.IsDir() {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}
}

// supplies reports whether a path is, or is in, something that was copied from the checkout.
func (inv inventory) supplies(path string) bool {
	return slices.ContainsFunc(inv.Supplied, func(root string) bool { return isIn(path, root) })
}

func isIn(path, root string) bool {
	rest, found := strings.CutPrefix(path, root)
	return found && (rest == "" || rest[0] == '/')
}

// inventoryPath lies beside the worktree, where no agent can write.
func (w Workspace) inventoryPath() string { return w.Dir + ".files" }

// IsReady reports whether the workspace has been made, supplied and set up.
func (w Workspace) IsReady() bool {
	_, err := os.Stat(w.inventoryPath())
	return err == nil && w.Exists()
}

// inventory is empty if there is none, so that every untracked file counts as a worker's.
func (w Workspace) inventory() (inventory, error) {
	inv := inventory{Version: inventoryVersion, Setup: stamps{}, Saved: stamps{}}
	data, err := os.ReadFile(w.inventoryPath())
	if errors.Is(err, fs.ErrNotExist) {
		return inv, nil
	}
	if err == nil {
		err = jsondoc.Unmarshal(data, &inv)
	}
	if err != nil {
		return inv, fault.New(fault.Damaged, "%s: %w", w.inventoryPath(), err)
	}
	if inv.Version != inventoryVersion {
		return inv, fault.New(fault.Damaged, "%s has the format version %d; update this program", w.inventoryPath(), inv.Version)
	}
	return inv, nil
}

func (w Workspace) store(inv inventory) error {
	data, err := jsondoc.Marshal(inv)
	if err != nil {
		return err
	}
	folder, err := safefile.Open(filepath.Dir(w.Dir))
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Replace(filepath.Base(w.inventoryPath()), data, 0o600)
}

// Remove deletes the workspace with all that is in it.
func (w Workspace) Remove() error {
	return errors.Join(os.RemoveAll(w.inventoryPath()), w.Worktree.Remove())
}

func (w Workspace) path(name string) string { return filepath.Join(w.Dir, filepath.FromSlash(name)) }

// walk visits each of entries and all that is below it. It follows no link, passes over
// what has vanished, and takes fs.SkipDir from visit.
func walk(top string, entries []string, visit func(name string, info fs.FileInfo) error) error {
	for _, entry := range entries {
		err := filepath.WalkDir(filepath.Join(top, entry), func(path string, found fs.DirEntry, err error) error {
			var info fs.FileInfo
			if err == nil {
				info, err = found.Info()
			}
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			if err != nil {
				return err
			}
			return visit(filepath.ToSlash(strings.TrimLeft(path[len(top):], `/\`)), info)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
