package eventlog

import (
	"slices"
	"testing"

	"omx/shared/safefile"
	"omx/shared/stracetest"
	"omx/shared/testenv"
)

func TestAnEventIsOnDiskBeforeItIsAcknowledged(t *testing.T) {
	steps := stracetest.Steps(t, func(path string) {
		dir, err := safefile.Open(path)
		testenv.Must(t, err)
		testenv.Must(t, stream{Log: Open(dir, "test.jsonl"), t: t}.add("one"))
	})
	want := []string{"write test.jsonl", "sync test.jsonl"}
	if len(steps) < len(want) || !slices.Equal(steps[len(steps)-len(want):], want) {
		t.Errorf("got %q, want it to end in %q", steps, want)
	}
}
