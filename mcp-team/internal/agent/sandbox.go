package agent

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omx/shared/check"
	"omx/shared/codex"
	"omx/shared/fault"
	"omx/shared/jsondoc"
	"omx/shared/page"
	"omx/shared/proc"
	"omx/shared/project"
)

// Sandbox is how Codex confines a team's workers and checks.
type Sandbox struct {
	// Settings override Codex's configuration, so that it allows no more than the caller has.
	Settings []string `json:"settings"`
	// Codex is the program that runs checks for a sandboxed caller, and empty for another.
	Codex string `json:"codex,omitempty"`
	// Writable are the folders that a sandboxed caller can write beside its project.
	Writable []string `json:"writable,omitempty"`
	// ReadOnly are folders that Settings must keep from being written.
	ReadOnly []string `json:"read_only,omitempty"`
}

const (
	workspaceWrite = "sandbox_workspace_write."
	noNetwork      = workspaceWrite + "network_access=false"
)

// SandboxFor returns a sandbox that is no wider than the caller's, for work in dir. From
// it, neither stateDir nor the folders of the leader's checkout can be written.
func SandboxFor(caller codex.Caller, dir, stateDir string, checkout ...string) (Sandbox, error) {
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
	exposes := func(folder string) bool {
		holds := func(private string) bool { return project.Contains(folder, private) }
		return holds(stateDir) || slices.ContainsFunc(checkout, holds)
	}
	sandbox := Sandbox{Settings: []string{`sandbox_mode="workspace-write"`}}
	for _, temp := range [][2]string{{"/tmp", "exclude_slash_tmp"}, {os.TempDir(), "exclude_tmpdir_env_var"}} {
		path, _ := project.RealPath(temp[0])
		if path != "" && (!own.CanWrite(path) || exposes(path)) {
			sandbox.Settings = append(sandbox.Settings, workspaceWrite+temp[1]+"=true")
			sandbox.ReadOnly = append(sandbox.ReadOnly, path)
		}
	}
	if !own.Restricted() {
		return sandbox, nil
	}
	sandbox.Codex = cmp.Or(caller.Executable, Codex)
	sandbox.ReadOnly = append(sandbox.ReadOnly, stateDir)
	sandbox.Writable = slices.DeleteFunc(own.WritableFolders(), func(folder string) bool {
		inCheckout := slices.ContainsFunc(checkout, func(top string) bool { return project.Contains(top, folder) })
		hasOwnSetting := slices.Contains([]string{dir, project.RealPrefix("/tmp"), project.RealPrefix(os.TempDir())}, folder)
		return exposes(folder) || inCheckout || project.Contains(stateDir, folder) || hasOwnSetting
	})
	if !hasNetwork(caller) {
		sandbox.Settings = append(sandbox.Settings, noNetwork)
	}
	return sandbox, nil
}

func hasNetwork(caller codex.Caller) bool {
	profile := jsondoc.AsObject(jsondoc.AsObject(caller.SandboxState).Get("permissionProfile"))
	return profile.Text("network") == "enabled"
}

// Restricted reports whether the team was started from inside a sandbox.
func (s Sandbox) Restricted() bool { return s.Codex != "" }

func (s Sandbox) writable() []string {
	if s.Restricted() {
		return s.Writable
	}
	return codex.ConfiguredWritableRoots()
}

// Caches returns the variables that move into folder the build caches that the sandbox
// cannot write, and the temporary files too if it has no place for those.
func (s Sandbox) Caches(folder string) ([]string, error) {
	writable := s.writable()
	env := check.CacheVars(folder, func(path string) bool {
		return slices.ContainsFunc(writable, func(root string) bool { return project.Contains(root, project.RealPrefix(path)) })
	})
	temp := filepath.Join(folder, "tmp")
	if slices.Contains(s.ReadOnly, project.RealPrefix(os.TempDir())) {
		env = append(env, "TMPDIR="+temp)
	}
	return env, os.MkdirAll(temp, 0o700)
}

// appliedVar reaches a command only if Codex has applied the overrides.
const appliedVar = "OMX_TEAM_OVERRIDES"

// Wrap returns the start of a command line that has a Codex confine the rest of it. That
// may write the folder in which it starts and cache, and gets the variables in env.
func (s Sandbox) Wrap(program []string, cache string, env []string) []string {
	settings := slices.Concat(s.Settings, []string{writableRoots(append(slices.Clone(s.writable()), cache)), setVariable(appliedVar + "=1")})
	return slices.Concat(program, []string{"sandbox"}, codex.OverrideFlags(settings...), []string{"--"}, s.guard(), []string{"/usr/bin/env"}, env)
}

// guard returns the start of a command line that runs the rest only if the sandbox around it is
// as narrow as asked. Only overrides narrow it, and a Codex may ignore those with a mere warning.
func (s Sandbox) guard() []string {
	if !s.Restricted() {
		return nil
	}
	tests := []string{`[ -n "$` + appliedVar + `" ]`}
	if slices.Contains(s.Settings, noNetwork) {
		tests = append(tests, `[ -n "$CODEX_SANDBOX_NETWORK_DISABLED" ]`)
	}
	for _, folder := range s.ReadOnly {
		tests = append(tests, "[ ! -w "+proc.Quote(folder)+" ]")
	}
	const complaint = "This Codex does not apply the settings that keep a team within its leader's sandbox."
	script := fmt.Sprintf(`%s || { echo %s >&2; exit 1; }; exec "$@"`, strings.Join(tests, " && "), proc.Quote(complaint))
	return []string{"/bin/sh", "-c", script, "sh"}
}

// Verify refuses a Codex that would give a worker a wider sandbox than the leader's.
func (s Sandbox) Verify(ctx context.Context, worker Program, seat Seat) error {
	if worker.Type != Codex || !s.Restricted() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	argv := append(s.Wrap(worker.Command, seat.Cache, nil), "true")
	cmd := proc.GroupCommand(ctx, argv[0], argv[1:]...)
	cmd.Dir = seat.Dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return fault.New(fault.NotAllowed, "its sandbox could not be confirmed (%v), so start the team from a terminal: %s", err, page.Line(string(output), 500))
	}
	return nil
}

// workerSettings returns the overrides of a worker, whose commands get the variables in env.
func (s Sandbox) workerSettings(env []string) []string {
	settings := slices.Clone(s.Settings)
	if s.Restricted() {
		settings = append(settings, writableRoots(s.Writable))
	}
	for _, variable := range env {
		settings = append(settings, setVariable(variable))
	}
	return settings
}

func writableRoots(folders []string) string {
	list, _ := jsondoc.Marshal(folders) // a JSON list of strings is a TOML one
	return workspaceWrite + "writable_roots=" + string(list)
}

// setVariable returns the setting that gives Codex's commands a variable, written as
// NAME=value, whatever the user's policy lets through.
func setVariable(variable string) string {
	name, value, _ := strings.Cut(variable, "=")
	quoted, _ := jsondoc.Marshal(value) // a JSON string is a TOML string
	return fmt.Sprintf("shell_environment_policy.set.%s=%s", name, quoted)
}
