package codex

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"omx/shared/project"
)

// WritableFolders returns the real paths of the folders that a sandboxed caller may write. It leaves
// out one that has a part which the caller may not write, unless Codex protects that part anyway.
func (s Sandbox) WritableFolders() []string {
	var folders []string
	for _, g := range s.grants {
		carvesOut := func(part grant) bool {
			inside := part.glob || (part.path != "" && project.Contains(g.path, part.path))
			alwaysReadOnly := IsProtected(strings.TrimPrefix(part.path, g.path)) || part.path == filepath.Join(g.path, ".aws")
			return part.access != mayWrite && inside && !alwaysReadOnly
		}
		if g.access == mayWrite && g.path != "" && !slices.ContainsFunc(s.grants, carvesOut) {
			folders = append(folders, g.path)
		}
	}
	return folders
}

// ConfiguredWritableRoots returns the folders that the user's config.toml adds to the
// workspace-write sandbox. It returns none if that file cannot be read.
func ConfiguredWritableRoots() []string {
	var config struct {
		Sandbox struct {
			Roots []string `toml:"writable_roots"`
		} `toml:"sandbox_workspace_write"`
	}
	home, err := Home()
	if err == nil {
		_, err = toml.DecodeFile(filepath.Join(home, "config.toml"), &config)
	}
	if err != nil {
		return nil
	}
	user, _ := os.UserHomeDir()
	for i, root := range config.Sandbox.Roots {
		if rest, inHome := strings.CutPrefix(root, "~/"); inHome {
			config.Sandbox.Roots[i] = filepath.Join(user, rest)
		} else if !filepath.IsAbs(root) {
			config.Sandbox.Roots[i] = filepath.Join(home, root)
		}
	}
	return config.Sandbox.Roots
}
