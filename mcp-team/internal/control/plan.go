package control

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omx/mcp-team/internal/agent"
	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/repo"
	"omx/mcp-team/internal/team"
	"omx/runtimecore/store"
	"omx/shared/codex"
	"omx/shared/fault"
	"omx/shared/project"
)

// plan does every check that needs nothing to be written.
func plan(ctx context.Context, caller Caller, order Order, root string) (launch job.Launch, created team.TeamCreated, err error) {
	config, err := agent.LoadConfig()
	if err != nil {
		return launch, created, err
	}
	created = team.TeamCreated{
		Agents: order.Agents,
		Limits: team.Limits{Attempts: config.MaxAttempts, Restarts: config.MaxRestarts, ClaimSeconds: config.ClaimSeconds},
	}
	if err := team.Create(store.Scratch(team.Machine(), time.Now()), created, order.Tasks); err != nil {
		return launch, created, err
	}
	launch = job.Launch{
		Name: order.Name, Dir: order.Dir, CheckSeconds: config.CheckSeconds, Programs: make(map[string]agent.Program),
		Checks: order.Checks, Setup: order.Setup, Leader: cmp.Or(caller.SessionID, codex.SessionID()),
	}
	for _, agentType := range order.Agents {
		launch.Programs[agentType], err = config.Find(agentType, caller.Caller)
		if err != nil {
			return launch, created, err
		}
	}
	if _, err := exec.LookPath("tmux"); err != nil {
		return launch, created, fault.New(fault.NotFound, "a team runs in tmux, which is not on PATH; install tmux 3.2 or later")
	}
	if err := cmp.Or(checkCommands(ctx, caller, order), checkFolder(caller, order.Dir, root)); err != nil {
		return launch, created, err
	}
	launch.Repo, err = repo.Find(order.Dir)
	if err != nil {
		return launch, created, err
	}
	var checkout []string
	if launch.Repo != nil {
		created.Base, checkout = launch.Repo.Base, []string{launch.Repo.Top, launch.Repo.CommonDir}
	}
	launch.Sandbox, err = agent.SandboxFor(caller.Caller, order.Dir, root, checkout...)
	if err != nil {
		return launch, created, err
	}
	launch.Copy, err = pathsToCopy(launch.Repo, order)
	return launch, created, err
}

// checkCommands applies Codex's rules to all that the team would run for the caller.
func checkCommands(ctx context.Context, caller Caller, order Order) error {
	scripts := append(slices.Clone(order.Checks), order.Setup)
	for _, task := range order.Tasks {
		scripts = append(scripts, task.Check)
	}
	slices.Sort(scripts)
	for _, script := range slices.Compact(scripts) {
		if err := team.CheckCommand("a check or the setup", script); err != nil {
			return err
		}
		if err := caller.mayRun(ctx, order.Dir, script); err != nil {
			return err
		}
	}
	return nil
}

// pathsToCopy returns the order's paths as they are spelled from the top of the checkout.
func pathsToCopy(found *repo.Repo, order Order) (paths []string, err error) {
	if found == nil && (len(order.Copy) > 0 || order.Setup != "") {
		return nil, fault.New(fault.InvalidInput, "%s is in no git repository, so there are no worktrees to copy to or to set up", order.Dir)
	}
	for _, given := range order.Copy {
		path := filepath.Clean(given)
		if !filepath.IsAbs(path) {
			path = filepath.Join(order.Dir, path)
		}
		path = filepath.Join(project.RealPrefix(filepath.Dir(path)), filepath.Base(path))
		if _, err := os.Stat(path); err != nil {
			return nil, fault.New(fault.NotFound, "cannot copy %s: there is no such file or folder in %s", given, order.Dir)
		}
		below, err := filepath.Rel(found.Top, path)
		if err != nil || !filepath.IsLocal(below) || below == "." || slices.Contains(strings.Split(filepath.ToSlash(below), "/"), ".git") {
			return nil, fault.New(fault.InvalidInput, "cannot copy %s: it is not among the files of the checkout %s", given, found.Top)
		}
		if tracked, err := found.Tracks(below); tracked || err != nil {
			return nil, cmp.Or(err, fault.New(fault.InvalidInput, "cannot copy %s, because git tracks it; commit its changes, or name the untracked files in it", given))
		}
		paths = append(paths, filepath.ToSlash(below))
	}
	return paths, nil
}

// checkFolder keeps git and Codex, which run unconfined, from a folder whose .git
// or .codex a sandboxed caller could have written, and workers from the teams' root.
func checkFolder(caller Caller, dir, root string) error {
	session, err := project.RealPath(cmp.Or(caller.Dir, "."))
	own, _ := project.Checkout(session)
	top, inGit := project.Checkout(dir)
	if !inGit {
		own, top = session, dir
	}
	switch {
	case caller.Sandboxed && (err != nil || own != top):
		return fault.New(fault.NotAllowed, "a sandboxed session starts teams only in its own repository or folder, and %s is another; start Codex there", top)
	case !inGit && project.Contains(dir, root):
		return fault.New(fault.NotAllowed, "workers in %s could rewrite the teams' records in %s; start the team in a project's folder", dir, root)
	}
	return project.Confine(top)
}

// checkExposure refuses a caller that could rewrite the job, and so leave its
// sandbox. One that can rewrite Codex's own configuration gains nothing by that.
func checkExposure(caller Caller, root string) (warnings []string, err error) {
	own, err := caller.Sandbox()
	if err != nil || !caller.Sandboxed || !own.CanWrite(root) {
		return nil, err
	}
	problem := "this session's sandbox can write the teams' folder " + root + "; set XDG_STATE_HOME to a folder outside it"
	if home, err := codex.Home(); err == nil && own.CanWrite(filepath.Dir(home)) && !project.Contains(caller.Dir, home) {
		return []string{problem}, nil
	}
	return nil, fault.New(fault.NotAllowed, "%s", problem)
}
