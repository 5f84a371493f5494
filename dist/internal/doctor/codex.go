package doctor

import (
	"context"
	"fmt"
	"os/exec"

	"omx/shared/codex"
)

const installCodex = "npm install -g @openai/codex"

// checkCodex reports a Codex that is missing or too old.
func (c *checkup) checkCodex(ctx context.Context) {
	path, err := exec.LookPath("codex")
	if err != nil {
		c.note("codex", "it is not on PATH; to install it: "+installCodex)
		return
	}
	ctx, cancel := context.WithTimeout(ctx, versionDeadline)
	defer cancel()
	switch version, err := codex.VersionOf(ctx, path); {
	case err != nil:
		c.note("codex", "its version was not checked: "+err.Error())
	case version.IsTooOld():
		c.problem("codex", fmt.Sprintf("%s is version %s, which is too old: omx needs %s or later", path, version, codex.Oldest()),
			"update Codex, for example with "+installCodex+"@latest")
	default:
		c.pass("codex", fmt.Sprintf("%s is version %s", path, version))
	}
}
