package codex

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"omx/shared/project"
)

// Sandbox is what an MCP caller may do. The zero value restricts nothing, which
// is right on the command line too: there the caller's sandbox already holds us.
type Sandbox struct {
	caller Caller
	state  sandboxState
	grants []grant
}

// sandboxState is Codex's description. Members that we do not know are kept.
type sandboxState struct {
	Profile struct {
		FileSystem struct {
			Type    string           `json:"type,omitempty"`
			Entries []jsontext.Value `json:"entries,omitzero"`
			Rest    jsontext.Value   `json:",embed"`
		} `json:"file_system,omitzero"`
		Type    string         `json:"type,omitempty"`
		Network jsontext.Value `json:"network,omitzero"`
		Rest    jsontext.Value `json:",embed"`
	} `json:"permissionProfile"`
	Dir  string         `json:"sandboxCwd,omitempty"` // where Codex starts the command, as a file URI
	Rest jsontext.Value `json:",embed"`
}

type sandboxEntry struct {
	Path struct {
		Type    string `json:"type"`
		Path    string `json:"path,omitempty"`
		Pattern string `json:"pattern,omitempty"`
		Special struct {
			Kind    string `json:"kind"`
			Subpath string `json:"subpath"`
		} `json:"value,omitzero"`
	} `json:"path"`
	Access string `json:"access"`
}

// access is ordered so that, of two grants for one folder, the greater wins.
type access int

const (
	mayRead access = iota + 1
	mayWrite
	denied
)

// grant covers a folder, a file or, if it is a glob, whatever matches it.
type grant struct {
	path   string
	glob   bool
	access access
}

// Sandbox returns the caller's sandbox.
func (c Caller) Sandbox() (Sandbox, error) {
	s := Sandbox{caller: c}
	if c.SandboxState == nil {
		if c.SandboxMode == "workspace-write" {
			s.grants = []grant{{path: project.RealPrefix(cmp.Or(c.Dir, ".")), access: mayWrite}}
		}
		s.grants = append(s.grants, grant{access: mayRead})
		return s, nil
	}
	if err := json.Unmarshal(c.SandboxState, &s.state); err != nil {
		return Sandbox{}, fmt.Errorf("reading the call's sandbox state: %w", err)
	}
	for _, raw := range s.state.Profile.FileSystem.Entries {
		var entry sandboxEntry
		if err := json.Unmarshal(raw, &entry); err != nil {
			return Sandbox{}, fmt.Errorf("reading the call's sandbox state: %w", err)
		}
		if g, known := entry.grant(c.Dir); known {
			s.grants = append(s.grants, g)
		}
	}
	return s, nil
}

func (e sandboxEntry) grant(cwd string) (g grant, known bool) {
	switch e.Access {
	case "read":
		g.access = mayRead
	case "write":
		g.access = mayWrite
	default:
		g.access = denied
	}
	switch cmp.Or(e.Path.Special.Kind, e.Path.Type) {
	case "root":
		return g, true
	case "glob_pattern":
		g.path, g.glob = e.Path.Pattern, true
		return g, g.access == denied
	case "path":
		g.path = PathOf(e.Path.Path)
	case "project_roots", "current_working_directory":
		g.path = filepath.Join(cwd, e.Path.Special.Subpath)
	case "slash_tmp":
		g.path = "/tmp"
	case "tmpdir":
		g.path = os.Getenv("TMPDIR")
	}
	if !filepath.IsAbs(g.path) {
		return g, false
	}
	g.path = project.RealPrefix(g.path)
	return g, true
}

// Restricted reports whether Wrap puts a command under a sandbox.
func (s Sandbox) Restricted() bool {
	lacksNetwork := s.state.Profile.Type == "managed" && string(s.state.Profile.Network) == `"restricted"`
	return s.caller.Sandboxed || lacksNetwork
}

// IsDescribed reports whether Codex has said what the sandbox is, or that there is none.
func (s Sandbox) IsDescribed() bool {
	switch s.state.Profile.Type {
	case "disabled", "external": // an external one holds Codex, and so holds us
		return true
	case "managed":
		return s.caller.Sandboxed || s.state.Profile.FileSystem.Type == "unrestricted"
	default:
		return false
	}
}

// CanWrite reports whether the caller could write path, which need not exist.
// For a sandboxed caller that is never so where [IsProtected].
func (s Sandbox) CanWrite(path string) bool {
	if !s.limitsFiles() {
		return true
	}
	path = project.RealPrefix(path)
	g := s.grantFor(path)
	return g.access == mayWrite && !IsProtected(strings.TrimPrefix(path, g.path))
}

// CanRead reports whether the caller could read a path that is absolute and has
// its links resolved. Of a profile's ":minimal" system folders it knows nothing.
func (s Sandbox) CanRead(realPath string) bool {
	if !s.limitsFiles() {
		return true
	}
	access := s.grantFor(realPath).access
	return access == mayRead || access == mayWrite
}

// CanReadAll reports whether the caller could read all that is below a real path.
func (s Sandbox) CanReadAll(dir string) bool {
	hidesPart := func(g grant) bool { return g.access == denied && (g.glob || project.Contains(dir, g.path)) }
	return !s.limitsFiles() || (s.CanRead(dir) && !slices.ContainsFunc(s.grants, hidesPart))
}

// IsProtected reports whether path leads through a folder whose content can make
// git, Codex or AWS's tools run a program. Codex keeps these read-only.
func IsProtected(path string) bool {
	return slices.ContainsFunc(segments(strings.ToLower(path)), func(name string) bool {
		return name == ".git" || name == ".codex" || name == ".agents" || name == ".aws"
	})
}

func (s Sandbox) limitsFiles() bool {
	return s.caller.Sandboxed && s.state.Profile.FileSystem.Type != "unrestricted"
}

// grantFor returns the most specific grant that covers path.
func (s Sandbox) grantFor(path string) grant {
	var best grant
	for _, g := range s.grants {
		switch {
		case g.glob:
			if matchesBelow(segments(g.path), segments(path)) {
				return g
			}
		case g.path == "" || project.Contains(g.path, path):
			if cmp.Or(cmp.Compare(len(g.path), len(best.path)), cmp.Compare(g.access, best.access)) > 0 {
				best = g
			}
		}
	}
	return best
}

// matchesBelow reports whether a glob matches names or one of its folders.
func matchesBelow(glob, names []string) bool {
	switch {
	case len(glob) == 0:
		return true
	case len(names) == 0:
		return false
	case glob[0] == "**":
		return matchesBelow(glob[1:], names) || matchesBelow(glob, names[1:])
	}
	matched, err := path.Match(glob[0], names[0])
	return (matched || err != nil) && matchesBelow(glob[1:], names[1:])
}

func segments(path string) []string { return strings.Split(filepath.ToSlash(path), "/") }
