package child

import (
	"os/exec"
	"path/filepath"
	"runtime"

	"omx/mcp-codeintel/internal/workspace"
)

// NodeFolder is where a project keeps the programs of its npm packages.
const NodeFolder = "node_modules/.bin"

// Find looks for a program in each of projectFolders, from dir up to top, and then on PATH.
func Find(name, dir, top string, projectFolders ...string) (string, bool) {
	if path, ok := findInProject(name, dir, top, projectFolders); ok {
		return path, true
	}
	path, err := exec.LookPath(name)
	return path, err == nil
}

func findInProject(name, dir, top string, folders []string) (string, bool) {
	for _, folder := range folders {
		for start := dir; ; {
			holder, ok := workspace.Nearest(start, top, folder)
			if !ok {
				break
			}
			if path, err := exec.LookPath(filepath.Join(holder, folder, name)); err == nil { // which adds .exe on Windows
				return path, true
			}
			start = filepath.Dir(holder)
			if holder == top || start == holder {
				break
			}
		}
	}
	return "", false
}

// PythonFolders returns the usual places of a virtual environment's programs.
func PythonFolders() []string { return pythonFolders(runtime.GOOS) }

func pythonFolders(system string) []string {
	if system == "windows" {
		return []string{".venv/Scripts", "venv/Scripts"}
	}
	return []string{".venv/bin", "venv/bin"}
}

// FindPython returns the interpreter that knows the project's packages.
func FindPython(dir, top string) (string, bool) { return findPython(runtime.GOOS, dir, top) }

func findPython(system, dir, top string) (string, bool) {
	name := "python3"
	if system == "windows" { // where python3 only opens the app store
		name = "python"
	}
	return Find(name, dir, top, pythonFolders(system)...)
}

// SpellPython returns the word that starts the project's interpreter from dir.
func SpellPython(dir, top string) string {
	path, found := FindPython(dir, top)
	if !found {
		return "python3"
	}
	name := filepath.Base(path)
	if onPath, _ := exec.LookPath(name); onPath != path {
		relative, _ := filepath.Rel(dir, path) // both are absolute
		return filepath.ToSlash(relative)
	}
	return name
}
