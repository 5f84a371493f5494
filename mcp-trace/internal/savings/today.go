package savings

import (
	"slices"
	"time"

	"omx/mcp-trace/internal/history"
	"omx/mcp-trace/internal/request"
	"omx/shared/codex/rollout"
	"omx/shared/hold"
	"omx/shared/sparkshell"
)

// Work is what the hooks did, from their own records alone.
type Work struct {
	Digests int
	KeptOut int64 // tokens, each counted once and not for every later request
	Holds   int
	Held    time.Duration
}

// Today returns the hooks' work in a project today. It leaves out whatever it cannot read.
func Today(today *history.Selection) (work Work) {
	digests, _ := Digests(today.Project.Root, time.Now().Format(time.DateOnly))
	for _, digest := range digests {
		work.Digests++
		work.KeptOut += keptOut(digest)
	}
	threads := make(map[string]bool)
	for _, log := range today.Logs {
		threads[log.Thread] = true
	}
	holds, _ := hold.Read()
	holds = slices.DeleteFunc(holds, func(record hold.Record) bool { return !threads[record.Thread] || record.Start.Before(today.Since) })
	work.Holds, work.Held = len(holds), lengthOf(holds)
	return work
}

// keptOut leaves aside the part of an output that Codex would have cut anyway.
func keptOut(digest sparkshell.Saving) int64 {
	return request.Tokens(min(digest.Output, rollout.ShownBytes)) - request.Tokens(digest.Printed)
}
