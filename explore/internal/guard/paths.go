package guard

import (
	"os"
	"path/filepath"
	"strings"

	"omx/shared/project"
)

// Resolve returns the real path of something that exists inside the root.
// A relative path starts at Dir.
func (g *Guard) Resolve(path string) (string, error) {
	if err := g.checkPath(path); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(g.absolute(path))
}

// absolute does not clean the path: after a link, ".." leads to its target's parent.
func (g *Guard) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return g.Dir + string(filepath.Separator) + path
}

// checkPath refuses a path that leaves the root, as written or through a link.
// One that does not exist is left for the program to report.
func (g *Guard) checkPath(path string) error {
	if path == "-" {
		return refuse("there is no standard input; name a file")
	}
	absolute := g.absolute(path)
	written := filepath.Clean(absolute)
	inside := project.Contains(g.Root, written) || project.Contains(g.rootAsGiven, written)
	if !inside || (!filepath.IsAbs(path) && isRooted(path)) {
		return refuse("%s is outside the repository; use a path inside %s", path, g.Root)
	}
	resolved := resolveExisting(absolute)
	if !project.Contains(g.Root, resolved) {
		return refuse("%s leads outside the repository through a symbolic link; use a path inside %s", path, g.Root)
	}
	if info, err := os.Stat(resolved); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return refuse("%s is a device, pipe or socket; name a file or a folder", path)
	}
	return nil
}

// isRooted catches the Windows paths that are neither absolute nor relative, such as \x and C:x.
func isRooted(path string) bool {
	return filepath.VolumeName(path) != "" || (path != "" && os.IsPathSeparator(path[0]))
}

// resolveExisting resolves the longest start of an absolute path that exists,
// or returns "" if the system might resolve more of it than we can.
func resolveExisting(path string) string {
	for path != "" {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved
		}
		if _, err := os.Stat(path); err == nil {
			return ""
		}
		path = path[:max(0, strings.LastIndexAny(path, "/"+string(filepath.Separator)))]
	}
	return ""
}
