package hook

import (
	"bytes"
	"strings"

	"omx/shared/codex"
	"omx/shared/codex/rollout"
)

// tagInContext returns the tag of the latest briefing that the model still has, or "".
// Codex writes the rollout out before it calls a hook, so no compaction is missed.
func tagInContext(path string) string {
	for record, err := range rollout.History(path, rollout.LookBack) {
		if err != nil || record.Kind == rollout.KindCompaction || record.Kind == rollout.KindRollback {
			break
		}
		if record.Kind != rollout.KindMessage || !bytes.Contains(record.Line, []byte(tagPrefix)) {
			continue
		}
		message, _ := record.Message()
		for _, part := range message.Parts {
			if message.Role == "developer" && strings.HasPrefix(part, "<"+tagPrefix) {
				tag, _, _ := strings.Cut(part[1:], ">")
				return tag
			}
		}
	}
	return ""
}

// turnSandbox returns the sandbox of a rollout's latest turn, which no event describes.
// Where the rollout does not say, it restricts nothing.
func turnSandbox(path string) (codex.Sandbox, error) {
	settings, ok := rollout.LatestSettings(path)
	if !ok {
		return codex.Sandbox{}, nil
	}
	return settings.Sandbox()
}
