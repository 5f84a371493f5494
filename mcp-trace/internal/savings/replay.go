package savings

import (
	"context"
	"slices"
	"strings"

	"omx/mcp-trace/internal/history"
	"omx/mcp-trace/internal/price"
	"omx/mcp-trace/internal/request"
	"omx/shared/codex/rollout"
	"omx/shared/hold"
	"omx/shared/sparkshell"
)

// The most that `omx setup` adds to each request, besides a project's notes. With direct
// calls, Codex adds tools of its own for any MCP server.
const (
	setupBytesInCodeMode = 2000
	setupBytesDirect     = 4000
)

const (
	guidanceMark = "<!-- omx-go:start -->" // in AGENTS.md
	noteMark     = "<omx-"                 // starts what a hook tells the model

	// A batch ends at a compaction, or else at these sizes, which bound memory.
	maxBatchRequests = 5000
	maxBatchBytes    = 3 << 20 // more than a context holds
)

// Replay follows one log. It works in batches, because sizing digests starts a
// process, and because whether a poll was needed shows only in the request after it.
type Replay struct {
	ctx      context.Context
	scope    history.Scope
	log      *history.Log
	evidence *Evidence
	holds    []hold.Record // those that no request has been matched with yet

	installed bool // OMX has left a trace in the log so far
	codeMode  bool
	steps     []step
	next      growth // what the next request adds
	runs      map[*rollout.Action]*run
	bytes     int
	carried   growth // by the requests before this batch, since the last compaction

	measured, estimated Account
	untaken             Untaken
	misses              map[missKey]Miss
	uncounted           int
	sizing              error
}

// step is a request, with what the replay knows of it.
type step struct {
	*request.Request
	installed bool
	added     growth
	held      []hold.Record // really, before it was sent
	skipped   bool          // a hold would have spared it
}

// growth is tokens that enter the context, or are kept out of it, and stay so until a compaction.
type growth struct {
	condensed, wouldCondense int64
	digests, wouldDigest     int64 // counts
	shown, notes             int64
	missed                   map[missKey]int64
}

// NewReplay returns a follower of a log. Call Finish after the walk.
func NewReplay(ctx context.Context, scope history.Scope, log *history.Log, evidence *Evidence) *Replay {
	return &Replay{
		ctx: ctx, scope: scope, log: log, evidence: evidence, holds: evidence.holds[log.Thread],
		runs: make(map[*rollout.Action]*run), misses: make(map[missKey]Miss),
	}
}

// Add implements request.Follower.
func (r *Replay) Add(piece request.Piece) {
	switch {
	case piece.Source == request.Output:
		r.addOutput(piece)
	case piece.Name == "developer" && strings.HasPrefix(piece.Text, noteMark):
		r.installed = true
		r.next.notes += request.Tokens(piece.Bytes)
	case strings.HasPrefix(piece.Text, request.AgentsMark) && strings.Contains(piece.Text, guidanceMark):
		r.installed = true
	}
}

// Request implements request.Follower.
func (r *Replay) Request(sent *request.Request) {
	var held []hold.Record
	for len(r.holds) > 0 && !r.holds[0].Start.After(sent.Answered) {
		if !r.holds[0].Start.Before(r.log.Began) { // else it belongs to the log before a revert
			held, r.installed = append(held, r.holds[0]), true
		}
		r.holds = r.holds[1:]
	}
	r.steps = append(r.steps, step{Request: sent, installed: r.installed, added: r.next, held: held})
	r.next = growth{}
	r.codeMode = r.codeMode || slices.ContainsFunc(sent.Calls, func(call rollout.Call) bool { return call.Script })
	if len(r.steps) >= maxBatchRequests || r.bytes >= maxBatchBytes {
		r.settle()
	}
}

// Compact implements request.Follower.
func (r *Replay) Compact() {
	r.settle()
	r.carried, r.next = growth{}, growth{}
}

// Finish settles what is left.
func (r *Replay) Finish() { r.settle() }

func (r *Replay) settle() {
	r.condense()
	r.skipPolls()
	for i, step := range r.steps {
		r.carried.add(step.added)
		if !r.scope.Covers(step.Answered.UnixMilli()) {
			continue
		}
		if step.installed {
			r.measure(i)
		} else {
			r.estimate(step)
		}
		if !step.skipped {
			for key, tokens := range r.carried.missed {
				r.miss(key, 0, tokens)
			}
		}
	}
	r.steps, r.bytes = nil, 0
	clear(r.runs)
}

func (g *growth) add(more growth) {
	g.condensed, g.wouldCondense = g.condensed+more.condensed, g.wouldCondense+more.wouldCondense
	g.shown, g.notes = g.shown+more.shown, g.notes+more.notes
	for key, tokens := range more.missed {
		g.miss(key, tokens)
	}
}

func (g *growth) miss(key missKey, tokens int64) {
	if g.missed == nil {
		g.missed = make(map[missKey]int64)
	}
	g.missed[key] += tokens
}

func (r *Replay) miss(key missKey, count int, tokens int64) {
	sum := r.misses[key]
	r.misses[key] = Miss{Count: sum.Count + count, Tokens: sum.Tokens + tokens}
}

func (r *Replay) setupTokens() int64 {
	if r.codeMode {
		return request.Tokens(setupBytesInCodeMode)
	}
	return request.Tokens(setupBytesDirect)
}

// spared is what the would-be digests keep out of a request, which cannot be more than it has.
func (r *Replay) spared(s step) price.Amount {
	return s.Cached(max(0, min(r.carried.wouldCondense, s.Tokens.Input)))
}

func (r *Replay) estimate(s step) {
	account := &r.estimated
	account.Requests++
	account.Input = account.Input.Plus(s.Input())
	account.Digests.Count += s.added.wouldDigest
	if s.skipped {
		account.Polls.add(Item{1, s.Cached(s.Tokens.Input)})
		return
	}
	account.Digests.add(Item{0, r.spared(s)})
	account.Setup.add(Item{1, s.Cached(r.setupTokens())})
}

func (r *Replay) measure(i int) {
	s, account := r.steps[i], &r.measured
	account.Requests++
	account.Input = account.Input.Plus(s.Input())
	// Without OMX, a poll would have carried the whole outputs, and none of our text.
	setup := min(r.setupTokens()+r.carried.notes, s.Tokens.Input)
	polls := r.pollsSpared(i)
	account.Polls.add(Item{polls, s.Cached(polls * (s.Tokens.Input - setup + r.carried.condensed))})
	account.Digests.Count += s.added.digests
	if onlyShows(s.Calls) {
		account.Show.add(Item{1, s.Input()})
		return
	}
	account.Digests.add(Item{0, s.Cached(r.carried.condensed)})
	account.Show.add(Item{0, s.Cached(r.carried.shown)})
	account.Setup.add(Item{1, s.Cached(setup)})
	if s.skipped {
		r.untaken.Polls = r.untaken.Polls.Plus(s.Cached(s.Tokens.Input))
	} else {
		r.untaken.Digests = r.untaken.Digests.Plus(r.spared(s))
	}
}

// onlyShows reports a response that did nothing but ask for stored output.
func onlyShows(calls []rollout.Call) bool {
	doesMore := func(call rollout.Call) bool {
		return len(call.Steps) == 0 || slices.ContainsFunc(call.Steps, func(step rollout.Step) bool { return !isShow(step.Command) })
	}
	return len(calls) > 0 && !slices.ContainsFunc(calls, doesMore)
}

func isShow(command string) bool { return sparkshell.LogID(command) != "" }
