package agent

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"omx/shared/codex"
	"omx/shared/fault"
	"omx/shared/jsondoc"
	"omx/shared/proc"
	"omx/shared/project"
)

// Sandbox is how Codex confines a team's workers and checks.
type Sandbox struct {
	// Settings are Codex's -c options. They only narrow the user's configuration.
	Settings []string `json:"settings"`
	// Codex is the program that runs checks for a sandboxed caller, and empty for another.
	Codex string `json:"codex,omitempty"`
}

// SandboxFor returns a sandbox that is no wider than the caller's, for work in
// dir, and from which stateDir cannot be written.
func SandboxFor(caller codex.Caller, dir, stateDir string) (Sandbox, error) {
	own, err := caller.Sandbox()
	if err != nil {
		return Sandbox{}, err
	}
	switch {
	case caller.SandboxMode == "read-only":
		return Sandbox{}, fault.New(fault.NotAllowed,
			"a read-only session cannot start a team, because its workers would write; start Codex with --sandbox workspace-write")
	case !own.CanWrite(dir):
		return Sandbox{}, fault.New(fault.NotAllowed, "this session cannot write %s, so it cannot start workers there", dir)
	case !own.CanReadAll(filepath.VolumeName(dir) + string(filepath.Separator)):
		return Sandbox{}, fault.New(fault.NotAllowed,
			"this session's permission profile hides files that a worker could read; have the user run `%s start` in a terminal", proc.Invocation())
	}
	sandbox := Sandbox{Settings: []string{`sandbox_mode="workspace-write"`}}
	narrow := func(setting string) {
		sandbox.Settings = append(sandbox.Settings, "sandbox_workspace_write."+setting)
	}
	for _, temp := range [][2]string{{"/tmp", "exclude_slash_tmp"}, {os.TempDir(), "exclude_tmpdir_env_var"}} {
		path, _ := project.RealPath(temp[0])
		if path != "" && (!own.CanWrite(path) || project.Contains(path, stateDir)) {
			narrow(temp[1] + "=true")
		}
	}
	if own.Restricted() {
		narrow("writable_roots=[]")
		if !hasNetwork(caller) {
			narrow("network_access=false")
		}
		if sandbox.Codex = caller.Executable; sandbox.Codex == "" {
			sandbox.Codex = Codex
		}
	}
	return sandbox, nil
}

func hasNetwork(caller codex.Caller) bool {
	profile := jsondoc.AsObject(jsondoc.AsObject(caller.SandboxState).Get("permissionProfile"))
	return profile.Text("network") == "enabled"
}

func (s Sandbox) flags(more ...string) []string {
	var flags []string
	for _, settings := range [][]string{s.Settings, more} {
		for _, setting := range settings {
			flags = append(flags, "-c", setting)
		}
	}
	return flags
}

// Check returns the command that runs a task's check for a worker, in the
// worker's folder. It is confined if the worker is, or the caller was.
func (s Sandbox) Check(worker Program, script string) []string {
	program := s.Codex
	if worker.Type == Codex {
		program = cmp.Or(program, worker.Command[0])
	}
	if program == "" {
		return proc.ShellCommand(script)
	}
	command := append([]string{program, "sandbox"}, s.flags()...)
	return append(append(command, "--"), proc.ShellCommand(script)...)
}

// setVariable returns the setting that gives Codex's commands a variable, whatever
// the user's policy lets through.
func setVariable(name, value string) string {
	quoted, _ := jsondoc.Marshal(value) // a JSON string is a TOML string
	return fmt.Sprintf("shell_environment_policy.set.%s=%s", name, quoted)
}
