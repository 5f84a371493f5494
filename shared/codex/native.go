package codex

import (
	"os"
	"os/exec"
	"path/filepath"
)

// NativeProgram returns the path of Codex's program. It prefers the binary of the
// running Codex, whose package puts its codex-path folder on PATH: that starts
// five times faster than npm's launcher, and needs no node.
func NativeProgram() (string, error) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.Base(dir) != "codex-path" || !filepath.IsAbs(dir) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, "..", "bin", "codex")); err == nil {
			return path, nil
		}
	}
	return exec.LookPath("codex")
}
