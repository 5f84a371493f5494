package goal

import (
	"strings"
)

// Standing says how far a completion can be believed.
type Standing string

// The standings.
const (
	Holds      Standing = "holds"      // its checks passed on exactly this tree
	Stale      Standing = "stale"      // they passed on another tree
	Unverified Standing = "unverified" // no passing run of its checks is behind it
	Weakened   Standing = "weakened"   // checks were replaced or removed after a failure
	Broken     Standing = "broken"     // the ledger was edited
)

// Claim is the standing of a goal's completion, and the reason for it.
type Claim struct {
	Standing Standing `json:"claim,omitzero"`
	Why      string   `json:"why,omitzero"`
}

// ClaimOf derives a goal's claim, which is zero unless it is complete. tree gives
// the working tree's hash, and is called only if that matters.
func ClaimOf(g Goal, tree func() (string, error)) (Claim, error) {
	switch {
	case g.Status != Complete:
		return Claim{}, nil
	case g.Regressed():
		return Claim{Unverified, "a re-run failed " + g.LastRun.Why()}, nil
	case g.Weakening() != "":
		return Claim{Weakened, g.Weakening()}, nil
	case len(g.Checks) == 0 && g.ProofGap != "":
		return Claim{Unverified, "no checks; proof gap: " + g.ProofGap}, nil
	case len(g.Checks) == 0 && g.Imported && len(g.Amendments) == 0:
		return Claim{Unverified, "imported from upstream, where no check was run"}, nil
	case len(g.Checks) == 0:
		return Claim{Unverified, "it has no checks"}, nil
	case !g.RanItsChecks():
		return Claim{Unverified, "its checks were amended, and have not run since"}, nil
	}
	now, err := tree()
	switch {
	case err != nil:
		return Claim{}, err
	case now == g.LastRun.Tree:
		return Claim{Standing: Holds}, nil
	case len(g.LastRun.TreeChanged) > 0:
		return Claim{Stale, "the tree changed while its checks ran: " + strings.Join(g.LastRun.TreeChanged, ", ")}, nil
	}
	return Claim{Stale, "the tree has changed since its checks passed"}, nil
}
