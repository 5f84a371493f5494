// Package git runs git on folders that agents write. It runs no hook or monitor,
// takes no optional lock, and enters no submodule.
package git

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"omx/shared/proc"
)

// Call says where and how git runs.
type Call struct {
	Dir    string
	GitDir string // the git folder of the working tree Dir; if empty, git looks for one
	Input  string
	Env    []string // added to this process's variables
}

// Run returns what git printed, even if it failed. The error has git's complaint,
// and wraps the *exec.ExitError.
func (c Call) Run(ctx context.Context, args ...string) (string, error) {
	flags := []string{
		"--no-optional-locks", "-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false",
		"-c", "submodule.recurse=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
	}
	if c.GitDir != "" {
		flags = append(flags, "--git-dir="+c.GitDir, "--work-tree="+c.Dir)
	}
	cmd := proc.GroupCommand(ctx, "git", append(flags, args...)...)
	cmd.Dir, cmd.Stdin = c.Dir, strings.NewReader(c.Input)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), redirects), c.Env...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("git %s: %s (%w)", args[0], strings.TrimSpace(stderr.String()), err)
	}
	return string(output), err
}

// redirects recognises the variables that a git hook which calls us has for its own repository.
func redirects(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}, name)
}

// SplitNul returns the entries that a command printed with -z.
func SplitNul(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}
