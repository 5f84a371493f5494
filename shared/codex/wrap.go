package codex

import (
	"cmp"
	"net/url"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"omx/shared/fault"
)

// Wrap returns the command that runs argv under the sandbox, in the folder dir.
// The command keeps its standard streams and exit code, and the variables that
// the user's shell_environment_policy lets through.
//
// ownData names folders under the project's .omx that the command may write
// besides. A sandboxed caller that has not described its sandbox gets an error
// with the code fault.NotAllowed.
func (s Sandbox) Wrap(dir string, argv []string, ownData ...string) ([]string, error) {
	return s.wrapOn(runtime.GOOS, dir, argv, ownData)
}

func (s Sandbox) wrapOn(system, dir string, argv, ownData []string) ([]string, error) {
	if !s.Restricted() {
		return argv, nil
	}
	if s.caller.SandboxState == nil {
		return nil, fault.New(fault.NotAllowed,
			"the caller is sandboxed, but the call does not describe the sandbox that %s would have to run in; update Codex, or run it in the shell",
			filepath.Base(argv[0]))
	}
	// Codex starts the command in the state's folder. A shell goes on from there; Windows has
	// none that passes arguments unchanged, so there the state itself names the folder.
	state := s.state
	state.Dir = cmp.Or(state.Dir, URIOf(s.caller.Dir))
	entries := slices.Clone(state.Profile.FileSystem.Entries)
	switch {
	case dir == "":
	case system != "windows":
		argv = slices.Concat([]string{"/bin/sh", "-c", `cd "$0" && exec "$@"`, dir}, argv)
	default:
		state.Dir = URIOf(dir)
		for i, entry := range entries {
			entries[i] = anchored(entry, s.caller.Dir)
		}
	}
	for _, folder := range ownData {
		entries = append(entries, pathEntry(folder, "write"))
	}
	state.Profile.FileSystem.Entries = entries
	encoded, err := json.Marshal(state)
	if err != nil {
		return nil, err
	}
	native, _ := NativeProgram() // without it, starting "codex" gives the error
	return slices.Concat([]string{cmp.Or(s.caller.Executable, native, "codex"), "sandbox", "--sandbox-state-json", string(encoded), "--"}, argv), nil
}

// anchored rewrites an entry that is relative to the session's folder, so that it means the same from any other.
func anchored(raw jsontext.Value, sessionDir string) jsontext.Value {
	var entry sandboxEntry
	_ = json.Unmarshal(raw, &entry) // Sandbox has read it
	switch path := &entry.Path; {
	case path.Special.Kind == "project_roots", path.Special.Kind == "current_working_directory":
		return pathEntry(filepath.Join(sessionDir, path.Special.Subpath), entry.Access)
	case path.Pattern != "" && !filepath.IsAbs(path.Pattern):
		path.Pattern = filepath.Join(sessionDir, path.Pattern)
		raw, _ = json.Marshal(entry) // strings always encode
	}
	return raw
}

func pathEntry(path, access string) jsontext.Value {
	entry := sandboxEntry{Access: access}
	entry.Path.Type, entry.Path.Path = "path", path
	encoded, _ := json.Marshal(entry) // strings always encode
	return encoded
}

// URIOf is the reverse of PathOf.
func URIOf(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}
