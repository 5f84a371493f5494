// Package userdir names our folders in the user's home. Codex's default sandbox can
// read them and cannot write them. They need not exist.
package userdir

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"omx/shared/project"
)

// State returns the real path of a folder for data that has to last, such as "teams".
func State(name string) (string, error) {
	root := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(root) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("finding the user's state folder: %w", err)
		}
		root = filepath.Join(home, ".local", "state")
		if runtime.GOOS == "windows" {
			root = filepath.Join(home, "AppData", "Local")
		}
	}
	return project.RealPrefix(filepath.Join(root, "omx", name)), nil
}

// Cache returns a folder for data that the user may delete at any time.
func Cache(name string) (string, error) {
	root, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("finding the user's cache folder: %w", err)
	}
	return filepath.Join(root, "omx-go", name), nil
}
