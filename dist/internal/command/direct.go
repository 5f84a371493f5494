package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/urfave/cli/v2"

	"omx/shared/codex"
	"omx/shared/page"
	"omx/shared/proc"
	"omx/shared/rules"
)

// maxCause bounds the reason in the notice, which may be a compiler's whole output.
const maxCause = 600

// runDirectly stands in for a sparkshell that never started, for the given cause.
// What only sparkshell can do, such as --json or --show, fails with that cause.
func runDirectly(ctx context.Context, args []string, cause error) error {
	notice := func(doing string) {
		fmt.Fprintf(os.Stderr, "omx: %s without sparkshell: %s\n", doing, page.Line(cause.Error(), maxCause))
	}
	action := func(c *cli.Context) error {
		script, argv := c.String("shell"), c.Args().Slice()
		switch piped, scripted := c.Bool("stdin"), strings.TrimSpace(script) != ""; {
		case piped && !scripted && len(argv) == 0:
			notice("passing the text on")
			_, err := io.Copy(os.Stdout, os.Stdin)
			return err
		case piped || scripted == (len(argv) > 0):
			return cause
		case scripted:
			return runCommand(ctx, []string{"sh", "-c", script}, proc.ShellCommand(script), notice)
		}
		return runCommand(ctx, argv, argv, notice)
	}
	app := &cli.App{
		HideHelp: true,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "shell"}, &cli.BoolFlag{Name: "stdin"},
			&cli.StringFlag{Name: "budget"}, &cli.StringFlag{Name: "summary"},
		},
		OnUsageError:   func(*cli.Context, error, bool) error { return cause },
		ExitErrHandler: func(*cli.Context, error) {},
		Action:         action,
	}
	return app.RunContext(ctx, append([]string{"sparkshell"}, args...))
}

// runCommand lets argv take this process's place. Codex's rules cannot see through omx, so
// it first applies them to asked, the command in the form that they know.
func runCommand(ctx context.Context, asked, argv []string, notice func(doing string)) error {
	if codex.IsCaller() {
		if err := rules.Check(ctx, "", asked); err != nil {
			return cli.Exit(err.Error(), proc.ExitNotExecutable)
		}
	}
	notice("running the command")
	path, err := exec.LookPath(argv[0])
	// A relative folder on PATH is the caller's choice.
	if err == nil || errors.Is(err, exec.ErrDot) {
		err = execute(path, argv)
	}
	if hasRun(err) {
		return err
	}
	return cli.Exit(err.Error(), proc.StartFailureCode(err))
}

// hasRun reports whether an error from [execute] is the outcome of a program that did start.
func hasRun(err error) bool {
	_, exited := errors.AsType[cli.ExitCoder](err)
	return err == nil || exited
}
