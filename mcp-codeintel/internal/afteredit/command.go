package afteredit

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"omx/shared/codex"
	"omx/shared/codex/rollout"
)

const commandName = "after-edit"

// Command is what omx's hook runs. It reads Codex's PostToolUse event, and prints the report if there is one.
func Command() *cli.Command {
	return &cli.Command{
		Name: commandName, Hidden: true, Usage: "print the errors that the patch in a hook's event introduced",
		Flags: []cli.Flag{&cli.StringFlag{Name: "listen", Hidden: true}, &cli.IntFlag{Name: "owner", Hidden: true}},
		Action: func(c *cli.Context) error {
			if c.IsSet("listen") {
				return serve(c.Context, c.String("listen"), c.Int("owner"))
			}
			report, err := answer(c.Context, os.Stdin)
			if report != "" {
				fmt.Println(report)
			}
			return err
		},
	}
}

func answer(ctx context.Context, in io.Reader) (string, error) {
	event, err := codex.ReadHookEvent(in)
	if err != nil {
		return "", fmt.Errorf("expected Codex's PostToolUse event on stdin: %w", err)
	}
	t, err := turnOf(event)
	if err != nil {
		return "", err
	}
	touchesCode := func(c rollout.FileChange) bool { return t.isCode(c.Path) || t.isCode(c.MovedTo) }
	if !slices.ContainsFunc(parsePatch(event.Input.Command, t.Dir), touchesCode) {
		return "", nil
	}
	if t.hasSandbox {
		if report, err := ask(ctx, t); err == nil {
			return report, nil
		}
	}
	// Without the background process nothing remembers what was told, so each patch stands alone.
	t.hasSandbox, t.Transcript = false, ""
	return new(reporter).report(ctx, t)
}
