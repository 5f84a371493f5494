package statedir

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"omx/shared/fault"
	"omx/shared/testenv"
)

// Upstream's files are either refused, or recorded as a read had shown them.
func FuzzImport(f *testing.F) {
	const sample = "../../cmd/omx-runtime/testdata/upstream/state/"
	events, eventsErr := os.ReadFile(sample + "events.json")
	mailbox, mailboxErr := os.ReadFile(sample + "mailbox.json")
	testenv.Must(f, eventsErr, mailboxErr)
	f.Add(events, mailbox)
	f.Add([]byte(`[]`), []byte(`{"records":[{"message_id":"a","created_at":"9999-12-31T23:59:59-01:00"},{"message_id":"a"}]}`))
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, events, mailbox []byte) {
		dir := At(t.TempDir())
		path := filepath.Join(dir.Base, "events.json")
		testenv.Must(t, os.WriteFile(path, events, 0o600), os.WriteFile(filepath.Join(dir.Base, "mailbox.json"), mailbox, 0o600))
		shown, _, err := dir.Snapshot(now)
		if fault.CodeOf(err) == fault.InvalidInput {
			return
		}
		testenv.Must(t, err, dir.Init(t.Context()), os.Remove(path))
		recorded, _, err := dir.Verify()
		testenv.Must(t, err)
		if got := recorded.State.Snapshot(now); !reflect.DeepEqual(got, shown) {
			t.Errorf("shown as %+v, and recorded as %+v", shown, got)
		}
	})
}
