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
	"omx/sparkshell/internal/digest"
	"omx/sparkshell/internal/runner"
)

// source is where output comes from.
type source struct {
	// mode names the source in JSON.
	mode string
	// argv is the command as the digest reader knows it, or nil if that is unknown.
	argv []string
	// start is the command to run. It is nil if the output is only to be read.
	start []string
	// read delivers the output if no command is run.
	read func(signals <-chan os.Signal, sink runner.Sink) (runner.Result, error)
	// outcome is what the caller says about the command that printed piped text.
	outcome digest.Outcome
	// pane is set if the output is a tmux pane's.
	pane *paneView
}

func commandSource(c *cli.Context) (source, error) {
	argv := c.Args().Slice()
	return source{mode: "command", argv: argv, start: argv}, nil
}

func scriptSource(c *cli.Context) (source, error) {
	script := c.String("shell")
	if strings.TrimSpace(script) == "" {
		return source{}, cliapp.Usagef("--shell needs a script, as in --shell 'make && make test'")
	}
	return source{mode: "shell", argv: scriptArgv(script), start: proc.ShellCommand(script)}, nil
}

func stdinSource(c *cli.Context) (source, error) {
	read := func(signals <-chan os.Signal, sink runner.Sink) (runner.Result, error) {
		return runner.Read(os.Stdin, signals, sink)
	}
	outcome := digest.Outcome{Known: c.IsSet("exit-code"), ExitCode: c.Int("exit-code")}
	return source{mode: "stdin", argv: scriptArgv(c.String("command")), read: read, outcome: outcome}, nil
}

// scriptArgv returns a script in the form that Codex's rules and the digest reader know, or nil for none.
func scriptArgv(script string) []string {
	if strings.TrimSpace(script) == "" {
		return nil
	}
	return []string{"sh", "-c", script}
}

// checkRules applies Codex's rules to the command, because they cannot see through sparkshell.
func (s source) checkRules(ctx context.Context) error {
	if s.start == nil || !codex.IsCaller() {
		return nil
	}
	return rules.Check(ctx, "", s.argv)
}
