// Package guard runs commands that only read, and only inside one folder.
//
// It has two walls, each of which holds alone: a list of the flags and paths of
// each program, and on Linux the kernel's Landlock.
package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"omx/shared/cmdline"
	"omx/shared/fault"
	"omx/shared/proc"
	"omx/shared/project"
	"omx/shared/rules"
)

const (
	// RootVar names the root, if that is not the working folder.
	RootVar = "OMX_EXPLORE_ROOT"
	// Timeout is the longest that one command may run.
	Timeout = 30 * time.Second
)

// Guard confines commands to Root. They start in Dir. Both are real paths.
type Guard struct {
	Root, Dir string
	// ForCodex also refuses what Codex's rules would not let run unasked.
	ForCodex bool

	rootAsGiven string
	system      string // as runtime.GOOS names it
}

// New returns the guard for commands that start in dir.
func New(dir string) (*Guard, error) {
	root := cmp.Or(os.Getenv(RootVar), dir)
	g := Guard{system: runtime.GOOS}
	var err error
	g.Dir, err = realFolder(dir)
	if err != nil {
		return nil, err
	}
	g.Root, err = realFolder(root)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", RootVar, err)
	}
	if !project.Contains(g.Root, g.Dir) {
		return nil, refuse("%s is outside %s, which is %s", g.Dir, RootVar, g.Root)
	}
	g.rootAsGiven, err = filepath.Abs(root)
	return &g, err
}

func realFolder(path string) (string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return "", fault.New(fault.InvalidInput, "%s is not a folder", path)
	}
	return project.RealPath(path)
}

func refuse(format string, args ...any) error { return fault.New(fault.NotAllowed, format, args...) }

// Words splits a command line, and refuses one that would need a shell.
func Words(line string) ([]string, error) {
	words, err := cmdline.Simple(line)
	if notSimple, ok := errors.AsType[*cmdline.NotSimpleError](err); ok {
		return nil, refuse("%s is not allowed, as there is no shell; %s", notSimple.Feature, withoutShell(notSimple.Feature))
	}
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "the command cannot be parsed (%v); put patterns in single quotes", err)
	}
	return words, nil
}

func withoutShell(feature cmdline.Feature) string {
	switch feature {
	case cmdline.Pipe:
		return "limit the output with a flag such as -m, -n or -l, and put a pattern with | in single quotes"
	case cmdline.Glob, cmdline.Braces:
		return "put a pattern in single quotes, and choose files with rg -g '*.go' or find -name '*.go'"
	case cmdline.List, cmdline.Background:
		return "send one command at a time"
	default:
		return "send one plain command, and put text with special characters in single quotes"
	}
}

// Programs returns the allowed programs that are installed.
func (g *Guard) Programs() []string {
	return slices.DeleteFunc(programNames(), func(name string) bool { return g.Locate(name) == "" })
}

// Locate returns the path of a program, or "" if it is not installed.
func (g *Guard) Locate(name string) string {
	// Windows has another program called find, and its ports of the rest expand arguments by themselves.
	if g.system == "windows" && name != "rg" && slices.Contains(programNames(), name) {
		return ""
	}
	for _, folder := range g.SearchPath() {
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			return path
		}
	}
	return ""
}

// Sibling returns the path of another of our programs, or "" if it is not installed.
func (g *Guard) Sibling(name string) string {
	if path, err := proc.Beside(name); err == nil {
		return path
	}
	return g.Locate(name)
}

// SearchPath returns the folders of PATH that the repository cannot put a program in.
func (g *Guard) SearchPath() []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(folder string) bool {
		resolved, err := filepath.EvalSymlinks(folder)
		return err != nil || !filepath.IsAbs(folder) || project.Contains(g.Root, resolved)
	})
}

// CheckRules applies Codex's rules to a command as it was written, if Codex is the caller.
func (g *Guard) CheckRules(ctx context.Context, words []string) error {
	if !g.ForCodex {
		return nil
	}
	return rules.Check(ctx, g.Dir, words)
}

// Run checks a command line and runs it. It returns the program's exit code, or
// else an error, which for a refusal says what to do instead.
func (g *Guard) Run(ctx context.Context, line string, stdout, stderr io.Writer) (int, error) {
	words, err := Words(line)
	if err != nil {
		return 0, err
	}
	checked, err := g.Check(words)
	if err != nil {
		return 0, err
	}
	if err := g.CheckRules(ctx, words); err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, Timeout, fmt.Errorf("the command was stopped after %v; narrow it to fewer files", Timeout))
	defer cancel()
	cmd, err := g.command(ctx, checked)
	if err != nil {
		return 0, err
	}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	err = runConfined(cmd, g.Root)
	switch {
	case ctx.Err() != nil:
		return 0, context.Cause(ctx)
	case cmd.ProcessState == nil:
		return 0, fmt.Errorf("starting %s: %w", words[0], err)
	}
	return proc.ExitOf(cmd.ProcessState).Code, nil
}

// command prepares a program with no standard input, and an environment that cannot add flags to it.
func (g *Guard) command(ctx context.Context, words []string) (*exec.Cmd, error) {
	path := g.Locate(words[0])
	if path == "" {
		return nil, refuse("%s is not installed; use one of %v", words[0], g.Programs())
	}
	cmd := proc.GroupCommand(ctx, path, words[1:]...)
	cmd.Args[0] = words[0]
	cmd.Dir = g.Dir
	locale := "C.UTF-8"
	if g.system == "darwin" {
		locale = "en_US.UTF-8" // older versions have no other for UTF-8
	}
	cmd.Env = []string{"LC_ALL=" + locale, "PATH=/usr/bin:/bin"}
	return cmd, nil
}
