// Package tmux is a small client of the tmux program.
package tmux

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"omx/shared/fault"
	"omx/shared/proc"
)

// timeout bounds one command. A stopped server would never answer.
const timeout = 10 * time.Second

// The causes of an error that callers can tell apart with errors.Is.
var (
	ErrNotInstalled = errors.New("tmux is not installed")
	ErrNoServer     = errors.New("no tmux server is running")
	ErrNoTarget     = errors.New("no such tmux pane, window or session")
)

// Client talks to one tmux server. The zero value talks to the one that plain
// `tmux` would.
type Client struct {
	// Socket is the path of the server's socket.
	Socket string
	// Env replaces the environment, as in exec.Cmd.
	Env []string
}

// Run runs one tmux command, and returns its output.
func (c Client) Run(ctx context.Context, args ...string) (string, error) {
	return c.RunAll(ctx, "", args)
}

// RunAll runs commands in one go, with input on stdin, and returns their output.
// No pane's output comes between them, and the first that fails ends the list.
func (c Client) RunAll(ctx context.Context, input string, commands ...[]string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the server did not answer within %v", timeout))
	defer cancel()
	cmd := proc.GroupCommand(ctx, "tmux", c.arguments(commands)...)
	cmd.Env = c.Env
	cmd.Stdin = strings.NewReader(input)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return "", explain(cmp.Or(context.Cause(ctx), err), strings.TrimSpace(stderr.String()))
	}
	return string(output), nil
}

func (c Client) arguments(commands [][]string) []string {
	args := []string{"-u"} // without a UTF-8 locale tmux would replace other characters
	if c.Socket != "" {
		args = append(args, "-S", c.Socket)
	}
	for i, command := range commands {
		if i > 0 {
			args = append(args, ";")
		}
		for _, arg := range command {
			// tmux takes a semicolon at the end of any argument for the end of a command.
			if rest, ok := strings.CutSuffix(arg, ";"); ok {
				arg = rest + `\;`
			}
			args = append(args, arg)
		}
	}
	return args
}

func explain(err error, message string) error {
	unconnected := strings.HasPrefix(message, "error connecting")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return fault.New(fault.NotFound, "%w", ErrNotInstalled)
	case unconnected && strings.Contains(message, "not permitted"):
		return fault.New(fault.NotAllowed, "tmux: %s; run this outside the sandbox", message)
	case unconnected && strings.Contains(message, "No such file"), strings.HasPrefix(message, "no server running"):
		return fault.New(fault.NotFound, "%w (%s)", ErrNoServer, message)
	case strings.HasPrefix(message, "can't find"), strings.HasPrefix(message, "no current target"):
		return fault.New(fault.NotFound, "%w (%s)", ErrNoTarget, message)
	case message != "":
		return fmt.Errorf("tmux: %s", message)
	}
	return fmt.Errorf("tmux: %w", err)
}
