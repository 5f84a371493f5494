// Package check runs the command that decides whether a goal or a task is done,
// and explains its failure.
package check

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"omx/shared/proc"
	"omx/shared/sparkshell"
)

// exitSyntax is the code with which a shell refuses a script.
const exitSyntax = 2

// Check is a shell script that has to succeed.
type Check struct {
	Script  string
	Dir     string
	Timeout time.Duration
	// Env is added to this process's environment.
	Env []string
	// Sandbox is the start of a command line that confines the rest of it, such as
	// "codex sandbox --". Without it the script runs with this process's rights.
	Sandbox []string
}

// Result is how a check ended. The goal ledger stores it.
type Result struct {
	Command    string `json:"command"`
	ExitCode   int    `json:"exit_code"`
	TimedOut   bool   `json:"timed_out,omitzero"`
	NoTests    bool   `json:"no_tests,omitzero"` // a test runner said that it ran no tests
	OutputHash string `json:"output_hash"`       // the SHA-256 of stdout and stderr, merged
	DurationMS int64  `json:"duration_ms"`
	// Digest explains a failure, with secrets masked. It is empty if the check passed.
	Digest string `json:"-"`
	// Denied says that the output shows something that a sandbox did not allow.
	Denied bool `json:"-"`
}

// Passed reports whether the check ended in time, with 0, and did not skip its tests.
func (r Result) Passed() bool { return r.ExitCode == 0 && !r.TimedOut && !r.NoTests }

// Ending says in a few words how the check ended.
func (r Result) Ending() string {
	switch {
	case r.TimedOut:
		return "timed out"
	case r.NoTests:
		return "ran no tests"
	}
	return fmt.Sprint("exit ", r.ExitCode)
}

// Run runs the check without input. It fails if any of its commands or pipe stages
// fails. Its processes are killed when it ends, when its time is up, and when this
// process dies. The error is for a shell that could not start, or is that of ctx.
func (c Check) Run(ctx context.Context) (Result, error) {
	result := Result{Command: c.Script}
	script, err := strict(c.Script)
	if err != nil {
		result.ExitCode, result.Digest = exitSyntax, plainText(err.Error())
		return result, nil
	}
	limited, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	argv := slices.Concat(c.Sandbox, proc.ShellCommand(script))
	cmd := proc.GroupCommand(limited, argv[0], argv[1:]...)
	var kept output
	hash := sha256.New()
	both := io.MultiWriter(hash, &kept)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.Dir, both, both
	cmd.Env = append(cmd.Environ(), c.Env...)

	start := time.Now()
	err = runTied(cmd)
	if ctx.Err() != nil {
		return result, ctx.Err()
	}
	if cmd.ProcessState == nil {
		return result, fmt.Errorf("starting the check %.200q: %w", c.Script, err)
	}
	result.ExitCode = proc.ExitOf(cmd.ProcessState).Code
	result.TimedOut = limited.Err() != nil && !cmd.ProcessState.Success()
	result.OutputHash = fmt.Sprintf("%x", hash.Sum(nil))
	result.DurationMS = time.Since(start).Milliseconds()
	c.explain(ctx, &result, kept.text())
	return result, nil
}

// explain reads the output, and fills in NoTests and Digest.
func (c Check) explain(ctx context.Context, result *Result, output string) {
	output = withoutEscapes(output)
	if result.Passed() {
		if line := noTestsLine(output); line != "" {
			result.NoTests = true
			result.Digest = "A check that runs no tests proves nothing. The runner said:\n" + excerpt(plainText(line))
		}
		return
	}
	output = plainText(output)
	parts := []string{digest(ctx, c.Dir, sparkshell.Run{Command: c.Script, ExitCode: result.ExitCode, Output: output})}
	if result.TimedOut {
		parts = append(parts, fmt.Sprintf("The check was stopped after %v.", c.Timeout))
	}
	if advice := sandboxAdvice(output); advice != "" && (len(c.Sandbox) > 0 || inSandbox()) {
		parts, result.Denied = append(parts, advice), true
	}
	result.Digest = strings.Join(parts, "\n")
}

// runTied runs cmd, and leaves no process of its group behind.
func runTied(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	defer proc.Tie(cmd.Process)()
	err := cmd.Wait()
	_ = proc.KillGroup(cmd.Process) // fails if nothing is left
	return err
}
