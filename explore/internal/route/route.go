// Package route decides where a prompt belongs. One that is a read-only command
// needs neither a search nor a model, and goes to sparkshell.
package route

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"omx/explore/internal/guard"
	"omx/shared/codex"
	"omx/shared/git"
	"omx/shared/proc"
	"omx/shared/sparkshell"
)

// Backend is the backend of an answer that is a command's output.
const Backend = "sparkshell"

// gitFatal is git's exit code for an argument that it cannot make sense of.
const gitFatal = 128

// ErrCannotStart is in the chain of Run's error if the command did not run, so
// that the prompt can still be taken as a question.
var ErrCannotStart = errors.New("it does not run as a command")

// Output is what sparkshell printed.
type Output struct {
	Stdout, Stderr string
	ExitCode       int
}

// Run checks the command and has sparkshell run it, in the caller's sandbox.
func (c Command) Run(ctx context.Context, g *guard.Guard, sandbox codex.Sandbox) (Output, error) {
	check := g.Check
	if c.Words[0] == "git" {
		check = g.CheckGit
	}
	checked, err := check(c.Words)
	if err != nil && c.mayBeProse {
		err = fmt.Errorf("%w, or end a question with a question mark", err)
	}
	if err != nil {
		return Output{}, err
	}
	if err := g.CheckRules(ctx, c.Words); err != nil {
		return Output{}, err
	}
	condenser, err := findSparkshell(g)
	if err != nil {
		return Output{}, fmt.Errorf("%w: %w", ErrCannotStart, err)
	}
	program := g.Locate(c.Words[0])
	if program == "" {
		return Output{}, fmt.Errorf("%w: %s is not installed", ErrCannotStart, c.Words[0])
	}
	argv := append([]string{condenser, "--"}, checked...)

	ctx, cancel := context.WithTimeoutCause(ctx, guard.Timeout, fmt.Errorf("the command was stopped after %v", guard.Timeout))
	defer cancel()
	if c.Words[0] != "git" {
		return start(ctx, g, sandbox, argv, nil)
	}
	repo := git.Call{Program: program, Dir: g.Dir}
	variables, err := repo.Variables(ctx)
	if err != nil {
		return Output{}, err
	}
	// Where no copy can be had, as in a read-only sandbox, git cannot write the index either.
	if c.Words[1] == "diff" && sandbox.CanRead(os.TempDir()) {
		if folder, err := os.MkdirTemp("", "omx-explore-"); err == nil {
			defer os.RemoveAll(folder)
			if index, err := repo.CopyIndex(ctx, folder); err == nil {
				variables = append(variables, "GIT_INDEX_FILE="+index)
			}
		}
	}
	output, err := start(ctx, g, sandbox, argv, variables)
	if c.mayBeProse && output.ExitCode == gitFatal {
		complaint, _, _ := strings.Cut(output.Stderr, "\n")
		return Output{}, fmt.Errorf("%w: %s", ErrCannotStart, strings.TrimSuffix(complaint, "."))
	}
	return output, err
}

func start(ctx context.Context, g *guard.Guard, sandbox codex.Sandbox, argv, variables []string) (Output, error) {
	variables = append(variables, "PATH="+strings.Join(g.SearchPath(), string(filepath.ListSeparator)), "OMX_SPARKSHELL_SUMMARY=local")
	if sandbox.Restricted() && runtime.GOOS != "windows" {
		// Codex passes on only the variables that the user's policy lets through.
		argv = slices.Concat([]string{"/usr/bin/env"}, variables, argv)
	}
	argv, err := sandbox.Wrap(g.Dir, argv)
	if err != nil {
		return Output{}, err
	}
	var stdout, stderr bytes.Buffer
	cmd := proc.GroupCommand(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = g.Dir, &stdout, &stderr
	cmd.Env = slices.DeleteFunc(append(git.Environ(), variables...), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GREP_OPTIONS", "POSIXLY_CORRECT", "BASH_ENV", "ENV"}, name)
	})
	if err := cmd.Start(); err != nil {
		return Output{}, fmt.Errorf("%w: %w", ErrCannotStart, err)
	}
	defer proc.Tie(cmd.Process)()
	if err := cmd.Wait(); ctx.Err() != nil || cmd.ProcessState == nil {
		return Output{}, cmp.Or(context.Cause(ctx), err)
	}
	code := proc.ExitOf(cmd.ProcessState).Code
	if code == proc.ExitNotFound || code == proc.ExitNotExecutable {
		return Output{}, fmt.Errorf("%w: %s", ErrCannotStart, strings.TrimSpace(stderr.String()))
	}
	return Output{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: code}, nil
}

func findSparkshell(g *guard.Guard) (string, error) {
	const name = "omx-sparkshell"
	if override := os.Getenv(sparkshell.BinVar); override != "" {
		path, err := exec.LookPath(override)
		if err != nil {
			return "", err
		}
		return filepath.Abs(path)
	}
	if path := g.Sibling(name); path != "" {
		return path, nil
	}
	return "", errors.New(name + " is not installed")
}
