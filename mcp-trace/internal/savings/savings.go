// Package savings works out the input tokens that OMX saved, and replays the
// sessions that ran without it through the hooks' own decisions. It assumes that
// the model would act alike, and never runs a recorded command.
package savings

import (
	"cmp"
	"errors"
	"maps"
	"os/exec"
	"slices"

	"omx/mcp-trace/internal/activity"
	"omx/mcp-trace/internal/price"
	"omx/shared/page"
)

const shownMisses = 10

// Savings is the answer.
type Savings struct {
	Measured  Account   `json:"measured"`  // the requests that were made with OMX
	Estimated Account   `json:"estimated"` // what it would have saved on the others
	Untaken   Untaken   `json:"untaken,omitzero"`
	Missed    []Miss    `json:"missed"`
	Projects  []Project `json:"projects,omitempty"`
	Notes     []string  `json:"notes,omitempty"`
}

// Account is the saving on some requests.
type Account struct {
	Sessions int          `json:"sessions"`
	Requests int          `json:"requests"`
	Input    price.Amount `json:"input"` // as recorded

	Polls   Item `json:"polls"`   // counts the requests that were not needed
	Digests Item `json:"digests"` // counts the outputs that were condensed
	Show    Item `json:"show"`    // the cost of asking for a whole output after all
	Setup   Item `json:"setup"`   // the cost of our tools, guidance and notes in every request

	Net     price.Amount `json:"net"`
	Percent float64      `json:"percent"` // of the input without OMX
}

// Item is one line of an account.
type Item struct {
	Count int64 `json:"count"`
	price.Amount
}

// Untaken is what a replay says that the hooks should have saved where OMX was installed.
type Untaken struct {
	Polls   price.Amount `json:"polls"`
	Digests price.Amount `json:"digests"`
}

// Miss is a command that the hooks leave alone, though its output or its polls were costly.
type Miss struct {
	Command string `json:"command"`
	Reason  string `json:"reason"`
	Count   int    `json:"count"` // runs, or polls
	Tokens  int64  `json:"tokens"`
}

// Project is one project's share of both accounts.
type Project struct {
	Project string  `json:"project"`
	Input   int64   `json:"input"` // without OMX
	Net     int64   `json:"net"`
	Percent float64 `json:"percent"`
}

func (i *Item) add(other Item) { i.Count, i.Amount = i.Count+other.Count, i.Plus(other.Amount) }

func (a *Account) add(other Account) {
	a.Requests += other.Requests
	a.Input = a.Input.Plus(other.Input)
	a.Polls.add(other.Polls)
	a.Digests.add(other.Digests)
	a.Show.add(other.Show)
	a.Setup.add(other.Setup)
}

func (a *Account) net() price.Amount {
	return a.Polls.Plus(a.Digests.Amount).Minus(a.Show.Amount).Minus(a.Setup.Amount)
}

// Tally adds up the replays of many logs. It is for one goroutine at a time.
type Tally struct {
	total               Savings
	measured, estimated map[string]bool // sessions
	misses              map[missKey]Miss
	projects            map[string]Project
	uncounted           int
	sizing              error
}

type missKey struct{ command, reason string }

// NewTally returns an empty tally.
func NewTally() *Tally {
	return &Tally{measured: map[string]bool{}, estimated: map[string]bool{}, misses: map[missKey]Miss{}, projects: map[string]Project{}}
}

// Add takes a finished replay of one of a session's logs.
func (t *Tally) Add(r *Replay, session, project string) {
	t.total.Measured.add(r.measured)
	t.total.Estimated.add(r.estimated)
	t.total.Untaken = Untaken{t.total.Untaken.Polls.Plus(r.untaken.Polls), t.total.Untaken.Digests.Plus(r.untaken.Digests)}
	t.uncounted, t.sizing = t.uncounted+r.uncounted, cmp.Or(t.sizing, r.sizing)
	if r.measured.Requests > 0 {
		t.measured[session] = true
	}
	if r.estimated.Requests > 0 {
		t.estimated[session] = true
	}
	for key, miss := range r.misses {
		sum := t.misses[key]
		t.misses[key] = Miss{activity.Preview(key.command), key.reason, sum.Count + miss.Count, sum.Tokens + miss.Tokens}
	}
	sum := t.projects[project]
	sum.Input += r.measured.Input.Tokens + r.measured.net().Tokens + r.estimated.Input.Tokens
	sum.Net += r.measured.net().Tokens + r.estimated.net().Tokens
	sum.Project, sum.Percent = project, price.Percent(sum.Net, sum.Input)
	if sum.Input > 0 {
		t.projects[project] = sum
	}
}

// Result returns the sum.
func (t *Tally) Result() *Savings {
	s := t.total
	s.Measured.Sessions, s.Measured.Net = len(t.measured), s.Measured.net()
	s.Estimated.Sessions, s.Estimated.Net = len(t.estimated), s.Estimated.net()
	s.Measured.Percent = price.Percent(s.Measured.Net.Tokens, s.Measured.Input.Tokens+s.Measured.Net.Tokens)
	s.Estimated.Percent = price.Percent(s.Estimated.Net.Tokens, s.Estimated.Input.Tokens)

	s.Missed = slices.SortedFunc(maps.Values(t.misses), func(a, b Miss) int {
		return cmp.Or(cmp.Compare(b.Tokens, a.Tokens), cmp.Compare(a.Command, b.Command), cmp.Compare(a.Reason, b.Reason))
	})
	s.Missed = slices.DeleteFunc(s.Missed[:min(shownMisses, len(s.Missed))], func(m Miss) bool { return m.Tokens == 0 })
	if len(t.projects) > 1 {
		s.Projects = slices.SortedFunc(maps.Values(t.projects), func(a, b Project) int {
			return cmp.Or(cmp.Compare(b.Input, a.Input), cmp.Compare(a.Project, b.Project))
		})
	}
	const roughly = "The estimate is low: each digest is taken to fill its whole budget, because "
	if errors.Is(t.sizing, exec.ErrNotFound) {
		s.Notes = append(s.Notes, roughly+"sparkshell is not installed.")
	} else if t.sizing != nil {
		s.Notes = append(s.Notes, roughly+"sparkshell could not size them: "+t.sizing.Error())
	}
	if t.uncounted > 0 {
		s.Notes = append(s.Notes, "Left out: "+page.Count(t.uncounted, "digest")+" whose original size is no longer on record.")
	}
	return &s
}
