package tools

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"omx/mcp-team/internal/control"
	"omx/mcp-team/internal/team"
	"omx/shared/page"
)

// The answers, with their form for a terminal.
type (
	started    control.Started
	status     control.Status
	waited     control.Waited
	integrated control.Integrated
	cleaned    control.Cleaned
	sent       struct {
		Messages []control.Sent `json:"messages"`
	}
	listed struct {
		Jobs []control.Listed `json:"jobs"`
	}
)

// table prints rows with their cells aligned. Agents wrote some of the cells, so
// none keeps a control character.
func table(w io.Writer, rows ...[]string) error {
	aligned := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = page.Line(row[i], team.MaxText)
		}
		fmt.Fprintln(aligned, strings.TrimRight(strings.Join(row, "\t"), "\t"))
	}
	return aligned.Flush()
}

func (s started) Print(w io.Writer) error {
	rows := [][]string{{"Job " + s.JobID + ". " + s.Message}}
	for _, warning := range s.Warnings {
		rows = append(rows, []string{"Warning: " + warning})
	}
	return table(w, rows...)
}

func (s status) Print(w io.Writer) error {
	var rows [][]string
	for _, blocker := range s.Blockers {
		rows = append(rows, []string{"! " + blocker})
	}
	for _, warning := range s.Warnings {
		rows = append(rows, []string{"Warning: " + warning})
	}
	rows = append(rows, []string{fmt.Sprintf("%s (%s): %s after %s s, %d of %d tasks completed, supervisor %s",
		s.Name, s.JobID, s.Status, s.Elapsed, s.Counts.Completed, s.Counts.Total, s.Supervisor)})
	if s.Integrated != nil {
		rows = append(rows, []string{fmt.Sprintf("Branch %s, integrated: %t", s.Branch, *s.Integrated)})
	}
	if s.Unread > 0 {
		rows = append(rows, []string{fmt.Sprintf("Messages for the leader: %d, which wait shows", s.Unread)})
	}
	if len(s.Workers) > 0 {
		rows = append(rows, nil, []string{"WORKER", "AGENT", "STATE", "TASK", "AGE", "TOKENS", "CHANGES", "LAST ACTION"})
	}
	for _, worker := range s.Workers {
		rows = append(rows, workerRow(worker))
	}
	rows = append(rows, nil, []string{"TASK", "STATUS", "OWNER", "SUBJECT", "NOTE"})
	order := []team.Status{team.InProgress, team.Failed, team.Pending, team.Completed} // what a short screen should keep
	for _, task := range slices.SortedStableFunc(slices.Values(s.Tasks), func(a, b control.TaskResult) int {
		return slices.Index(order, a.Status) - slices.Index(order, b.Status)
	}) {
		rows = append(rows, []string{task.TaskID, string(task.Status), cmp.Or(task.Owner, "-"), page.Line(task.Subject, 40), taskNote(task)})
	}
	return table(w, rows...)
}

func workerRow(worker control.Worker) []string {
	age, tokens, changes := "-", "-", "-"
	if worker.AgeSeconds != nil {
		age = (time.Duration(*worker.AgeSeconds) * time.Second).String()
	}
	if worker.Tokens > 0 {
		tokens = fmt.Sprint(worker.Tokens)
	}
	if stat := worker.Diffstat; stat != nil {
		changes = fmt.Sprintf("%s +%d -%d", page.Count(stat.Files, "file"), stat.Added, stat.Deleted)
	}
	return []string{worker.Name, worker.Agent, string(worker.State), cmp.Or(worker.Task, "-"), age, tokens, changes, worker.LastAction}
}

func taskNote(task control.TaskResult) string {
	note := task.Summary
	switch {
	case task.Status == team.Pending && len(task.BlockedBy) > 0:
		note = "after " + strings.Join(task.BlockedBy, ", ")
	case task.Status == team.InProgress && len(task.Conflicts) > 0:
		note = "settling a conflict in " + strings.Join(task.Conflicts, ", ")
	case task.Status == team.Failed && cmp.Or(task.Branch, task.Worktree) != "":
		note += " [its work is in " + cmp.Or(task.Branch, task.Worktree) + "]"
	}
	if len(task.LeftOut) > 0 {
		note += " [not committed: " + page.Line(strings.Join(task.LeftOut, ", "), 200) + "]"
	}
	return note
}

func (a waited) Print(w io.Writer) error {
	rows := [][]string{nil}
	for _, message := range a.Messages {
		rows = append(rows, []string{"From " + message.FromWorker + ": " + message.Body})
	}
	if a.Event != nil {
		rows = append(rows, []string{fmt.Sprintf("Event %s: %s %s %s%s %s", a.Cursor, a.Event.Type, a.Event.Worker, a.Event.TaskID, a.Event.State, a.Event.Reason)})
	}
	if a.Error != "" {
		rows = append(rows, []string{"The job is " + a.Error + " (cursor " + a.Cursor + ")."})
	}
	if err := status(a.Status).Print(w); err != nil || len(rows) == 1 {
		return err
	}
	return table(w, rows...)
}

func (i integrated) Print(w io.Writer) error { return table(w, []string{i.Message}) }

func (c cleaned) Print(w io.Writer) error {
	rows := [][]string{{c.Message}}
	for _, kept := range c.Kept {
		line := "Kept " + cmp.Or(kept.Worktree, kept.Saved, "the branch "+kept.Branch) + ": " + kept.Reason
		if len(kept.Files) > 0 {
			line += ": " + strings.Join(kept.Files, ", ")
		}
		rows = append(rows, []string{line})
	}
	return table(w, rows...)
}

func (s sent) Print(w io.Writer) error {
	var rows [][]string
	for _, message := range s.Messages {
		rows = append(rows, []string{message.MessageID, message.To, message.State, message.Reason})
	}
	return table(w, rows...)
}

func (l listed) Print(w io.Writer) error {
	rows := [][]string{{"JOB", "TEAM", "STARTED", "STATUS", "COMPLETED", "CLEANED UP"}}
	for _, j := range l.Jobs {
		rows = append(rows, []string{
			j.JobID, j.TeamName, j.StartedAt.Local().Format(time.DateTime), string(j.Status),
			fmt.Sprintf("%d of %d", j.Counts.Completed, j.Counts.Total), fmt.Sprint(j.CleanedUp),
		})
	}
	return table(w, rows...)
}
