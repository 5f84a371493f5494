package hook

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"

	"omx/shared/codex"
	"omx/shared/safefile"
)

// swapStoredTag stands in for a rollout that Codex does not keep as a plain file. It records
// what a session is told, and reports whether that is what it was told last. Sessions share
// 256 slots, so nothing needs pruning; a lost slot only repeats a briefing.
func swapStoredTag(sessionID, tag string) (same bool) {
	home, err := codex.Home()
	if err != nil {
		return false
	}
	dir, err := safefile.Create(filepath.Join(home, "omx-go"))
	if err != nil {
		return false
	}
	defer dir.Close()
	slot := fmt.Sprintf("briefed/v1-%02x", sha256.Sum256([]byte(sessionID))[0])
	record := sessionID + " " + tag + "\n"
	if stored, err := dir.Read(slot, 1<<10); err == nil && string(stored) == record {
		return true
	}
	if dir.MkdirPrivate("briefed") == nil {
		_ = dir.Root().WriteFile(slot, []byte(record), 0o600) // a cache, not worth a sync
	}
	return false
}
