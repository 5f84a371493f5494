package supervisor

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-team/internal/api"
	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/repo"
	"omx/mcp-team/internal/team"
	"omx/mcp-team/internal/workspace"
	"omx/shared/page"
)

// attempt is one report of a task, on its way through the merge queue.
type attempt struct {
	call    api.Call
	key     string // of its answer
	holding team.Holding
	task    team.Task
	own     workspace.Workspace // the worker's
	commit  string              // its HEAD, with all the work
}

// report gathers the evidence for a task that a worker calls ended, and lets the state machine decide.
func (s *supervisor) report(ctx context.Context, call api.Call, key string, holding team.Holding, to team.Status) (jsontext.Value, error) {
	a := &attempt{call: call, key: key, holding: holding}
	if answered, err := s.refresh(a); answered != nil || err != nil {
		return answered, err
	}
	worker := a.task.Claim.Owner
	defer s.lockFolder(worker)()
	if answered, err := s.refresh(a); answered != nil || err != nil {
		return answered, err
	}
	switch {
	case to == team.Failed:
		if now, err := s.situationOf(worker); err == nil && a.task.Claim.Prepared {
			_, err = s.keep(ctx, worker, now)
			s.note(err) // the files stay in the worktree
		}
		return s.runOnce(ctx, call, key)
	case s.job.Repo == nil:
		if err := s.runChecks(ctx, worker, a.task, s.job.Checks, &a.call.Evidence); err != nil {
			return nil, err
		}
		return s.runOnce(ctx, a.call, key)
	case !a.task.Claim.Prepared:
		return nil, errors.New("the worktree was never brought up to date for this task; run next-task first")
	}
	a.own = s.job.Workspace(worker)
	if err := retry(func() error { return s.commit(a) }); err != nil {
		return nil, fmt.Errorf("the task is still yours, because its work could not be committed: %w", err)
	}
	if a.call.Evidence.Unresolved {
		return s.runOnce(ctx, a.call, key)
	}
	return s.enqueue(ctx, a)
}

// refresh reads the attempt's task, if its claim stands. It returns the answer that the report has had, if any.
func (s *supervisor) refresh(a *attempt) (answered jsontext.Value, err error) {
	err = s.job.Store.View(func(tx *team.Tx) (err error) {
		answered = tx.State.Record(a.key)
		if answered == nil {
			a.task, err = team.Held(tx, a.holding)
		}
		return err
	})
	return answered, err
}

// commit commits the worker's files, unless they still have conflict markers, and saves those that the commit lacks.
func (s *supervisor) commit(a *attempt) error {
	facts, err := s.job.Facts()
	if err != nil {
		return err
	}
	evidence := &a.call.Evidence
	evidence.InGit = true
	evidence.Conflicts, err = a.own.StillInConflict(facts.Head, a.task.Conflicts)
	if err != nil {
		return err
	}
	evidence.Unresolved = len(evidence.Conflicts) > 0
	if evidence.Unresolved {
		return nil
	}
	work, err := a.own.Scan()
	if err != nil {
		return err
	}
	if len(work.Nested) > 0 {
		return fmt.Errorf("a nested git repository cannot be committed: remove %s.git, or ignore the folder", work.Nested[0])
	}
	worker := a.task.Claim.Owner
	evidence.Work, err = s.job.SaveLeftOut(worker, work, s.job.SavedOf(a.task.ID))
	if err != nil {
		return err
	}
	a.commit, err = a.own.Commit(work, fmt.Sprintf("%s\n\nTask %s of the team %s, by %s.", page.Line(a.task.Subject, 72), a.task.ID, s.job.Name, worker))
	return err
}

func mergeMessage(task team.Task) string {
	return fmt.Sprintf("Merge task %s: %s", task.ID, page.Line(task.Subject, 60))
}

// enqueue waits for the attempt's turn, and merges and checks it. The team branch moves
// only after the log has, so it never holds the work of a task that is not completed.
func (s *supervisor) enqueue(ctx context.Context, a *attempt) (jsontext.Value, error) {
	s.queue.Lock()
	defer s.queue.Unlock()
	if answered, err := s.refresh(a); answered != nil || err != nil {
		return answered, err
	}
	evidence := &a.call.Evidence
	tip, head, err := s.mergeAndCheck(ctx, a)
	refused := len(evidence.Conflicts) > 0 || evidence.Failure != ""
	if err == nil && refused && evidence.Commit != "" {
		evidence.Branch, err = s.job.Repo.KeepTask(a.task.ID, evidence.Commit)
	}
	if err != nil {
		return nil, fmt.Errorf("the task is still yours, because its work could not be merged and checked: %w", err)
	}
	data, err := s.runOnce(ctx, a.call, a.key)
	if err != nil {
		return nil, err
	}
	now, err := s.situationOf(a.task.Claim.Owner)
	switch {
	case err != nil:
	case !refused && now.head == evidence.Head:
		s.publish(now.head, tip)
	case !refused || now.held.ID != a.task.ID:
	case len(evidence.Conflicts) > 0:
		err = retry(func() error { return errors.Join(a.own.MakeWayFor(head), a.own.OpenMerge(head)) })
	default: // so that the worker can see the failure for itself
		err = retry(func() error { return errors.Join(a.own.MakeWayFor(head), a.own.Advance(evidence.Head)) })
	}
	if err != nil {
		return nil, fmt.Errorf("the task is still yours, and the team's work could not be merged into your folder: %w. The report was answered: %s", err, data)
	}
	return data, nil
}

// mergeAndCheck fills in the evidence. It returns the team branch, and the head that the work was merged with.
func (s *supervisor) mergeAndCheck(ctx context.Context, a *attempt) (tip repo.Tip, head string, err error) {
	board, err := s.job.Board()
	if err != nil {
		return tip, "", err
	}
	evidence := &a.call.Evidence
	err = retry(func() (err error) {
		tip, err = s.job.Repo.Tip()
		if err == nil {
			head, err = s.job.Repo.WithOwnCommits(board.Head, tip)
		}
		if err == nil {
			evidence.Head, evidence.Conflicts, err = s.job.Repo.Merge(head, a.commit, mergeMessage(a.task))
		}
		return err
	})
	evidence.ConflictWith = head
	if evidence.Head != head {
		evidence.Commit = a.commit
	}
	nothingToCheck := len(evidence.Conflicts) > 0 || (a.task.NeedsChanges && evidence.Commit == "")
	if err != nil || nothingToCheck {
		return tip, head, err
	}
	checks := s.job.Checks
	if len(checks) == 0 {
		checks = board.Checks(team.Completed)
	}
	if a.task.Check == "" && len(checks) == 0 {
		return tip, head, nil
	}
	if err := s.checkOut(ctx, board, evidence); err != nil || evidence.Failure != "" {
		return tip, head, err
	}
	if err := s.runChecks(ctx, job.QueueRole, a.task, checks, evidence); err != nil {
		return tip, head, err
	}
	if evidence.Failure != "" {
		evidence.Failure += whereItRan(evidence, a.commit)
	}
	tip, err = s.job.Repo.Tip() // a person may have committed there meanwhile, or checked it out
	return tip, head, err
}

// whereItRan tells a worker why a check may pass in its own folder and fail in the queue.
func whereItRan(evidence *team.Evidence, commit string) string {
	var notes []string
	if evidence.Head != commit {
		notes = append(notes, "It ran on your work merged with the team's, which your folder now has too.")
	}
	if len(evidence.LeftOut) > 0 {
		notes = append(notes, "It ran in a fresh checkout, which lacks these files that cannot be committed (ignored, in .omx or in a submodule): "+
			page.Line(strings.Join(evidence.LeftOut, ", "), 500)+".")
	}
	return after("\n", strings.Join(notes, " "))
}

// publish moves the team branch. The caller holds the queue.
func (s *supervisor) publish(head string, tip repo.Tip) {
	err := s.job.Repo.Publish(head, tip)
	s.behind.Store(err != nil || tip.CheckedOut)
	s.note(err)
}

// catchUp brings the team branch up to the log, unless the queue is about to.
func (s *supervisor) catchUp() {
	if !s.queue.TryLock() {
		return
	}
	defer s.queue.Unlock()
	s.behind.Store(true)
	facts, err := s.job.Facts()
	if err != nil {
		return
	}
	if tip, err := s.job.Repo.Tip(); err == nil {
		s.publish(facts.Head, tip)
	}
}
