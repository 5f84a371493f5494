// Package git runs git on folders that agents write, without starting any program
// that such a folder names: no hook, monitor, filter, diff driver or signature checker.
// It takes no optional lock, enters no submodule and fetches nothing.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"omx/shared/proc"
)

// Call says where and how git runs.
type Call struct {
	Program string // the path of git; if empty, it is looked for on PATH
	Dir     string
	GitDir  string // the git folder of the working tree Dir; if empty, git looks for one
	Input   string
	Env     []string  // added to this process's variables
	Stderr  io.Writer // if set, it gets git's warnings and complaints too

	// TrustConfig says that only the user can write the repository's configuration, so
	// its filters may run and a partial clone may fetch. Set it to commit or check out
	// files: without its filter, a file that is stored encrypted would be committed in the clear.
	TrustConfig bool
}

// Run returns what git printed, even if it failed. The error has git's complaint,
// and wraps the *exec.ExitError. The subcommand comes first in args.
func (c Call) Run(ctx context.Context, args ...string) (string, error) {
	var filters map[string]string
	if !c.TrustConfig && mayRunFilters(args) {
		var err error
		filters, err = c.usersFilters(ctx)
		if err != nil {
			return "", err
		}
	}
	var location []string
	if c.GitDir != "" {
		location = []string{"--git-dir=" + c.GitDir, "--work-tree=" + c.Dir}
	}
	cmd := proc.GroupCommand(ctx, cmp.Or(c.Program, "git"), slices.Concat(location, withoutDrivers(args))...)
	cmd.Dir = c.Dir
	cmd.Env = slices.Concat(Environ(), c.variables(filters), c.Env)
	if c.Input != "" {
		cmd.Stdin = strings.NewReader(c.Input)
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	if c.Stderr != nil {
		cmd.Stderr = io.MultiWriter(&stderr, c.Stderr)
	}
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("git %s: %s (%w)", args[0], strings.TrimSpace(stderr.String()), err)
	}
	return string(output), err
}

// AnsweredNo reports whether git ended with the code 1, which is an answer and no failure.
func AnsweredNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

// Environ returns this process's variables, less those that point git at another
// repository. A git hook that calls us has them set.
func Environ() []string {
	redirects := []string{
		"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR",
		"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
	}
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(redirects, name)
	})
}

// SplitNul returns the entries that a command printed with -z.
func SplitNul(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}
