// Package route decides where a prompt belongs. One that is a read-only command
// needs neither a search nor a model, and goes to sparkshell.
package route

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"omx/explore/internal/guard"
	"omx/shared/codex"
	"omx/shared/fault"
	"omx/shared/proc"
)

// Backend is the backend of an answer that is a command's output.
const Backend = "sparkshell"

// ErrCannotStart is in the chain of Run's error if the command did not run, so
// that the prompt can still be taken as a question.
var ErrCannotStart = errors.New("the command was not run")

// Output is what sparkshell printed.
type Output struct {
	Stdout, Stderr string
	ExitCode       int
}

// Command returns the words of the command that a prompt is, or nil if it is a question.
func Command(prompt string) ([]string, error) {
	line, told := strings.CutPrefix(prompt, "run ")
	if !told {
		line, told = strings.CutPrefix(prompt, "Run ")
	}
	fields := slices.DeleteFunc(strings.Fields(line), isNoPager)
	isGit := len(fields) >= 2 && fields[0] == "git" && guard.IsGitQuery(fields[1])
	isListing := told && len(fields) > 0 && slices.Contains([]string{"find", "ls", "rg", "grep"}, fields[0])
	if !isListing && (!isGit || (!told && readsAsQuestion(line))) {
		return nil, nil
	}
	words, err := guard.Words(line)
	if err != nil && !told && fault.CodeOf(err) == fault.InvalidInput {
		return nil, nil // prose, with an apostrophe or a bracket in it
	}
	if isGit && len(words) > 1 && isNoPager(words[1]) {
		words = slices.Delete(words, 1, 2)
	}
	return words, err
}

func isNoPager(word string) bool { return word == "--no-pager" }

// readsAsQuestion tells "git status is parsed where?" from a command.
func readsAsQuestion(line string) bool {
	if strings.ContainsAny(line, `"'`) || strings.Contains(line, " -") {
		return false
	}
	return strings.HasSuffix(line, "?") || slices.ContainsFunc(strings.Fields(line), func(word string) bool {
		return slices.Contains([]string{"how", "where", "what", "which", "why"}, word)
	})
}

// Run checks a command and has sparkshell run it, in the caller's sandbox.
func Run(ctx context.Context, g *guard.Guard, sandbox codex.Sandbox, words []string) (Output, error) {
	check := g.Check
	if words[0] == "git" {
		check = g.CheckGit
	}
	checked, err := check(words)
	if err != nil {
		return Output{}, err
	}
	if err := g.CheckRules(ctx, words); err != nil {
		return Output{}, err
	}
	sparkshell, err := findSparkshell(g)
	if err != nil {
		return Output{}, fmt.Errorf("%w: %w", ErrCannotStart, err)
	}
	if g.Locate(words[0]) == "" {
		return Output{}, fmt.Errorf("%w: %s is not installed", ErrCannotStart, words[0])
	}
	argv, err := sandbox.Wrap(g.Dir, append([]string{sparkshell, "--"}, checked...))
	if err != nil {
		return Output{}, err
	}
	return start(ctx, g, argv)
}

func start(ctx context.Context, g *guard.Guard, argv []string) (Output, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, guard.Timeout, fmt.Errorf("the command was stopped after %v", guard.Timeout))
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := proc.GroupCommand(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = g.Dir, &stdout, &stderr
	cmd.Env = slices.Concat(os.Environ(), guard.GitEnvironment(), []string{
		"PATH=" + strings.Join(g.SearchPath(), string(filepath.ListSeparator)), "OMX_SPARKSHELL_SUMMARY=local",
	})
	cmd.Env = slices.DeleteFunc(cmd.Env, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GREP_OPTIONS", "POSIXLY_CORRECT", "BASH_ENV", "ENV"}, name)
	})
	err := runTied(cmd)
	switch {
	case ctx.Err() != nil:
		return Output{}, context.Cause(ctx)
	case cmd.ProcessState == nil:
		return Output{}, fmt.Errorf("%w: %w", ErrCannotStart, err)
	}
	code := proc.ExitOf(cmd.ProcessState).Code
	if code == proc.ExitNotFound || code == proc.ExitNotExecutable {
		return Output{}, fmt.Errorf("%w: %s", ErrCannotStart, strings.TrimSpace(stderr.String()))
	}
	return Output{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: code}, nil
}

// runTied runs cmd so that it ends with us, even if Codex kills this server outright.
func runTied(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	if lifeline := proc.NewLifeline(); lifeline != nil {
		lifeline.Tie(cmd.Process.Pid)
		defer lifeline.Release()
	}
	return cmd.Wait()
}

func findSparkshell(g *guard.Guard) (string, error) {
	const name = "omx-sparkshell"
	if override := os.Getenv("OMX_SPARKSHELL_BIN"); override != "" {
		path, err := exec.LookPath(override)
		if err != nil {
			return "", err
		}
		return filepath.Abs(path)
	}
	if path, err := proc.Beside(name); err == nil {
		return path, nil
	}
	if path := g.Locate(name); path != "" {
		return path, nil
	}
	return "", errors.New(name + " is not installed")
}
