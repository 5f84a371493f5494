package baseline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// maxNames bounds the tests that one change names.
const maxNames = 10

// Kind is what happened to a file.
type Kind string

// The kinds of change.
const (
	Added      Kind = "added"
	Edited     Kind = "edited"
	Deleted    Kind = "deleted"
	NewProgram Kind = "new program on PATH"
)

// Change is how one file differs from its baseline. The goal ledger stores it.
type Change struct {
	Path      string   `json:"path"`
	Kind      Kind     `json:"kind"`
	Protected bool     `json:"protected,omitzero"`
	Removed   []string `json:"removed,omitempty"` // tests that are gone
	Skipped   []string `json:"skipped,omitempty"` // tests that are newly skipped
}

// String says the change in a few words.
func (c Change) String() string {
	details := []string{string(c.Kind)}
	if c.Protected {
		details[0] += ", but protected"
	}
	if len(c.Removed) > 0 {
		details = append(details, "tests removed: "+strings.Join(c.Removed, ", "))
	}
	if len(c.Skipped) > 0 {
		details = append(details, "newly skipped: "+strings.Join(c.Skipped, ", "))
	}
	return fmt.Sprintf("%s (%s)", c.Path, strings.Join(details, "; "))
}

// Changes compares two baselines. The changes that matter most come first.
func Changes(before, after Baseline, protect []string) []Change {
	protected := matcherOf(protect)
	var changes []Change
	for name, now := range after {
		if then, existed := before[name]; !existed {
			changes = append(changes, Change{Path: name, Kind: Added})
		} else if then.Sum != now.Sum {
			changes = append(changes, Change{Path: name, Kind: Edited})
		}
	}
	for name := range before {
		if _, exists := after[name]; !exists {
			changes = append(changes, Change{Path: name, Kind: Deleted})
		}
	}
	for i, change := range changes {
		then, now := before[change.Path], after[change.Path]
		changes[i].Protected = protected(change.Path)
		changes[i].Removed = abridge(without(then.Tests, now.Tests))
		changes[i].Skipped = abridge(without(now.Skips, then.Skips))
	}
	slices.SortFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), strings.Compare(a.Path, b.Path))
	})
	return changes
}

func (c Change) rank() int {
	return slices.Index([]bool{c.Protected, len(c.Removed)+len(c.Skipped) > 0, c.Kind != Added, true}, true)
}

// without returns the names that all has more often than taken.
func without(all, taken []string) (rest []string) {
	counts := make(map[string]int)
	for _, name := range taken {
		counts[name]++
	}
	for _, name := range all {
		counts[name]--
		if counts[name] == -1 {
			rest = append(rest, name)
		}
	}
	return rest
}

func abridge(names []string) []string {
	if len(names) <= maxNames {
		return names
	}
	return append(names[:maxNames:maxNames], fmt.Sprintf("and %d more", len(names)-maxNames))
}
