package omxlog

import (
	"os"
	"slices"
	"testing"

	"omx/mcp-trace/internal/activity"
	"omx/shared/safefile"
	"omx/shared/testenv"
)

// A turn that is read again by its reference is the turn that the scan saw.
func FuzzTurns(f *testing.F) {
	const turn = `{"timestamp":"2026-01-02T03:04:05.678Z","type":"agent-turn-complete","thread_id":"a","input_preview":"가\n\"b\""}`
	f.Add("\ufeff" + turn + "\r\n" + turn[:50] + turn + "\n\r" + turn + "\n" + `{"timestamp": "2026-01-02", "a": {"type": "b"}}`)
	f.Add(`{"timestamp":"2026-01-02",torn":"a","thread_id":"b"}`)
	f.Add(`{"timestamp":"2026-01-02","type":"a"b","thread_id":"c"}`)
	data, err := safefile.Open(f.TempDir())
	testenv.Must(f, err, os.Mkdir(data.Path("logs"), 0o700))
	f.Cleanup(func() { data.Close() })
	f.Fuzz(func(t *testing.T, text string) {
		testenv.Must(t, os.WriteFile(data.Path("logs/turns-a.jsonl"), []byte(text), 0o600))
		var refs []TurnRef
		var seen, loaded []activity.Entry
		_, err := Turns(data, func(line TurnLine) { refs, seen = append(refs, line.TurnRef), append(seen, line.Entry()) })
		testenv.Must(t, err, LoadTurns(data, refs, func(entry activity.Entry) { loaded = append(loaded, entry) }))
		if !slices.Equal(seen, loaded) {
			t.Errorf("saw %+v, and loaded %+v", seen, loaded)
		}
	})
}
