// Package child starts outside programs for a caller: inside its sandbox, within
// its command rules, with caches that work there, and never outliving us.
package child

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/fault"
	"omx/shared/page"
	"omx/shared/proc"
	"omx/shared/rules"
)

// maxOutput bounds what is kept of one stream of a program, in bytes.
const maxOutput = 64 << 20

// Command is a program that is ready to start.
type Command struct {
	*exec.Cmd
	tether *tether
}

// Prepare readies argv to run in dir.
func Prepare(ctx context.Context, w *workspace.Workspace, dir string, argv []string) (*Command, error) {
	if w.ByCodex {
		if err := rules.Check(ctx, dir, argv); err != nil {
			return nil, err
		}
	}
	cache := cacheFor(w)
	vars := cache.vars(w, dir)
	if w.Sandbox.Restricted() && filepath.Separator == '/' {
		// The user's shell_environment_policy may withhold inherited variables.
		argv = slices.Concat([]string{"/usr/bin/env"}, vars, argv)
	}
	argv, err := w.Sandbox.Wrap(dir, argv, cache.granted...)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, append(os.Environ(), vars...), time.Second
	return &Command{Cmd: cmd}, nil
}

// Start starts the program. Call Kill in the end, whether or not it has exited.
func (c *Command) Start() (err error) {
	c.tether, err = startTethered(c.Cmd)
	return err
}

// Kill ends the program and all that it started. It may be called more than once.
func (c *Command) Kill() { c.tether.cut() }

// Output is what a finished program left.
type Output struct {
	Stdout, Stderr []byte
	ExitCode       int
}

// Run runs argv in dir until it ends. An exit code is no error.
func Run(ctx context.Context, w *workspace.Workspace, dir string, argv ...string) (Output, error) {
	return Pipe(ctx, w, dir, nil, argv...)
}

// Pipe is Run for a program that reads its standard input.
func Pipe(ctx context.Context, w *workspace.Workspace, dir string, input io.Reader, argv ...string) (Output, error) {
	name := filepath.Base(argv[0])
	cmd, err := Prepare(ctx, w, dir, argv)
	if err != nil {
		return Output{}, err
	}
	var stdout, stderr limitedBuffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = input, &stdout, &stderr
	if err := cmd.Start(); err != nil {
		return Output{}, fmt.Errorf("starting %s: %w", name, err)
	}
	defer cmd.Kill()
	defer context.AfterFunc(ctx, cmd.Kill)()
	err = cmd.Wait()
	switch _, exited := errors.AsType[*exec.ExitError](err); {
	case ctx.Err() != nil:
		return Output{}, fmt.Errorf("%s did not finish in time: %w", name, ctx.Err())
	case stdout.overflowed:
		return Output{}, fault.New(fault.TooLarge, "%s printed over %d MB; ask about less", name, maxOutput>>20)
	case err != nil && !exited && !errors.Is(err, exec.ErrWaitDelay):
		return Output{}, fmt.Errorf("running %s: %w", name, err)
	}
	return Output{stdout.content.Bytes(), stderr.content.Bytes(), cmd.ProcessState.ExitCode()}, nil
}

// Complaint returns what the program said about its failure.
func (o Output) Complaint() string {
	if text := Summary(o.Stderr); text != "" {
		return text
	}
	if text := Summary(o.Stdout); text != "" {
		return text
	}
	return fmt.Sprintf("exit code %d", o.ExitCode)
}

// Summary puts the start of a program's message on one short line.
func Summary(output []byte) string {
	var words []string
	for line := range strings.Lines(strings.ToValidUTF8(string(output[:min(len(output), 4096)]), "")) {
		if strings.HasPrefix(line, "Stack backtrace:") {
			break
		}
		if !strings.HasPrefix(line, "WARNING: proceeding") { // the sandbox's own
			words = append(words, strings.Fields(line)...)
		}
	}
	return page.Clip(strings.Join(words, " "), 400)
}

// Spell returns argv as a reply shows it.
func Spell(argv []string) string {
	words := []string{filepath.Base(argv[0])}
	for _, word := range argv[1:] {
		words = append(words, proc.Quote(word))
	}
	return page.Clip(strings.Join(words, " "), 300)
}

type limitedBuffer struct {
	content    bytes.Buffer
	overflowed bool
}

func (b *limitedBuffer) Write(data []byte) (int, error) {
	b.overflowed = b.content.Len()+len(data) > maxOutput
	if b.overflowed {
		return 0, errors.New("too much output")
	}
	return b.content.Write(data)
}
