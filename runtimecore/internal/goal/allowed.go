package goal

import (
	"context"
	"fmt"
	"slices"

	"omx/shared/project"
	"omx/shared/rules"
)

// allowed refuses commands that Codex would not run for an agent
// unasked. Its rules cannot see what we run, so we apply them: those of the
// session's folder, and of dir, where the commands will run.
func allowed(ctx context.Context, dir string, commands []string) error {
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
