// Package control is what a leader does with a team, from outside its supervisor:
// start, look, wait, send, integrate and clean up.
package control

import (
	"cmp"
	"context"
	"os"

	"omx/mcp-team/internal/agent"
	"omx/mcp-team/internal/job"
	"omx/shared/codex"
	"omx/shared/fault"
	"omx/shared/project"
	"omx/shared/rules"
)

// Caller is who asks, and from where.
type Caller struct {
	codex.Caller
	WorkDir     string // a real path
	CommandLine bool
}

// Find opens a job, which the caller closes.
func (c Caller) Find(idOrName string) (*job.Job, error) {
	j, err := job.Find(idOrName, c.WorkDir)
	if err != nil {
		return nil, err
	}
	if err := project.Confine(j.Dir); err != nil {
		j.Close()
		return nil, err
	}
	return j, nil
}

func (c Caller) isWorker() bool {
	root, err := job.Root()
	return os.Getenv(agent.WorkerVar) != "" || (err == nil && project.Contains(root, cmp.Or(c.Dir, c.WorkDir)))
}

// inSandboxedShell reports whether we are a shell command of a sandboxed Codex.
func (c Caller) inSandboxedShell() bool {
	if !c.CommandLine || !codex.IsCaller() {
		return false
	}
	profile := os.Getenv("CODEX_PERMISSION_PROFILE")
	return os.Getenv("CODEX_SANDBOX_NETWORK_DISABLED") != "" || (profile != "" && profile != ":danger-full-access")
}

// mayLead refuses a caller that is no leader. tool does over MCP what it asks.
func (c Caller) mayLead(tool string) error {
	switch {
	case c.isWorker():
		return fault.New(fault.NotAllowed, "a team's worker cannot start or lead a team; send the leader a message instead")
	case c.inSandboxedShell():
		return fault.New(fault.NotAllowed, "a command in Codex's sandbox reaches neither tmux nor the team's folder; call the MCP tool %s", tool)
	}
	return nil
}

// mayDirect refuses a caller that could do more through a team than by itself.
func (c Caller) mayDirect(j *job.Job, tool string) error {
	own, err := c.Sandbox()
	if err := cmp.Or(err, c.mayLead(tool)); err != nil || !own.Restricted() {
		return err
	}
	if !own.CanWrite(j.Dir) {
		return fault.New(fault.NotAllowed, "this session cannot write %s, so it cannot direct the team that works there", j.Dir)
	}
	if !j.Sandbox.Restricted() {
		return fault.New(fault.NotAllowed, "the team %s was started outside a sandbox, so a sandboxed session may watch it but not direct it", j.Name)
	}
	return nil
}

// mayRun applies Codex's rules to a check that we would run for it.
func (c Caller) mayRun(ctx context.Context, dir, script string) error {
	if script == "" || (c.CommandLine && !codex.IsCaller()) {
		return nil
	}
	return rules.CheckScript(ctx, dir, script)
}
