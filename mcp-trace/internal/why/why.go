// Package why says what a history's input tokens were spent on, and what to change.
// A text costs its tokens once for every request that carries it.
package why

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"omx/mcp-trace/internal/activity"
	"omx/mcp-trace/internal/price"
	"omx/mcp-trace/internal/request"
	"omx/mcp-trace/internal/savings"
)

const (
	shownDetails      = 3
	shownInstructions = 12
)

// Why is the answer. Its parts add up to Total, which is Codex's own count.
type Why struct {
	Total    price.Amount `json:"total"`
	Requests int          `json:"requests"`
	Parts    []Part       `json:"parts"`
	Changes  []Change     `json:"changes"`
}

// Part is what one cause cost.
type Part struct {
	Cause Cause `json:"cause"`
	price.Amount
	Percent float64  `json:"percent"`
	Largest []Detail `json:"largest,omitempty"`
}

// Detail is a file, a command or a tool within a part.
type Detail struct {
	Name string `json:"name"`
	price.Amount
}

// Tally adds up many threads. It is for one goroutine at a time.
type Tally struct {
	total    price.Amount
	requests int
	costs    map[key]price.Amount

	shorter       price.Amount            // what compacting earlier would have saved
	longAgents    map[string]price.Amount // by file, what it cost beyond leanAgentsBytes
	used          map[string]bool         // apps, plugins and skills, if the agent used any
	cacheReported bool                    // some providers never report cached tokens
}

// NewTally returns an empty tally.
func NewTally() *Tally {
	return &Tally{costs: make(map[key]price.Amount), longAgents: make(map[string]price.Amount), used: make(map[string]bool)}
}

func (t *Tally) addRequest(sent *request.Request) {
	t.requests++
	t.total = t.total.Plus(sent.Input())
}

func (t *Tally) charge(what key, amount price.Amount) { t.costs[what] = t.costs[what].Plus(amount) }

func (t *Tally) noteAgents(file string, excess price.Amount) {
	t.longAgents[file] = t.longAgents[file].Plus(excess)
}

// noteUse remembers the features that it would be wrong to advise turning off.
func (t *Tally) noteUse(output request.Piece) {
	action := output.Action
	if action == nil {
		return
	}
	t.used[apps] = t.used[apps] || strings.HasPrefix(action.Tool, "mcp__codex_apps")
	t.used[skills] = t.used[skills] || strings.Contains(action.Command, "SKILL.md")
}

// Add takes a thread that has been walked to its end.
func (t *Tally) Add(thread *Thread) {
	other := thread.tally
	t.total, t.requests, t.shorter = t.total.Plus(other.total), t.requests+other.requests, t.shorter.Plus(other.shorter)
	for what, amount := range other.costs {
		t.charge(what, amount)
	}
	for file, excess := range other.longAgents {
		t.noteAgents(file, excess)
	}
	for feature, used := range other.used {
		t.used[feature] = t.used[feature] || used
	}
}

// Result returns the parts, largest first but for the unexplained rest, and the advice.
func (t *Tally) Result(saved *savings.Savings) *Why {
	parts := make(map[Cause]Part)
	for what, amount := range t.costs {
		part := parts[what.cause]
		part.Cause, part.Amount = what.cause, part.Plus(amount)
		if what.name != "" && amount.Tokens > 0 {
			part.Largest = append(part.Largest, Detail{what.name, amount})
		}
		parts[what.cause] = part
	}
	rest := Part{Cause: Unexplained, Amount: parts[Unexplained].Amount}
	maps.DeleteFunc(parts, func(cause Cause, part Part) bool { return cause == Unexplained || part.Tokens == 0 })
	sorted := slices.SortedFunc(maps.Values(parts), func(a, b Part) int {
		return cmp.Or(cmp.Compare(b.Tokens, a.Tokens), cmp.Compare(a.Cause, b.Cause))
	})
	why := &Why{Total: t.total, Requests: t.requests, Parts: append(sorted, rest), Changes: t.advise(saved)}
	for i := range why.Parts {
		why.Parts[i].finish(t.total.Tokens)
	}
	return why
}

func (p *Part) finish(total int64) {
	p.Percent = price.Percent(p.Tokens, total)
	slices.SortFunc(p.Largest, func(a, b Detail) int { return cmp.Or(cmp.Compare(b.Tokens, a.Tokens), cmp.Compare(a.Name, b.Name)) })
	shown := shownDetails
	if p.Cause == Instructions {
		shown = shownInstructions
	}
	p.Largest = p.Largest[:min(shown, len(p.Largest))]
	for i := range p.Largest {
		p.Largest[i].Name = activity.Preview(p.Largest[i].Name)
	}
}
