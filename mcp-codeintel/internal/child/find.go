package child

import (
	"os/exec"
	"path/filepath"

	"omx/mcp-codeintel/internal/workspace"
)

// The folders in which a project keeps programs of its own.
const (
	NodeFolder   = "node_modules/.bin"
	PythonFolder = ".venv/bin"
)

// Find looks for a program in projectFolder, if that is not empty, from dir up to
// top, and then on PATH.
func Find(name, dir, top, projectFolder string) (string, bool) {
	if projectFolder != "" {
		if holder, ok := workspace.Nearest(dir, top, filepath.Join(projectFolder, name)); ok {
			if path, err := exec.LookPath(filepath.Join(holder, projectFolder, name)); err == nil {
				return path, true
			}
		}
	}
	path, err := exec.LookPath(name)
	return path, err == nil
}

// PythonFolders returns the usual places of a virtual environment's programs.
func PythonFolders() []string { return []string{PythonFolder, "venv/bin"} }

// FindPython returns the interpreter that knows the project's packages.
func FindPython(dir, top string) (string, bool) {
	const name = "python3"
	for _, folder := range PythonFolders() {
		if _, ok := workspace.Nearest(dir, top, filepath.Join(folder, name)); ok {
			return Find(name, dir, top, folder)
		}
	}
	return Find(name, dir, top, "")
}
