package hook

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"omx/shared/codex"
)

const maxForks = 16

// tagInContext returns the tag of the latest briefing that the model still has, or "".
// Codex writes the rollout out before it calls a hook, so no compaction is missed.
func tagInContext(rollout string) (tag string) {
	var search backwardSearch
	end := int64(math.MaxInt64)
	for range maxForks {
		file, err := os.Open(rollout)
		if err != nil {
			return ""
		}
		settled, err := search.scan(file, end, func(text []byte, _ int64) (found bool) {
			tag, found = latestMark(text)
			return found
		})
		file.Close()
		if settled || err != nil {
			return tag
		}
		base := codex.ReadThread(rollout).Base
		rollout, end = codex.FindRollout(base.ThreadID), base.Bytes
	}
	return ""
}

// latestMark finds the last briefing, or loss of context, in a stretch of a rollout.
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

// turnSandbox returns the sandbox of a rollout's latest turn, which no event describes.
// Where the rollout does not say, it restricts nothing.
func turnSandbox(rollout string) (codex.Sandbox, error) {
	file, err := os.Open(rollout)
	if err != nil {
		return codex.Sandbox{}, nil
	}
	defer file.Close()
	var offset int64
	found, _ := new(backwardSearch).scan(file, math.MaxInt64, func(text []byte, textEnd int64) bool {
		after, found := afterLast(text, `"type":"turn_context","payload":`)
		offset = textEnd - int64(len(after))
		return found
	})
	if !found {
		return codex.Sandbox{}, nil
	}
	var turn struct {
		Dir     string         `json:"cwd"`
		Profile jsontext.Value `json:"permission_profile"`
	}
	if err := json.UnmarshalDecode(jsontext.NewDecoder(io.NewSectionReader(file, offset, lookBack)), &turn); err != nil {
		return codex.Sandbox{}, err
	}
	caller, err := codex.CallerFromMeta(fmt.Appendf(nil, `{"codex/sandbox-state":{"permissionProfile":%s}}`, turn.Profile))
	if err != nil {
		return codex.Sandbox{}, err
	}
	caller.Dir = codex.PathOf(turn.Dir)
	return caller.Sandbox()
}
