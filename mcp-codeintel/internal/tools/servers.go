package tools

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"omx/mcp-codeintel/internal/astgrep"
	"omx/mcp-codeintel/internal/check"
	"omx/mcp-codeintel/internal/child"
	"omx/mcp-codeintel/internal/navigate"
	"omx/mcp-codeintel/internal/symbols"
	"omx/shared/mcpserver"
	"omx/shared/page"
)

type program struct {
	Available bool   `json:"available"`
	Running   bool   `json:"running,omitzero"`
	Version   string `json:"version,omitempty"`
	Note      string `json:"note,omitempty"`

	versionCommand []string
}

type programList struct {
	Servers map[string]*program `json:"servers"`
	navigate.Origin
}

func (l *programList) Print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, name := range slices.Sorted(maps.Keys(l.Servers)) {
		p, state := l.Servers[name], "missing"
		if p.Running {
			state = "running"
		} else if p.Available {
			state = "installed"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", name, state, cmp.Or(p.Version, p.Note))
	}
	return table.Flush()
}

func serversTool(s *state) mcpserver.Tool {
	spec := mcpserver.Spec{Name: "lsp_servers", Command: "servers", Description: "Which language servers and checkers are installed."}
	return newTool(s, spec, func(ctx context.Context, s *session, _ struct{}) (*programList, error) {
		out := &programList{Servers: s.programs(), Origin: navigate.Origin{Backend: "PATH", Exact: true}}
		ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
		defer cancel()
		var running sync.WaitGroup
		for _, p := range out.Servers {
			if p.Available && p.versionCommand != nil {
				running.Go(func() { s.askVersion(ctx, p) })
			}
		}
		running.Wait()
		return out, nil
	})
}

func (s *session) programs() map[string]*program {
	dir, top := s.Workspace.Dir, s.Workspace.Project.Root
	all := map[string]*program{
		"grep":             {Available: true, Note: "built in"},
		symbols.TreeSitter: {Available: true, Note: "built in"},
	}
	if symbols.BackendFor("python") != symbols.TreeSitter {
		all[symbols.TreeSitter] = &program{Note: "this build has no cgo, so patterns stand in"}
	}
	add := func(name, path, install string, versionArgs ...string) {
		if path == "" {
			all[name] = &program{Note: install}
			return
		}
		all[name] = &program{Available: true, Running: s.Pool.IsRunning(name)}
		if versionArgs != nil {
			all[name].versionCommand = append([]string{path}, versionArgs...)
		}
	}
	for _, spec := range s.Config.Servers {
		path, found := spec.Find(dir, top)
		add(spec.Name, path, spec.Install)
		if found && spec.Version != nil {
			all[spec.Name].versionCommand = slices.Concat([]string{filepath.Join(filepath.Dir(path), spec.Version[0])}, spec.Version[1:])
		}
	}
	for _, checker := range []check.Checker{check.GoVet(), check.TypeScript(), check.Cargo(), check.Pyright(), check.Mypy()} {
		if path, _ := checker.Find(dir, top); all[checker.Name] == nil {
			add(checker.Name, path, checker.Install)
		}
	}
	path, _ := child.Find(astgrep.Program, dir, top)
	add(astgrep.Program, path, astgrep.Install, "--version")
	return all
}

// askVersion also finds out a launcher whose program is not installed, as rustup's may be.
func (s *session) askVersion(ctx context.Context, p *program) {
	output, err := child.Run(ctx, s.Workspace, s.Workspace.Dir, p.versionCommand...)
	switch {
	case err != nil:
		p.Note = page.Clip(err.Error(), 300)
	case output.ExitCode != 0:
		p.Available, p.Note = false, output.Complaint()
	default:
		line, _, _ := strings.Cut(string(output.Stdout), "\n")
		p.Version = child.Summary([]byte(line))
	}
}
