package eventlog

import (
	"testing"
	"time"
)

// Any time that is read can stand in a record, and is the same when read from there.
func FuzzParseTime(f *testing.F) {
	for _, text := range []string{
		"2026-01-02", "2026-01-02 03:04", "2026-01-02T03:04:05.678+0900", "2026-01-02t03:04:05,5Z",
		"9999-12-31T23:59:59-01:00", "0000-01-01",
	} {
		f.Add(text)
	}
	zone := time.FixedZone("east", 9*60*60)
	f.Fuzz(func(t *testing.T, text string) {
		at, ok := ParseTime(text, zone)
		if !ok {
			return
		}
		if again, err := time.Parse(time.RFC3339, FormatTime(at)); err != nil || again.UnixMilli() != at.UnixMilli() {
			t.Errorf("%q is %v, and comes back as %v (%v)", text, at, again, err)
		}
	})
}
