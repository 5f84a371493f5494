package control

import (
	"fmt"
	"slices"
	"time"

	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/team"
	"omx/shared/page"
	"omx/shared/proc"
)

// Listed is a job in a list.
type Listed struct {
	JobID     string      `json:"jobId"`
	TeamName  string      `json:"teamName"`
	Status    team.Status `json:"status"`
	Counts    team.Counts `json:"counts"`
	CleanedUp bool        `json:"cleanedUp"`
	StartedAt time.Time   `json:"startedAt"`
}

// List returns the newest jobs of the caller's project.
func List(caller Caller, limit int) ([]Listed, error) {
	root, err := job.Root()
	if err != nil {
		return nil, err
	}
	launches, err := job.List(root)
	var listed []Listed
	for _, launch := range launches {
		if !launch.Covers(caller.WorkDir) || len(listed) == limit {
			continue
		}
		j, err := caller.Find(launch.ID)
		if err != nil {
			return nil, err
		}
		board, err := j.Board()
		j.Close()
		if err != nil {
			return nil, err
		}
		listed = append(listed, Listed{j.ID, j.Name, board.Status(), board.Counts(), !board.ClosedAt.IsZero(), j.StartedAt})
	}
	return listed, err
}

// glanceJobs is how many of a project's newest jobs a glance looks at.
const glanceJobs = 10

// Glance returns at most limit lines about the open teams of the caller's project, with
// what needs a person first. It reads only their logs.
func Glance(caller Caller, limit int) ([]string, error) {
	root, err := job.Root()
	if err != nil {
		return nil, err
	}
	launches, err := job.List(root)
	var urgent, others []string
	looked := 0
	for _, launch := range launches {
		if !launch.Covers(caller.WorkDir) || looked == glanceJobs {
			continue
		}
		looked++
		needs, summary := glanceAt(caller, launch)
		for _, need := range needs {
			urgent = append(urgent, page.Line(launch.Name+": "+need, 200))
		}
		if summary != "" {
			others = append(others, launch.Name+": "+summary)
		}
	}
	lines := slices.Concat(urgent, others)
	if len(lines) > limit {
		lines = append(lines[:limit-1], fmt.Sprintf("%d more lines: see `%s list`", len(lines)-limit+1, proc.Invocation()))
	}
	return lines, err
}

func glanceAt(caller Caller, launch job.Launch) (needs []string, summary string) {
	j, err := caller.Find(launch.ID)
	if err != nil {
		return []string{err.Error()}, ""
	}
	defer j.Close()
	if facts, err := j.Facts(); err == nil && !facts.ClosedAt.IsZero() {
		return nil, ""
	}
	board, err := j.Board()
	if err != nil {
		return []string{err.Error()}, ""
	}
	counts := board.Counts()
	summary = fmt.Sprintf("%s, %d of %s completed", board.Status(), counts.Completed, page.Count(counts.Total, "task"))
	switch {
	case board.Status() == team.Failed:
		return []string{fmt.Sprintf("%s; `%s status %s` says why", summary, proc.Invocation(), j.Name)}, ""
	case board.Status() == team.Completed:
		return nil, summary + ", and not cleaned up yet"
	case supervisorState(j, board.Facts) == supervisorDead:
		return []string{fmt.Sprintf("it has stopped; `%s status %s` starts it again", proc.Invocation(), j.Name)}, summary
	}
	return append(board.Blockers(), board.Warnings...), fmt.Sprintf("%s, %d in progress", summary, counts.InProgress)
}
