package why

import (
	"omx/mcp-trace/internal/price"
	"omx/mcp-trace/internal/request"
)

const (
	compactAt = 150_000 // tokens of context
	// A compaction keeps the instructions and adds a summary, and the agent then reads some files again.
	summaryTokens = 4_000
	rereadTokens  = 20_000
)

// earlierCompaction plays a thread again with its context compacted at compactAt.
type earlierCompaction struct {
	first   int64 // the first request's input
	dropped int64 // what the compactions have taken out of the real context
}

// add returns what the request would have saved. That is negative for one that pays for a compaction.
func (e *earlierCompaction) add(sent *request.Request, reallyCompacted bool) price.Amount {
	input := sent.Tokens.Input
	if e.first == 0 {
		e.first = min(input, maxToolLists)
	}
	after := e.first + summaryTokens + rereadTokens
	if reallyCompacted {
		e.dropped = 0
	}
	e.dropped = max(0, min(e.dropped, input-after))
	context := input - e.dropped
	if context <= compactAt {
		return sent.Cached(e.dropped)
	}
	e.dropped = input - after
	fresh, cached, output := sent.Rates.PerToken(context)
	extra := sent.Cached(context)
	extra.USD += price.Dollars(summaryTokens*output + float64(after)*(fresh-cached))
	return sent.Cached(e.dropped).Minus(extra)
}
