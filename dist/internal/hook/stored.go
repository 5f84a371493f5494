package hook

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"omx/shared/codex"
	"omx/shared/safefile"
)

// Sessions share 256 slots for each kind of record, so nothing needs pruning. A lost slot
// only repeats a briefing, or lists a command that has died.
const (
	briefedSlots = "briefed"
	resumedSlots = "resumed"
)

// swapStoredTag stands in for a rollout that Codex does not keep as a plain file. It records
// what a session is told, and reports whether that is what it was told last.
func swapStoredTag(sessionID, tag string) (same bool) {
	if readSlot(briefedSlots, sessionID) == tag {
		return true
	}
	writeSlot(briefedSlots, sessionID, tag)
	return false
}

// noteResume records that a new Codex has taken up a session, which its log does not show.
func noteResume(sessionID string) {
	writeSlot(resumedSlots, sessionID, time.Now().UTC().Format(time.RFC3339Nano))
}

// lastResume is zero for a session that was never resumed.
func lastResume(sessionID string) time.Time {
	at, _ := time.Parse(time.RFC3339Nano, readSlot(resumedSlots, sessionID))
	return at
}

func readSlot(kind, sessionID string) string {
	dir, err := openOwnFolder(safefile.Open)
	if err != nil {
		return ""
	}
	defer dir.Close()
	record, _ := dir.Read(slotOf(kind, sessionID), 1<<10)
	if value, ok := strings.CutPrefix(string(record), sessionID+" "); ok {
		return strings.TrimSpace(value)
	}
	return ""
}

func writeSlot(kind, sessionID, value string) {
	dir, err := openOwnFolder(safefile.Create)
	if err != nil {
		return
	}
	defer dir.Close()
	if dir.MkdirPrivate(kind) == nil {
		_ = dir.ReplaceUnsynced(slotOf(kind, sessionID), strings.NewReader(sessionID+" "+value+"\n"))
	}
}

func slotOf(kind, sessionID string) string {
	return fmt.Sprintf("%s/v1-%02x", kind, sha256.Sum256([]byte(sessionID))[0])
}

func openOwnFolder(open func(string) (*safefile.Dir, error)) (*safefile.Dir, error) {
	home, err := codex.Home()
	if err != nil {
		return nil, err
	}
	return open(filepath.Join(home, "omx-go"))
}
