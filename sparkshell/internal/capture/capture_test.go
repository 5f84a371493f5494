package capture

import (
	"io"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"omx/sparkshell/internal/digest"
	"omx/sparkshell/internal/store"
)

// drawWrites returns interleaved chunks, and each stream's whole text.
// Stdout has only the letter o, and stderr only e.
func drawWrites(t *rapid.T) (writes []chunk, whole [2]string) {
	for range rapid.IntRange(0, 20).Draw(t, "writes") {
		stream := digest.Stream(rapid.IntRange(0, 1).Draw(t, "stream"))
		text := strings.ReplaceAll(rapid.StringMatching(`[x\n]{1,6}`).Draw(t, "text"), "x", "oe"[stream:stream+1])
		writes = append(writes, chunk{stream, []byte(text)})
		whole[stream] += text
	}
	return writes, whole
}

func TestJoinerKeepsLinesWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		writes, whole := drawWrites(t)
		var log string
		var got [2]string
		j := &joiner{emit: func(s digest.Stream, p []byte) {
			log += string(p)
			got[s] += string(p)
		}}
		for _, w := range writes {
			j.write(w.stream, w.data)
		}
		j.flush()
		if strings.Contains(log, "oe") || strings.Contains(log, "eo") {
			t.Fatalf("a line mixes the streams: %q", log)
		}
		for s := range whole {
			if got[s] != whole[s] && got[s] != whole[s]+"\n" {
				t.Fatalf("stream %d: got %q, want %q", s, got[s], whole[s])
			}
		}
	})
}

func TestJoinerDoesNotHoldAnEndlessLine(t *testing.T) {
	emitted := 0
	j := &joiner{emit: func(_ digest.Stream, p []byte) { emitted += len(p) }}
	for range 10 {
		j.write(digest.Stdout, make([]byte, maxPartial))
	}
	if emitted < 9*maxPartial {
		t.Errorf("only %d bytes were passed on", emitted)
	}
}

func TestHeldOutputIsReplayedAndCounted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		writes, whole := drawWrites(t)
		options := Options{Hold: 1000}
		c, unmixed := New(options), New(options)
		for _, w := range writes {
			c.Write(w.stream, w.data)
		}
		var stdout, stderr strings.Builder
		if err := c.Replay(&stdout, &stderr); err != nil || [2]string{stdout.String(), stderr.String()} != whole {
			t.Fatalf("replayed %q and %q, %v; want %q", &stdout, &stderr, err, whole)
		}
		for s, text := range whole {
			unmixed.Write(digest.Stream(s), []byte(text))
			if got, want := c.LinesOf(digest.Stream(s)), len(slices.Collect(strings.Lines(text))); got != want {
				t.Fatalf("counted %d lines in %q", got, text)
			}
		}
		if c.Hash() != unmixed.Hash() {
			t.Fatal("the hash depends on the interleaving")
		}
	})
}

func TestLongOutputIsStoredWhole(t *testing.T) {
	t.Chdir(t.TempDir())
	c := New(Options{Hold: 8})
	for _, text := range []string{"one\nt", "wo\n", "three\nfo", "ur"} {
		c.Write(digest.Stdout, []byte(text))
	}
	c.Report(digest.Outcome{})
	c.Log().Close()
	log, err := store.Open(c.Log().ID())
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	if got, _ := io.ReadAll(log); string(got) != "one\ntwo\nthree\nfour" {
		t.Errorf("stored %q", got)
	}
}
