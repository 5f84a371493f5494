// Package goal is the goal ledger: goals whose checks are fixed in advance, and
// whose completion is derived from recorded runs of those checks.
package goal

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"omx/shared/check"
	"omx/shared/jsondoc"
)

// Status is where a goal stands.
type Status string

// The statuses. Only Abandoned is final.
const (
	Pending       Status = "pending"
	InProgress    Status = "in_progress"
	Blocked       Status = "blocked"
	ReviewBlocked Status = "review_blocked"
	Failed        Status = "failed"
	Complete      Status = "complete"
	Abandoned     Status = "abandoned"
)

// Goal is what the ledger's events say about one goal.
type Goal struct {
	ID         string      `json:"id"`
	Title      string      `json:"title"`
	Objective  string      `json:"objective,omitzero"`
	Status     Status      `json:"status"`
	Reason     string      `json:"reason,omitzero"` // why it failed or was abandoned
	Blockers   []string    `json:"blockers,omitempty"`
	Attempt    int         `json:"attempt"`
	Checks     []string    `json:"checks"`
	ChecksHash string      `json:"checks_hash"`
	Amendments []Amendment `json:"amendments,omitempty"`
	Verdict    Verdict     `json:"verdict,omitzero"`
	Evidence   string      `json:"evidence,omitzero"`
	ProofGap   string      `json:"proof_gap,omitzero"`
	Imported   bool        `json:"imported,omitzero"`
	LastRun    *Run        `json:"last_run,omitzero"`
	CreatedAt  time.Time   `json:"created_at"`
	UpdatedAt  time.Time   `json:"updated_at"`
}

// Amendment is a change to what a goal asks for.
type Amendment struct {
	At        time.Time `json:"at"`
	Reason    string    `json:"reason"`
	OldChecks []string  `json:"old_checks"`
	NewChecks []string  `json:"new_checks"`
}

// Run is one run of all of a goal's checks.
type Run struct {
	ChecksHash string `json:"checks_hash"`
	Tree       string `json:"tree"` // the working tree's hash when the run began
	// TreeChanged names the first few files that changed while the checks ran.
	TreeChanged []string       `json:"tree_changed,omitempty"`
	Results     []check.Result `json:"results"`
}

// Failures returns the results of the checks that did not pass.
func (r *Run) Failures() []check.Result {
	return slices.DeleteFunc(slices.Clone(r.Results), check.Result.Passed)
}

// Verdict is what a reviewer said. It is recorded as given, and proves nothing.
type Verdict string

// The verdicts.
const (
	Approve        Verdict = "APPROVE"
	Comment        Verdict = "COMMENT"
	RequestChanges Verdict = "REQUEST_CHANGES"
)

// ParseVerdict reads a verdict in any letter case. Empty text is no verdict.
func ParseVerdict(text string) (Verdict, error) {
	switch word := strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToUpper(strings.TrimSpace(text))); word {
	case "", "APPROVE", "COMMENT", "REQUEST_CHANGES":
		return Verdict(word), nil
	case "APPROVED":
		return Approve, nil
	case "REJECT", "REJECTED":
		return RequestChanges, nil
	}
	return "", fmt.Errorf("the verdict must be approve, comment or request-changes, not %.80q", text)
}

// Open reports whether the goal still asks for work.
func (g Goal) Open() bool { return g.Status != Abandoned && (g.Status != Complete || g.Regressed()) }

// Regressed reports whether the goal is complete, and its checks have failed since.
func (g Goal) Regressed() bool {
	return g.Status == Complete && g.RanItsChecks() && len(g.LastRun.Failures()) > 0
}

// RanItsChecks reports whether LastRun is a run of the checks that the goal has now.
func (g Goal) RanItsChecks() bool { return g.LastRun != nil && g.LastRun.ChecksHash == g.ChecksHash }

// hashChecks returns the SHA-256 of the checks as a compact JSON array.
func hashChecks(checks []string) string {
	text, _ := jsondoc.Marshal(checks) // strings always encode
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

const maxSlug = 36

// newID returns an id as upstream makes them, such as G001-fix-rounding.
func newID(number int, title string) string {
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	slug := strings.Join(words, "-")
	return strings.TrimRight(fmt.Sprintf("G%03d-%.*s", number, maxSlug, slug), "-")
}

// numberOf returns the number in an id, or 0.
func numberOf(id string) (number int) {
	digits, _, _ := strings.Cut(strings.TrimPrefix(strings.ToUpper(id), "G"), "-")
	number, _ = strconv.Atoi(digits)
	return number
}
