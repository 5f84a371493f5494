package command

import (
	"context"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"omx/shared/cliapp"
	"omx/shared/codex"
	"omx/shared/proc"
	"omx/shared/rules"
	"omx/sparkshell/internal/runner"
)

// source is where output comes from.
type source struct {
	// mode names the source in JSON.
	mode string
	// argv is the command as the digest reader knows it. It is nil for text
	// that no command of ours produced, and whose exit code is thus unknown.
	argv []string
	// produce delivers the output.
	produce func(signals <-chan os.Signal, sink runner.Sink) (runner.Result, error)
	// pane is set if the output is a tmux pane's.
	pane *paneView
}

func commandSource(c *cli.Context) (source, error) {
	argv := c.Args().Slice()
	return source{mode: "command", argv: argv, produce: running(c.Context, argv, argv)}, nil
}

func scriptSource(c *cli.Context) (source, error) {
	script := c.String("shell")
	if strings.TrimSpace(script) == "" {
		return source{}, cliapp.Usagef("--shell needs a script, as in --shell 'make && make test'")
	}
	argv := []string{"sh", "-c", script}
	return source{mode: "shell", argv: argv, produce: running(c.Context, argv, proc.ShellCommand(script))}, nil
}

func stdinSource(*cli.Context) (source, error) {
	read := func(signals <-chan os.Signal, sink runner.Sink) (runner.Result, error) {
		return runner.Read(os.Stdin, signals, sink)
	}
	return source{mode: "stdin", produce: read}, nil
}

// running starts argv. Codex's rules cannot see through sparkshell, so it first
// applies them itself to asked, the command in the form that they know.
func running(ctx context.Context, asked, argv []string) func(<-chan os.Signal, runner.Sink) (runner.Result, error) {
	return func(signals <-chan os.Signal, sink runner.Sink) (runner.Result, error) {
		if codex.IsCaller() {
			if err := rules.Check(ctx, "", asked); err != nil {
				return runner.Result{}, err
			}
		}
		return runner.Run(argv, signals, sink)
	}
}
