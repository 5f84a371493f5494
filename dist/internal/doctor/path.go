package doctor

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"omx/dist/internal/locate"
	"omx/shared/proc"
)

// checkPath finds out what typing "omx" starts, without starting it.
func (c *checkup) checkPath() {
	self, err := os.Executable()
	if err != nil {
		c.note("omx", "PATH was not checked: "+err.Error())
		return
	}
	fix := "put " + filepath.Dir(self) + " first on PATH"
	if locate.UnderGoRun() {
		fix = `run "make install", and put Go's bin folder first on PATH`
	}
	first, err := exec.LookPath("omx")
	switch {
	case err != nil:
		c.note("omx", "not on PATH; to type it by name, "+fix)
	case proc.Spell(self) == "omx":
		c.pass("omx", first+" is first on PATH")
	case isScript(first):
		c.problem("omx", "the first omx on PATH is "+first+", a script such as upstream oh-my-codex installs",
			fix+", or remove upstream: npm uninstall -g oh-my-codex")
	default:
		c.note("omx", "another copy is first on PATH: "+first)
	}
}

// isScript tells upstream's Node launcher, and npm's wrappers for it, from a native binary.
func isScript(path string) bool {
	if strings.EqualFold(filepath.Ext(path), ".cmd") {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 2))
	return string(start) == "#!"
}
