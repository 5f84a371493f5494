package why

import (
	"strings"
	"time"

	"omx/mcp-trace/internal/history"
	"omx/mcp-trace/internal/price"
	"omx/mcp-trace/internal/request"
	"omx/shared/codex/rollout"
)

const (
	cacheSlack    = 2048            // the provider caches in blocks, so a little is always missed
	cacheLifetime = 5 * time.Minute // the least for which it keeps an unused prompt
	maxNames      = 500             // in one context; further ones add up under their cause alone
)

// Thread shares out each request of one log among the causes. Every input token goes
// to exactly one: a poll's to polls, those that the cache should have had to cache
// misses, and the rest to what the context held.
type Thread struct {
	scope                    history.Scope
	ownAgents, projectAgents key

	context   map[key]int64 // estimated tokens
	base      int64         // the tokens of Codex's instructions, which outlast a compaction
	reasoning int64
	unlogged  map[key]int64 // what the first request had beyond the log's text
	repeats   repeats
	commands  map[string]key   // recent ones, so that each is parsed once
	previous  *request.Request // nil after a compaction
	earlier   earlierCompaction

	tally *Tally
}

// NewThread returns a follower of a log that ran in a project.
func NewThread(scope history.Scope, codexHome, project string) *Thread {
	return &Thread{
		scope:     scope,
		ownAgents: agentsKey(codexHome), projectAgents: agentsKey(project),
		context: make(map[key]int64), tally: NewTally(),
	}
}

// Add implements request.Follower.
func (t *Thread) Add(piece request.Piece) {
	tokens := request.Tokens(piece.Bytes)
	switch piece.Source {
	case request.Instructions:
		t.base = tokens
	case request.Tools:
		t.grow(key{Instructions, toolLists}, tokens)
	case request.Call:
		t.grow(key{OwnOutput, "calls and patches"}, tokens)
	case request.Message:
		t.addMessage(piece)
	case request.Output:
		cause := t.keyOf(piece.Action)
		t.tally.noteUse(piece)
		var again int64
		if cause.cause == Reads || cause.cause == Searches || cause.cause == Git {
			again = int64(t.repeats.add(piece.Text) * float64(tokens))
		}
		t.grow(key{ReReads, cause.name}, again)
		t.grow(cause, tokens-again)
	}
}

func (t *Thread) keyOf(action *rollout.Action) key {
	if action == nil || action.Command == "" {
		return keyOfOutput(action)
	}
	if t.commands == nil || len(t.commands) >= maxNames {
		t.commands = make(map[string]key)
	}
	if _, known := t.commands[action.Command]; !known {
		t.commands[action.Command] = keyOfOutput(action)
	}
	return t.commands[action.Command]
}

func (t *Thread) addMessage(piece request.Piece) {
	if piece.Name != "user" || !strings.HasPrefix(piece.Text, request.AgentsMark) {
		t.grow(keyOfMessage(piece), request.Tokens(piece.Bytes))
		return
	}
	own, project := splitAgents(piece.Text)
	t.grow(t.ownAgents, request.Tokens(len(own)))
	t.grow(t.projectAgents, request.Tokens(len(project)))
}

func (t *Thread) grow(what key, tokens int64) {
	if tokens == 0 {
		return
	}
	if _, known := t.context[what]; !known {
		what.name = strings.Clone(what.name)
		if len(t.context) >= maxNames {
			what.name = ""
		}
	}
	t.context[what] += tokens
}

// Compact implements request.Follower.
func (t *Thread) Compact() {
	clear(t.context)
	delete(t.unlogged, key{Inherited, ""})
	t.reasoning, t.repeats, t.previous = 0, repeats{}, nil
}

// Request implements request.Follower.
func (t *Thread) Request(sent *request.Request) {
	if t.unlogged == nil {
		t.measureUnlogged(sent)
	}
	shorter := t.earlier.add(sent, t.previous == nil)
	if t.scope.Covers(sent.Answered.UnixMilli()) {
		t.tally.addRequest(sent)
		t.tally.shorter = t.tally.shorter.Plus(shorter)
		t.share(sent)
	}
	t.previous = sent
	t.reasoning += sent.Tokens.Reasoning
}

// measureUnlogged sizes what Codex sends with every request and does not log:
// most of its tool definitions, and the history that a fork only refers to.
func (t *Thread) measureUnlogged(first *request.Request) {
	t.unlogged = make(map[key]int64)
	rest := first.Tokens.Input - t.held()
	switch {
	case rest <= 0:
	case first.Inherits:
		t.unlogged[key{Inherited, ""}] = rest
	default:
		t.unlogged[key{Instructions, toolLists}] = min(rest, maxToolLists)
	}
}

// maxToolLists is far above the usual definitions. More is a history that the log lacks.
const maxToolLists = 30_000

func (t *Thread) held() int64 {
	total := t.base
	for _, tokens := range t.context {
		total += tokens
	}
	for _, tokens := range t.unlogged {
		total += tokens
	}
	return total
}

func (t *Thread) share(sent *request.Request) {
	left := sent.Input()
	if left.Tokens == 0 {
		return
	}
	if sent.OnlyPolls() {
		var name string
		if len(sent.Polled) > 0 {
			name = t.keyOf(sent.Polled[0]).name
		}
		t.tally.charge(key{Polls, name}, left)
		return
	}
	left = left.Minus(t.chargeCacheMiss(sent))

	// Codex drops old reasoning when it sees fit, so that counts only as far as there is room.
	held := t.held()
	reasoning := max(0, min(t.reasoning, sent.Tokens.Input-held))
	whole, scale := left, 1/float64(max(held+reasoning, sent.Tokens.Input))
	charge := func(what key, tokens int64) {
		share := float64(tokens) * scale
		amount := price.Amount{Tokens: int64(share * float64(whole.Tokens)), USD: price.Dollars(share) * whole.USD}
		t.tally.charge(what, amount)
		left = left.Minus(amount)
	}
	charge(key{Instructions, codexOwn}, t.base)
	charge(key{OwnOutput, "reasoning"}, reasoning)
	for what, tokens := range t.unlogged {
		charge(what, tokens)
	}
	for what, tokens := range t.context {
		charge(what, tokens)
		if what == t.projectAgents {
			t.tally.noteAgents(what.name, sent.Cached(max(0, tokens-request.Tokens(leanAgentsBytes))))
		}
	}
	t.tally.charge(key{Unexplained, ""}, left)
}

// chargeCacheMiss charges what the request before had already sent, and the cache did not serve.
func (t *Thread) chargeCacheMiss(sent *request.Request) price.Amount {
	if t.previous == nil {
		return price.Amount{}
	}
	t.tally.cacheReported = t.tally.cacheReported || sent.Tokens.Cached > 0
	missed := min(t.previous.Tokens.Input, sent.Tokens.Input) - sent.Tokens.Cached
	if missed <= cacheSlack || !t.tally.cacheReported {
		return price.Amount{}
	}
	fresh, _, _ := sent.Rates.PerToken(sent.Tokens.Input)
	amount := price.Amount{Tokens: missed, USD: price.Dollars(fresh * float64(missed))}
	name := "no cause in the log"
	switch {
	case sent.Model != t.previous.Model:
		name = "after a change of model"
	case sent.Answered.Sub(t.previous.Answered) > cacheLifetime:
		name = afterPause
	}
	t.tally.charge(key{CacheMisses, name}, amount)
	return amount
}
