package control

import (
	"fmt"

	"omx/mcp-team/internal/job"
	"omx/shared/fault"
	"omx/shared/page"
)

// Verified is the answer to Verify.
type Verified struct {
	JobID   string `json:"jobId"`
	OK      bool   `json:"ok"`
	Events  int64  `json:"events"`
	Message string `json:"message"`
}

// Verify reads a job's whole log, and fails if a record was changed, removed or reordered,
// or if the repository lacks the work that the log calls merged.
func Verify(j *job.Job) (Verified, error) {
	tx, report, err := j.Store.Verify()
	if err != nil {
		return Verified{}, err
	}
	if tx.Head.Seq == 0 {
		return Verified{}, fault.New(fault.Damaged, "the team's log %s is missing or empty", j.Store.Path())
	}
	message := fmt.Sprintf("The log is whole: %s.", page.Count(int(tx.Head.Seq), "event"))
	if len(report.Losses) > 0 || report.Torn {
		message = fmt.Sprintf("The log's %s are sound, but a write to it was cut short.", page.Count(int(tx.Head.Seq), "event"))
	}
	if facts := tx.State.Facts(); j.Repo != nil && facts.ClosedAt.IsZero() {
		if sound, _ := j.Repo.Contains(facts.Head, j.Repo.Base); !sound {
			return Verified{}, fault.New(fault.Damaged, "the log is whole, but the repository in %s lacks the team's head, %s", j.Repo.Top, facts.Head)
		}
	}
	return Verified{j.ID, true, tx.Head.Seq, message}, nil
}
