package mcpserver

import (
	"cmp"
	"path/filepath"

	"omx/shared/codex"
	"omx/shared/fault"
	"omx/shared/jsondoc"
	"omx/shared/proc"
	"omx/shared/project"
)

// WorkDirParam is the parameter, common to all tools, that picks the project.
const WorkDirParam = "workingDirectory"

// Call is one use of a tool.
type Call struct {
	Caller      codex.Caller
	Arguments   *jsondoc.Object // as sent
	CommandLine bool
	// Plain is set if a result that is a Printer will be printed, and not sent as
	// JSON. A tool that fits a list to a budget needs to know.
	Plain bool
	// Progress tells a waiting caller how far the work is. It does nothing
	// if nobody listens.
	Progress func(message string)

	server *Server
	effect Effect
}

// Spell names another tool of this server as this caller would call it: by its
// command as the user types it, or over MCP by its name.
func (c *Call) Spell(toolName string) string {
	if !c.CommandLine {
		return toolName
	}
	for _, tool := range c.server.Tools {
		if tool.Name == toolName {
			return proc.Invocation(tool.Command)
		}
	}
	return toolName
}

// SpellParam names a parameter as this caller would give it: "--dry-run" or "dryRun".
func (c *Call) SpellParam(name string) string {
	if c.CommandLine {
		return "--" + flagName(name)
	}
	return name
}

// Dir returns the real path of the folder that the call is about.
func (c *Call) Dir() (string, error) {
	argument := c.Arguments.Text(WorkDirParam)
	dir, err := project.WorkDir(c.sessionDir(), argument)
	if err == nil && !filepath.IsAbs(argument) && c.Caller.Dir == "" && codex.IsPluginCache(dir) {
		return "", fault.New(fault.InvalidInput, "this server was started in Codex's plugin cache, which is not the project; "+
			"give the project's absolute path as %s", c.SpellParam(WorkDirParam))
	}
	return dir, err
}

// Project returns the project that the call is about. For a tool that writes, it
// refuses a project that the caller has no business in.
func (c *Call) Project() (project.Project, error) {
	dir, err := c.Dir()
	if err != nil {
		return project.Project{}, err
	}
	target, err := project.Find(dir)
	if err != nil {
		return project.Project{}, err
	}
	if err := project.Confine(target.Root); err != nil {
		return project.Project{}, err
	}
	if c.effect == Reads || !c.Caller.Sandboxed || project.RootsSet() {
		return target, nil
	}
	own, err := project.Find(c.sessionDir())
	if err != nil {
		return project.Project{}, err
	}
	if !project.Contains(own.Root, target.Root) {
		return project.Project{}, fault.New(fault.NotAllowed,
			"a sandboxed session writes only in its own project, %s; leave out %s, or have the user list both in %s",
			own.Root, WorkDirParam, project.RootsVar)
	}
	return target, nil
}

func (c *Call) sessionDir() string { return cmp.Or(c.Caller.Dir, ".") }
