// Package check runs a goal's check commands, and explains the ones that fail.
package check

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"time"

	"omx/shared/codex"
	"omx/shared/proc"
	"omx/shared/project"
	"omx/shared/rules"
)

// Result is how one check ended.
type Result struct {
	Command    string `json:"command"`
	ExitCode   int    `json:"exit_code"`
	TimedOut   bool   `json:"timed_out,omitzero"`
	OutputHash string `json:"output_hash"` // the SHA-256 of stdout and stderr, merged
	DurationMS int64  `json:"duration_ms"`
}

// Passed reports whether the check exited with 0 in time.
func (r Result) Passed() bool { return r.ExitCode == 0 && !r.TimedOut }

// Ending says in a few words how the check ended.
func (r Result) Ending() string {
	if r.TimedOut {
		return "timed out"
	}
	return fmt.Sprint("exit ", r.ExitCode)
}

// Allowed refuses commands that Codex, if it is the caller, would not run for the
// agent unasked. Its rules cannot see what we run, so we apply them: those of the
// session's folder, and of dir, where the commands will run.
func Allowed(ctx context.Context, dir string, commands []string) error {
	if !codex.IsCaller() {
		return nil
	}
	here, err := project.RealPath(".")
	if err != nil {
		return err
	}
	for _, command := range commands {
		for _, folder := range slices.Compact([]string{dir, here}) {
			if err := rules.CheckScript(ctx, folder, command); err != nil {
				return fmt.Errorf("no check was run: %w", err)
			}
		}
	}
	return nil
}

// Run runs a shell command in dir, without input, and kills it and its children
// after timeout. For a command that fails it also returns a digest of the output.
// The error is for a command that could not start, or for the end of ctx.
func Run(ctx context.Context, dir, command string, timeout time.Duration) (result Result, digest string, err error) {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	argv := proc.ShellCommand(command)
	cmd := proc.GroupCommand(limited, argv[0], argv[1:]...)
	var kept output
	hash := sha256.New()
	both := io.MultiWriter(hash, &kept)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, both, both

	start := time.Now()
	err = runTied(cmd)
	if ctx.Err() != nil {
		return Result{}, "", errors.New("interrupted; nothing was recorded")
	}
	if cmd.ProcessState == nil {
		return Result{}, "", fmt.Errorf("starting the check %q: %w", command, err)
	}
	result = Result{
		Command:    command,
		ExitCode:   proc.ExitOf(cmd.ProcessState).Code,
		TimedOut:   limited.Err() != nil && !cmd.ProcessState.Success(),
		OutputHash: fmt.Sprintf("%x", hash.Sum(nil)),
		DurationMS: time.Since(start).Milliseconds(),
	}
	if !result.Passed() {
		digest = digestOf(ctx, dir, kept.bytes(), result.ExitCode)
	}
	return result, digest, nil
}

// runTied runs cmd so that, where the system allows, it does not outlive us.
func runTied(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	defer proc.Tie(cmd.Process)()
	return cmd.Wait()
}
