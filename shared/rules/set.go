package rules

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"omx/shared/codex"
	"omx/shared/project"
)

// systemConfig is the machine-wide layer of Codex's configuration.
const systemConfig = "/etc/codex"

// Set is the rules that apply in some folders.
type Set struct {
	Files   []string
	managed []managedRule
}

// Load finds the rules of the machine and the user, and the project's from the
// git top level down to each of dirs. An empty dir is the current folder. A
// project's rules count whether or not Codex trusts it, so use a Set only to
// hold back, never to permit.
func Load(dirs ...string) (Set, error) {
	home, err := codex.Home()
	if err != nil {
		return Set{}, err
	}
	layers := []string{systemConfig, home}
	for _, dir := range dirs {
		dir, err := filepath.Abs(dir)
		if err != nil {
			return Set{}, err
		}
		layers = append(layers, projectLayers(dir)...)
	}
	slices.Sort(layers)
	var set Set
	for _, layer := range slices.Compact(layers) {
		if err := set.addFolder(filepath.Join(layer, "rules")); err != nil {
			return Set{}, err
		}
	}
	set.managed, err = loadManaged(filepath.Join(systemConfig, "requirements.toml"))
	return set, err
}

// Empty reports that there are no rules.
func (s Set) Empty() bool { return len(s.Files) == 0 && len(s.managed) == 0 }

func projectLayers(dir string) []string {
	if real, err := project.RealPath(dir); err == nil {
		dir = real
	}
	layers := []string{filepath.Join(dir, ".codex")}
	top, inGit := project.GitTop(dir)
	for inGit && dir != top {
		dir = filepath.Dir(dir)
		layers = append(layers, filepath.Join(dir, ".codex"))
	}
	return layers
}

func (s *Set) addFolder(folder string) error {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("listing rules: %w", err)
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if filepath.Ext(path) != ".rules" {
			continue
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			s.Files = append(s.Files, path)
		}
	}
	return nil
}
