package why

import (
	"cmp"
	"fmt"
	"slices"

	"omx/mcp-trace/internal/price"
	"omx/mcp-trace/internal/savings"
)

const (
	maxChanges      = 5
	leastPercent    = 0.3 // a smaller saving is not worth a change
	leanAgentsBytes = 8 << 10

	afterPause = "after a pause of over five minutes"

	inConfig = "at the top of Codex's config.toml"
	inShell  = "in a terminal"
)

// Change is one thing to change, and what it would have saved. The savings of several overlap.
type Change struct {
	Change string `json:"change"`
	Where  string `json:"where"`
	How    string `json:"how"` // the exact setting or command
	price.Amount
	Percent float64 `json:"percent"`
}

func (t *Tally) advise(saved *savings.Savings) []Change {
	changes := []Change{
		{
			Change: fmt.Sprintf("Compact long sessions at %dk tokens. The agent forgets details sooner.", compactAt/1000),
			Where:  inConfig,
			How:    fmt.Sprintf("model_auto_compact_token_limit = %d", compactAt),
			Amount: t.shorter,
		},
		{
			Change: "After a break, start a new session for a new task. An old one is sent again at the full price.",
			Where:  "in Codex",
			How:    "/new",
			Amount: t.costs[key{CacheMisses, afterPause}],
		},
	}
	changes = append(changes, hookAdvice(saved)...)
	changes = append(changes, t.instructionAdvice()...)
	for i, change := range changes {
		changes[i].Percent = price.Percent(change.Tokens, t.total.Tokens)
	}
	changes = slices.DeleteFunc(changes, func(c Change) bool { return c.Percent < leastPercent || c.USD < 0 })
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Or(cmp.Compare(b.Tokens, a.Tokens), cmp.Compare(a.Change, b.Change)) })
	return changes[:min(maxChanges, len(changes))]
}

func hookAdvice(saved *savings.Savings) []Change {
	changes := []Change{{
		Change: "OMX was installed, but its hooks did not hold all polls or condense all output. Check that they are on and trusted.",
		Where:  inShell,
		How:    "omx doctor",
		Amount: saved.Untaken.Polls.Plus(saved.Untaken.Digests),
	}}
	if saved.Measured.Requests > 0 {
		return changes
	}
	return append(changes, Change{
		Change: "Let OMX wait for commands without polling, and condense the output of tests and builds.",
		Where:  inShell,
		How:    "omx setup",
		Amount: saved.Estimated.Net,
	})
}

func (t *Tally) instructionAdvice() (changes []Change) {
	for file, excess := range t.longAgents {
		changes = append(changes, Change{
			Change: fmt.Sprintf("Shorten %s to %d KB, and move the rest to files that it links to. The setting cuts it off there.", file, leanAgentsBytes>>10),
			Where:  inConfig,
			How:    fmt.Sprintf("project_doc_max_bytes = %d", leanAgentsBytes),
			Amount: excess,
		})
	}
	if !t.used[skills] {
		changes = append(changes, Change{
			Change: "Stop listing skills in every request. The agent opened none.",
			Where:  inConfig,
			How:    "skills.include_instructions = false",
			Amount: t.costs[key{Instructions, skills}],
		})
	}
	if !t.used[apps] {
		changes = append(changes, Change{
			Change: "Turn apps off. The agent called none.",
			Where:  inShell,
			How:    "codex features disable apps",
			Amount: t.costs[key{Instructions, apps}],
		})
	}
	return changes
}
