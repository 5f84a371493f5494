package supervisor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-team/internal/api"
	"omx/mcp-team/internal/team"
	"omx/shared/page"
	"omx/shared/proc"
	"omx/shared/redact"
)

// complete gathers the evidence for a task, and lets the state machine decide. The
// team branch moves only after the log has, so it never holds the work of a task
// that is not completed.
func (s *supervisor) complete(ctx context.Context, call api.Call, key string) (jsontext.Value, error) {
	var task team.Task
	var member team.Member
	var answered jsontext.Value
	err := s.job.Store.View(func(tx *team.Tx) (err error) {
		if answered = tx.State.Record(key); answered == nil {
			task, err = team.Held(tx, call.Holding())
			member, _ = tx.State.Member(task.Claim.Owner)
		}
		return err
	})
	if answered != nil || err != nil {
		return answered, err
	}
	if s.job.Repo != nil && !task.Claim.Prepared {
		return nil, errors.New("the worktree was never brought up to date for this task; run next-task first")
	}
	st := s.seats[member.Name]
	st.folder.Lock()
	defer st.folder.Unlock()
	if task.Check != "" {
		call.Evidence.CheckPassed, call.Evidence.CheckOutput = s.check(ctx, member, task.Check)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	if s.job.Repo == nil || task.Check != "" && !call.Evidence.CheckPassed {
		return s.runOnce(ctx, call, key)
	}
	if err := s.commit(task, &call.Evidence); err != nil {
		return nil, fmt.Errorf("the task is still yours, because its work could not be committed: %w", err)
	}
	s.merging.Lock()
	defer s.merging.Unlock()
	if err := s.merge(task, &call.Evidence); err != nil {
		return nil, fmt.Errorf("the task is still yours, because its work could not be merged: %w", err)
	}
	data, err := s.runOnce(ctx, call, key)
	if facts, _ := s.job.Facts(); err == nil && facts.Head != "" && facts.Head == call.Evidence.Head {
		s.note(retry(func() error { return s.job.Repo.Publish(facts.Head) }))
	}
	return data, err
}

func (s *supervisor) commit(task team.Task, evidence *team.Evidence) error {
	facts, err := s.job.Facts()
	if err != nil {
		return err
	}
	message := fmt.Sprintf("%s\n\nTask %s of the team %s, by %s.", page.Line(task.Subject, 72), task.ID, s.job.Name, task.Claim.Owner)
	evidence.InGit = true
	return retry(func() (err error) {
		evidence.Commit, err = s.job.Worktree(task.Claim.Owner).Commit(facts.Head, message)
		return err
	})
}

func (s *supervisor) merge(task team.Task, evidence *team.Evidence) error {
	facts, err := s.job.Facts()
	if err != nil || evidence.Commit == "" {
		return err
	}
	message := fmt.Sprintf("Merge task %s: %s", task.ID, page.Line(task.Subject, 60))
	if evidence.Head, evidence.Conflicts, err = s.job.Repo.Merge(facts.Head, evidence.Commit, message); evidence.Conflicts != nil {
		evidence.Branch, err = s.job.Repo.Keep(evidence.Commit)
	}
	return err
}

// check runs a task's check in the worker's folder and sandbox.
func (s *supervisor) check(ctx context.Context, member team.Member, script string) (passed bool, report string) {
	limit := time.Duration(s.job.CheckSeconds) * time.Second
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	argv := s.job.Sandbox.Check(s.job.Programs[member.Agent], script)
	cmd := proc.GroupCommand(ctx, argv[0], argv[1:]...)
	output := proc.Tail{Size: 4000}
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.job.WorkDir(member.Name), &output, &output
	cmd.Env = append(cmd.Environ(), s.place(member.Name).Env()...)
	err := cmd.Start()
	if err == nil {
		// The next supervisor runs the check again, and must not find this one still at it.
		defer proc.Tie(cmd.Process)()
		err = cmd.Wait()
		_ = proc.KillGroup(cmd.Process) // whatever it left running
	}
	if cmd.ProcessState != nil && cmd.ProcessState.Success() {
		return true, ""
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("stopped after %v", limit)
	}
	text, _ := redact.Text(strings.ToValidUTF8(output.String(), ""))
	return false, strings.TrimSpace(fmt.Sprintf("The check `%s` failed (%v).\n%s", page.Line(script, 200), err, text))
}
