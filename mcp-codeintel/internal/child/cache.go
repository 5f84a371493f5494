package child

import (
	"fmt"
	"os"
	"path/filepath"

	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/project"
)

// cache is where programs keep their caches when a sandbox closes the usual
// places. Only sandboxed programs use it, so nothing planted there gets out.
type cache struct {
	dir     string   // empty if the usual places will do, or if there is no other
	granted []string // what the sandbox has to open for it
}

func cacheFor(w *workspace.Workspace) cache {
	if usual, err := os.UserCacheDir(); err == nil && w.Sandbox.CanWrite(usual) && !isReadOnly(usual) {
		return cache{}
	}
	inTemp := filepath.Join(os.TempDir(), fmt.Sprint("omx-code-intel-", os.Getuid()))
	if w.Sandbox.CanWrite(inTemp) && makePrivate(inTemp) {
		return cache{dir: inTemp}
	}
	// Our own data under .omx is the one thing that a sandbox is opened for.
	const name = "cache/code-intel"
	data, err := w.Project.Create()
	if err != nil {
		return cache{}
	}
	defer data.Close()
	dir := data.Path(name)
	if data.MkdirPrivate(name) != nil {
		return cache{}
	}
	if resolved, err := project.RealPath(dir); err != nil || resolved != dir {
		return cache{}
	}
	if w.Sandbox.CanWrite(dir) {
		return cache{dir: dir}
	}
	return cache{dir, []string{dir}}
}

// vars returns the variables for a program that runs in dir.
func (c cache) vars(w *workspace.Workspace, dir string) []string {
	vars := []string{"NO_COLOR=1", "PYTHONDONTWRITEBYTECODE=1"}
	if c.dir == "" {
		return vars
	}
	vars = append(vars,
		"XDG_CACHE_HOME="+c.dir,
		"GOCACHE="+filepath.Join(c.dir, "go-build"),
		"GOPLSCACHE="+filepath.Join(c.dir, "gopls"),
	)
	if !w.Sandbox.CanWrite(os.TempDir()) {
		vars = append(vars, "TMPDIR="+c.dir)
	}
	if !w.Sandbox.CanWrite(dir) {
		vars = append(vars, "CARGO_TARGET_DIR="+filepath.Join(c.dir, "cargo"))
	}
	return vars
}
