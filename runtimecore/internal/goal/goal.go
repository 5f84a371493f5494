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

	"omx/runtimecore/internal/baseline"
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
	Protect    []string    `json:"protect,omitempty"` // patterns of files that must not change
	Baseline   string      `json:"baseline,omitzero"` // the id of the tests as they were at first
	Sealed     bool        `json:"sealed,omitzero"`   // a person added it, and no agent may amend it
	Amendments []Amendment `json:"amendments,omitempty"`
	// Refused are the amendments that agents asked for and did not get.
	Refused   []Amendment   `json:"refused_amendments,omitempty"`
	HasFailed bool          `json:"has_failed,omitzero"` // in any run or attempt
	Sessions  []Involvement `json:"sessions,omitempty"`
	// AbandonedBy is the Codex session that gave the goal up. It is empty for a person.
	AbandonedBy string    `json:"abandoned_by,omitzero"`
	Verdict     Verdict   `json:"verdict,omitzero"`
	Evidence    string    `json:"evidence,omitzero"`
	ProofGap    string    `json:"proof_gap,omitzero"`
	Imported    bool      `json:"imported,omitzero"`
	LastRun     *Run      `json:"last_run,omitzero"`
	CreatedAt   time.Time `json:"created_at"`
	UpdatedAt   time.Time `json:"updated_at"`
}

// Amendment is a change to what a goal asks for.
type Amendment struct {
	At        time.Time `json:"at"`
	Reason    string    `json:"reason"`
	OldChecks []string  `json:"old_checks"`
	NewChecks []string  `json:"new_checks"`
	// Unprotected are the patterns that it took out of Protect.
	Unprotected  []string `json:"unprotected,omitempty"`
	AfterFailure bool     `json:"after_failure,omitzero"`
}

// Involvement is what one Codex session has done with a goal.
type Involvement struct {
	Session string    `json:"session"`
	Started bool      `json:"started,omitzero"` // it began an attempt, or tried to complete the goal
	At      time.Time `json:"at"`               // of its latest command on the goal
}

// InvolvementOf is zero for a session that has never named the goal.
func (g Goal) InvolvementOf(session string) Involvement {
	for _, involvement := range g.Sessions {
		if involvement.Session == session {
			return involvement
		}
	}
	return Involvement{}
}

// Run is one run of all of a goal's checks.
type Run struct {
	ChecksHash string `json:"checks_hash"`
	Tree       string `json:"tree"` // the working tree's hash when the run began
	// TreeChanged names the first few files that changed while the checks ran.
	TreeChanged []string       `json:"tree_changed,omitempty"`
	Results     []check.Result `json:"results"`
	// Changes are the first few tests and check scripts that differ from the goal's
	// baseline, and MoreChanges counts the rest.
	Changes     []baseline.Change `json:"changes,omitempty"`
	MoreChanges int               `json:"more_changes,omitzero"`
}

// Passed reports whether every check passed, and no protected file had changed.
func (r *Run) Passed() bool { return r.Why() == "" }

// Why names the first reason for which the run failed, or is "".
func (r *Run) Why() string {
	if failures := r.Failures(); len(failures) > 0 {
		return fmt.Sprintf("(%s): %s", failures[0].Ending(), failures[0].Command)
	}
	if len(r.Changes) > 0 && r.Changes[0].Protected {
		return "(a protected file changed): " + r.Changes[0].Path
	}
	return ""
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
	return g.Status == Complete && g.FailedLastRun()
}

// FailedLastRun reports whether the latest run of the goal's present checks failed.
func (g Goal) FailedLastRun() bool { return g.RanItsChecks() && !g.LastRun.Passed() }

// RanItsChecks reports whether LastRun is a run of the checks that the goal has now.
func (g Goal) RanItsChecks() bool { return g.LastRun != nil && g.LastRun.ChecksHash == g.ChecksHash }

// hasProof reports whether a run of the goal's checks, never weakened, is behind it.
func (g Goal) hasProof() bool { return len(g.Checks) > 0 && g.RanItsChecks() && g.Weakening() == "" }

// IsCheckable reports whether a run could fail.
func (g Goal) IsCheckable() bool { return len(g.Checks)+len(g.Protect) > 0 }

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
