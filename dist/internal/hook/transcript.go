package hook

import (
	"bytes"
	"io"
	"math"
	"os"

	"omx/shared/codex"
)

const (
	// lookBack bounds the search. A briefing further back than this is given again.
	lookBack = 16 << 20
	window   = 256 << 10
	overlap  = 128 // longer than any mark
	maxForks = 16
)

// tagInContext returns the tag of the latest briefing that the model still has, or "".
// Codex writes the rollout out before it calls a hook, so no compaction is missed.
func tagInContext(rollout string) string {
	search := backwardSearch{buffer: make([]byte, window+overlap), budget: lookBack}
	end := int64(math.MaxInt64)
	for range maxForks {
		if tag, settled := search.file(rollout, end); settled {
			return tag
		}
		base := codex.ReadThread(rollout).Base
		rollout, end = codex.FindRollout(base.ThreadID), base.Bytes
	}
	return ""
}

type backwardSearch struct {
	buffer []byte
	budget int64
}

// file searches a rollout up to end. It is unsettled if all of that says nothing.
func (s *backwardSearch) file(path string, end int64) (tag string, settled bool) {
	file, err := os.Open(path)
	if err != nil {
		return "", true
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return "", true
	}
	end = min(end, size)
	for stop := end; stop > 0; stop -= window {
		start := max(0, stop-window)
		text := s.buffer[:min(end, stop+overlap)-start]
		s.budget -= stop - start
		if _, err := file.ReadAt(text, start); err != nil || s.budget < 0 {
			return "", true
		}
		if tag, settled := latestMark(text); settled {
			return tag, true
		}
	}
	return "", false
}

// latestMark finds the last briefing, or loss of context, in a stretch of a rollout.
// Quotes inside a JSON string are escaped, so no output of a tool can look like either.
func latestMark(text []byte) (tag string, found bool) {
	for _, loss := range []string{`"type":"compacted"`, `"type":"thread_rolled_back"`} {
		if after, lost := afterLast(text, loss); lost {
			text, found = after, true
		}
	}
	if after, briefed := afterLast(text, `"text":"<`+tagPrefix); briefed {
		hash, _, _ := bytes.Cut(after[:min(len(after), overlap)], []byte(">"))
		return tagPrefix + string(hash), true
	}
	return "", found
}

// afterLast searches forwards, which is many times faster than bytes.LastIndex.
func afterLast(text []byte, mark string) (after []byte, found bool) {
	for {
		_, rest, again := bytes.Cut(text, []byte(mark))
		if !again {
			return text, found
		}
		text, found = rest, true
	}
}
