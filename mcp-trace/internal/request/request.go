// Package request reads a Codex log as the model saw it: pieces of text that enter
// its context, and requests that carry the whole context each time.
package request

import (
	"time"

	"omx/mcp-trace/internal/price"
	"omx/shared/codex/rollout"
)

// BytesPerToken is fitted to Codex's own counts, over recorded sessions.
const BytesPerToken = 3.7

// AgentsMark starts the message in which Codex sends AGENTS.md files.
const AgentsMark = "# AGENTS.md instructions"

// maxPending bounds the pieces that wait in a log that counts no tokens.
const maxPending = 256

// Tokens estimates the tokens of so many bytes.
func Tokens[N int | int64](bytes N) int64 { return int64(float64(bytes)/BytesPerToken + 0.5) }

// Source says where a piece came from.
type Source uint8

// The sources.
const (
	Instructions Source = iota // Codex's own, from the log's head
	Tools                      // definitions
	Message                    // one part of a message
	Call                       // what the model wrote to call a tool
	Output                     // a tool's result, or one command's part of it
)

// Piece is something that enters the context.
type Piece struct {
	Source Source
	Name   string // a message's role, or a group of tools
	Text   string
	Bytes  int
	Action *rollout.Action // of an output, if the log shows whose it is
}

// Request is one request of the thread's own, with what its response did.
type Request struct {
	Ready    time.Time // when its last piece arrived
	Answered time.Time // when its response began
	Model    string
	Rates    price.Rates
	Priced   bool
	Tokens   rollout.Tokens

	Inherits    bool // the thread began with a history that is not in this log
	AfterScript bool // a script was still running when it was sent
	Calls       []rollout.Call
	Polled      []*rollout.Action // set if the response did nothing but poll
}

// OnlyPolls reports whether the response did nothing but wait.
func (r *Request) OnlyPolls() bool { return rollout.OnlyPolls(r.Calls) }

// Cached prices tokens as cached input of this request: the least that they can cost.
func (r *Request) Cached(tokens int64) price.Amount {
	_, cached, _ := r.Rates.PerToken(r.Tokens.Input)
	return price.Amount{Tokens: tokens, USD: price.Dollars(cached * float64(tokens))}
}

// Input returns the request's whole input, and its cost.
func (r *Request) Input() price.Amount {
	cost, _ := r.Rates.Cost(r.Tokens)
	return price.Amount{Tokens: r.Tokens.Input, USD: price.Dollars(cost)}
}

// Follower is told of a thread's context, in order.
type Follower interface {
	Add(Piece)        // before the first request that carries it
	Request(*Request) // it carried every piece since the last Compact
	Compact()
}

type walker struct {
	prices    price.List
	followers []Follower
	meter     rollout.Meter
	tracker   rollout.Tracker

	inherits   bool
	ready      time.Time
	scriptRuns bool
	current    *Request // set from a response's first record to its count
	pending    []Piece  // what came meanwhile, which only the next request carries
}

// Walk reads a log from its start, and returns how many lines were damaged.
func Walk(records rollout.Records, prices price.List, followers ...Follower) (damaged int, _ error) {
	w := walker{prices: prices, followers: followers}
	for record, err := range records {
		if err != nil {
			return damaged, err
		}
		if record.Kind == rollout.KindDamaged {
			damaged++
		}
		w.read(record)
	}
	return damaged, nil
}

func (w *walker) read(record *rollout.Record) {
	if head, ok := record.Head(); ok && !w.meter.Begun {
		w.inherits = head.Base.ID != ""
		w.add(Piece{Source: Instructions, Bytes: head.InstructionBytes})
	}
	reading := w.meter.Add(record)
	switch record.Kind {
	case rollout.KindMessage:
		message, _ := record.Message()
		if message.Role == "assistant" {
			w.respond()
		}
		w.addMessage(message)
	case rollout.KindTools:
		groups, _ := record.Tools()
		for _, group := range groups {
			w.add(Piece{Source: Tools, Name: group.Name, Bytes: group.Bytes})
		}
	case rollout.KindReasoning, rollout.KindCall:
		w.respond()
	case rollout.KindCompaction:
		w.compact(record)
	case rollout.KindTurnStart:
		w.endResponse()
	case rollout.KindUsage:
		w.count(reading)
	}
	change := w.tracker.Add(record)
	if call := change.Call; call != nil {
		w.current.Calls, w.current.Polled = append(w.current.Calls, *call), w.tracker.Polled
		w.add(Piece{Source: Call, Bytes: len(call.Name) + len(call.Input)})
	}
	if change.Output != nil {
		w.addOutput(change.Output)
	}
}

func (w *walker) respond() {
	if len(w.pending) > maxPending {
		w.endResponse()
	}
	if w.current == nil {
		w.current = &Request{Ready: w.ready, Answered: w.meter.Now, Inherits: w.inherits, AfterScript: w.scriptRuns}
		w.scriptRuns = false
	}
}

func (w *walker) endResponse() {
	pending := w.pending
	w.current, w.pending = nil, nil
	for _, piece := range pending {
		w.add(piece)
	}
}

func (w *walker) add(piece Piece) {
	if w.current != nil {
		w.pending = append(w.pending, piece)
		return
	}
	for _, follower := range w.followers {
		follower.Add(piece)
	}
}

func (w *walker) addMessage(message rollout.Message) {
	w.ready = w.meter.Now
	for _, part := range message.Parts {
		w.add(Piece{Source: Message, Name: message.Role, Text: part, Bytes: len(part)})
	}
}

// addOutput shares an output's bytes, its header too, among its chunks.
func (w *walker) addOutput(output *rollout.Output) {
	w.ready, w.scriptRuns = w.meter.Now, w.scriptRuns || output.Cell != ""
	total := len(output.Chunks)
	for _, chunk := range output.Chunks {
		total += len(chunk.Text)
	}
	if total == 0 {
		w.add(Piece{Source: Output, Bytes: output.Bytes})
	}
	shown := min(output.Bytes, maxShown)
	for _, chunk := range output.Chunks {
		w.add(Piece{Source: Output, Text: chunk.Text, Bytes: shown * (len(chunk.Text) + 1) / total, Action: chunk.Action})
	}
}

// maxShown is where Codex cuts a result that its log has whole.
const maxShown = rollout.ShownBytes * 6 / 5

func (w *walker) compact(record *rollout.Record) {
	w.endResponse()
	for _, follower := range w.followers {
		follower.Compact()
	}
	kept, _ := record.Kept()
	for _, message := range kept {
		w.addMessage(message)
	}
}

func (w *walker) count(reading rollout.Reading) {
	if reading.Copied {
		w.endResponse()
	}
	if reading.Spent.Total == 0 {
		return
	}
	w.respond()
	request := w.current
	request.Model, request.Tokens = w.meter.Model, reading.Spent
	request.Rates, request.Priced = w.prices.For(w.meter.Model, w.meter.Tier)
	if !request.OnlyPolls() {
		request.Polled = nil
	}
	for _, follower := range w.followers {
		follower.Request(request)
	}
	w.endResponse()
}
