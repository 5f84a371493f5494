package team

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"omx/shared/page"
)

// Evidence is what the supervisor found when a worker called its task complete.
type Evidence struct {
	InGit bool
	Work
	// Conflicts are the files in which the work conflicts with the team's, which is at ConflictWith.
	Conflicts    []string
	ConflictWith string
	// Unresolved says that Conflicts were handed to the worker before, and still have their markers.
	Unresolved bool
	// Failure explains a check that failed.
	Failure string
	// Head is the team's head with Commit merged, and Passed holds the checks that passed there.
	Head   string
	Passed []string
}

// stillYours starts the detail of a refusal after which the worker should try again.
const stillYours = "the task is still yours: mend the cause, and report it again. "

// Complete ends a task as the evidence allows. It returns a Refusal as a value
// when the attempt itself has to be recorded.
func Complete(tx *Tx, h Holding, result string, evidence Evidence) (*Refusal, error) {
	task, err := Held(tx, h)
	switch {
	case err != nil:
		return nil, err
	case len(evidence.Conflicts) > 0:
		return failMerge(tx, task, evidence)
	case task.NeedsChanges && evidence.InGit && evidence.Commit == "":
		return nil, &Refusal{Code: "no_changes", Detail: "the task requires a code change, and no file has changed that a commit would hold", LeftOut: evidence.LeftOut}
	case evidence.Failure != "":
		return failCheck(tx, task, evidence)
	case task.Check != "" && !slices.Contains(evidence.Passed, task.Check):
		return nil, refuse("check_failed", "%sIts check has not run.", stillYours)
	}
	outcome := Outcome{Result: result, Work: evidence.Work}
	return nil, tx.Emit(TaskCompleted{task.ID, task.Claim.Owner, outcome, evidence.Head, len(evidence.Passed)})
}

func failCheck(tx *Tx, task Task, evidence Evidence) (*Refusal, error) {
	if err := tx.Emit(WorkKept{task.ID, evidence.Work}, CheckFailed{task.ID, task.Claim.Owner}); err != nil {
		return nil, err
	}
	refusal := &Refusal{Code: "check_failed", LeftOut: evidence.LeftOut}
	verdict := fmt.Sprintf("its check failed %s. %s", page.Count(task.FailedChecks+1, "time"), evidence.Failure)
	return refusal, endAttempt(tx, task.ID, refusal, evidence.Failure, verdict)
}

// failMerge counts a task's first conflict, and each that it leaves unresolved or undoes. A conflict
// with a later head arises only because another task was quicker, which is no fault of the worker's.
func failMerge(tx *Tx, task Task, evidence Evidence) (*Refusal, error) {
	with := cmp.Or(evidence.ConflictWith, task.ConflictWith)
	counts := with == task.ConflictWith || task.FailedMerges == 0
	if !evidence.Unresolved {
		if err := tx.Emit(WorkKept{task.ID, evidence.Work}); err != nil {
			return nil, err
		}
	}
	if err := tx.Emit(MergeConflicted{task.ID, task.Claim.Owner, evidence.Conflicts, with, counts}); err != nil {
		return nil, err
	}
	files := page.Line(strings.Join(evidence.Conflicts, ", "), 1000)
	advice := "The team's work has been merged into your folder, and conflicts with yours in " + files +
		". Edit each file so that it keeps what both sides meant, and remove the conflict markers. " +
		"A file without markers is binary, or one side deleted it: git status says which. Do not commit."
	refusal := &Refusal{Code: "merge_conflict", Conflicts: page.Fit(evidence.Conflicts, page.ListBudget)}
	if evidence.Unresolved {
		refusal.Code, advice = "unresolved_conflict", "There are still conflict markers in "+files+"."
	}
	return refusal, endAttempt(tx, task.ID, refusal, advice, "its work conflicts with the team branch in "+files)
}

// endAttempt gives the task back to its worker with advice, or after the last attempt fails it with a verdict.
func endAttempt(tx *Tx, id string, refusal *Refusal, advice, verdict string) error {
	task, err := tx.State.Task(id)
	if err != nil || task.FailedChecks+task.FailedMerges < tx.State.Facts().Limits.Attempts {
		refusal.Detail = stillYours + advice
		return err
	}
	refusal.Detail = "the task has failed: " + verdict
	return fail(tx, task, Outcome{Error: verdict})
}

// Gist returns a result or a failure as one short line. Of a long one it keeps both ends, as a check gives its verdict last.
func Gist(text string) string {
	const half = 220
	line := page.Line(text, MaxText)
	if len(line) <= 2*half {
		return line
	}
	return page.Clip(line, half) + " … " + strings.ToValidUTF8(line[len(line)-half:], "")
}

// The events of an attempt that did not complete its task.
type (
	// CheckFailed counts against the task's attempts.
	CheckFailed struct {
		ID     string `json:"id"`
		Worker string `json:"worker"`
	}
	// MergeConflicted says in which files the task's work conflicts with the team's.
	MergeConflicted struct {
		ID     string   `json:"id"`
		Worker string   `json:"worker"`
		Files  []string `json:"files"`
		With   string   `json:"with,omitempty"`  // the team's head
		Counts bool     `json:"counts,omitzero"` // against the task's attempts
	}
	// WorkKept says where the files of a task are that is not completed.
	WorkKept struct {
		ID   string `json:"id"`
		Work Work   `json:"work"`
	}
)

func (e CheckFailed) apply(s *State, _ time.Time) {
	s.editTask(e.ID, func(t *Task) { t.FailedChecks, t.Conflicts = t.FailedChecks+1, nil })
}

func (e MergeConflicted) apply(s *State, _ time.Time) {
	s.editTask(e.ID, func(t *Task) {
		t.Conflicts, t.ConflictWith = e.Files, e.With
		if e.Counts {
			t.FailedMerges++
		}
	})
}

func (e WorkKept) apply(s *State, _ time.Time) {
	s.editTask(e.ID, func(t *Task) { t.Work = e.Work })
}
