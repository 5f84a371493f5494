package history

import (
	"cmp"
	"context"

	"omx/shared/project"
	"omx/shared/workers"
)

// Choose keeps the logs that are in scope, with their subagents' and workers' at any depth.
func (s *Selection) Choose(ctx context.Context, logs []Log) {
	launches, err := workers.Launches()
	s.Note(err)
	assignLaunches(logs, launches)
	assignRoots(logs)

	var named []*Log
	for i, log := range logs {
		if s.Session == "" || s.Session == log.Thread || s.Session == log.Session {
			named = append(named, &logs[i])
		}
	}
	if !s.AllProjects && !s.OwnSession {
		named = s.home.own(ctx, named)
	}
	children := make(map[string][]*Log)
	for i, log := range logs {
		if parent := log.parent(); parent != "" {
			children[parent] = append(children[parent], &logs[i])
		}
	}
	chosen := make(map[*Log]bool)
	for i := 0; i < len(named); i++ {
		chosen[named[i]] = true
		named = append(named, children[named[i].Thread]...)
		delete(children, named[i].Thread)
	}
	for i, log := range logs {
		if chosen[&logs[i]] {
			s.Logs = append(s.Logs, log)
		}
	}
}

// parent returns the thread that started a subagent or a worker.
func (l Log) parent() string {
	if l.Launch != nil {
		return cmp.Or(l.Parent, l.Launch.Leader)
	}
	return l.Parent
}

func assignRoots(logs []Log) {
	const maxDepth = 32 // damaged logs could form a circle
	parents := make(map[string]string)
	for _, log := range logs {
		if parent := log.parent(); parent != "" {
			parents[log.Thread] = parent
		}
	}
	for i, log := range logs {
		root := cmp.Or(log.SessionID(), log.Name)
		for depth := 0; parents[root] != "" && depth < maxDepth; depth++ {
			root = parents[root]
		}
		logs[i].Root = root
	}
}

// assignLaunches knows a worker by its thread or, if it had a folder of its own, by that.
func assignLaunches(logs []Log, launches []workers.Launch) {
	byThread, byDir := make(map[string]*workers.Launch), make(map[string][]*workers.Launch)
	for i, launch := range launches {
		if launch.Thread != "" {
			byThread[launch.Thread] = &launches[i]
		}
		if !project.Contains(launch.Project, launch.Dir) {
			byDir[launch.Dir] = append(byDir[launch.Dir], &launches[i])
		}
	}
	for i, log := range logs {
		for _, launch := range byDir[log.Dir] {
			if logs[i].Launch == nil || !launch.Time.After(log.Began) {
				logs[i].Launch = launch
			}
		}
		logs[i].Launch = cmp.Or(byThread[log.Thread], logs[i].Launch)
	}
}
