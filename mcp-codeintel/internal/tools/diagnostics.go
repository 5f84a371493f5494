package tools

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/check"
	"omx/mcp-codeintel/internal/diagnose"
	"omx/mcp-codeintel/internal/navigate"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/fault"
	"omx/shared/mcpserver"
	"omx/shared/page"
)

// Filtering is the parameter that picks diagnostics by how bad they are.
type Filtering struct {
	Severity string `json:"severity" enum:"error,warning,info,hint" desc:"The mildest to list; default: warning"`
}

func (f Filtering) apply(all []check.Diagnostic) []check.Diagnostic {
	least := diagnose.Gravity(cmp.Or(f.Severity, check.Warning))
	return slices.DeleteFunc(all, func(d check.Diagnostic) bool { return diagnose.Gravity(d.Severity) < least })
}

func diagnosticsTool(s *state) mcpserver.Tool {
	type input struct {
		File string `json:"file" required:"true"`
		Filtering
		Paging
	}
	type output struct {
		File        string             `json:"file"`
		Status      diagnose.Status    `json:"status"`
		Count       *int               `json:"diagnosticCount,omitzero"`
		Diagnostics []check.Diagnostic `json:"diagnostics,omitzero"`
		page.More
		Command string `json:"command,omitempty"`
		navigate.Origin
	}
	spec := mcpserver.Spec{
		Name: "lsp_diagnostics", Command: "diagnostics",
		Description: `Type errors in a file as it is on disk now. Clean only if status is "checked".`,
	}
	return newTool(s, spec, func(ctx context.Context, s *session, in input) (*output, error) {
		file, err := s.Workspace.Read(in.File)
		if err != nil {
			return nil, err
		}
		diagnoser := s.diagnoser()
		if !diagnoser.Knows(file.Path) {
			return nil, unsupported(file.Path)
		}
		result := diagnoser.Files(ctx, []string{file.Path})[file.Path]
		out := &output{File: in.File, Status: result.Status, Command: result.Command}
		out.Origin = navigate.Origin{Backend: cmp.Or(result.Backend, "none"), Exact: result.Status == diagnose.Checked, Note: result.Note()}
		found := in.apply(result.Diagnostics)
		if len(found) == 0 && result.Status != diagnose.Checked {
			return out, nil // a count of 0 would read as "clean"
		}
		out.Count = new(len(found))
		out.Diagnostics, out.More = pageOf(len(found), in.Offset, page.ListBudget, func(i int) check.Diagnostic {
			found[i].File = s.Workspace.Show(file.Path)
			return found[i]
		})
		return out, nil
	})
}

// gap is the files that were not fully checked for one reason.
type gap struct {
	Status  diagnose.Status `json:"status"`
	Files   int             `json:"files"`
	Example string          `json:"example"`
	Note    string          `json:"note"`
}

type directoryReport struct {
	Directory string                        `json:"directory"`
	Status    diagnose.Status               `json:"status"`
	Errors    *int                          `json:"totalErrors,omitzero"`
	Warnings  *int                          `json:"totalWarnings,omitzero"`
	FileCount int                           `json:"fileCount"` // of the files with diagnostics
	Checked   int                           `json:"filesChecked"`
	ByFile    map[string][]check.Diagnostic `json:"diagnosticsByFile"`
	page.More
	Gaps    []gap  `json:"notFullyChecked,omitempty"`
	Command string `json:"command,omitempty"`
	navigate.Origin
}

func directoryTool(s *state) mcpserver.Tool {
	type input struct {
		Directory string `json:"directory" required:"true"`
		Strategy  string `json:"strategy" enum:"tsc,auto" desc:"tsc: prefer the project's checker"`
		Filtering
		Paging
	}
	spec := mcpserver.Spec{Name: "lsp_diagnostics_directory", Command: "diagnostics-directory", Description: "Type errors in all files below a folder."}
	return newTool(s, spec, func(ctx context.Context, s *session, in input) (*directoryReport, error) {
		dir, err := s.Workspace.Resolve(in.Directory)
		if err != nil {
			return nil, err
		}
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return nil, fault.New(fault.InvalidInput, "%s is not a folder; for one file use lsp_diagnostics", in.Directory)
		}
		diagnoser := s.diagnoser()
		diagnoser.CheckersFirst = in.Strategy == "tsc"
		tree, err := s.Workspace.Files(ctx, dir, func(path string) bool { return diagnoser.Knows(path) && !isOthersCode(path) })
		if err != nil {
			return nil, err
		}
		if len(tree.Files) == 0 {
			return nil, fault.New(workspace.Unsupported, "%s has no file in a language that this server knows", in.Directory)
		}
		paths := make([]string, len(tree.Files))
		for i, name := range tree.Files {
			paths[i] = filepath.Join(dir, name)
		}
		report := &directoryReport{Directory: in.Directory, ByFile: map[string][]check.Diagnostic{}}
		for _, folder := range tree.Unreadable {
			report.addGap(diagnose.NotChecked, folder, "the folder cannot be read")
		}
		found := report.tally(s.Workspace, dir, diagnoser.Files(ctx, paths), in.Filtering)
		found, report.More = page.List(found, in.Offset, page.ListBudget)
		for _, d := range found {
			report.ByFile[d.File] = append(report.ByFile[d.File], d)
		}
		return report, nil
	})
}

// isOthersCode reports whether a path leads through samples or dependencies, which builds pass over.
func isOthersCode(path string) bool {
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(filepath.Dir(path)), "/"), func(folder string) bool {
		return folder == "testdata" || folder == "vendor" || folder == "site-packages"
	})
}

// tally fills in the counts, and returns the diagnostics with the gravest first.
func (r *directoryReport) tally(w *workspace.Workspace, dir string, results map[string]*diagnose.Result, filter Filtering) []check.Diagnostic {
	var all []check.Diagnostic
	var backends, commands []string
	counts := map[string]int{}
	for _, path := range slices.Sorted(maps.Keys(results)) {
		result, name := results[path], w.Show(path)
		if filepath.IsAbs(name) {
			name = filepath.ToSlash(strings.TrimPrefix(path, dir+string(filepath.Separator)))
		}
		if result.Status == diagnose.Checked {
			r.Checked++
		} else {
			r.addGap(result.Status, name, result.Note())
		}
		backends, commands = addOnce(backends, result.Backend), addOnce(commands, result.Command)
		for _, d := range result.Diagnostics {
			counts[d.Severity]++
		}
		found := filter.apply(result.Diagnostics)
		r.FileCount += min(len(found), 1)
		for _, d := range found {
			d.File = name
			all = append(all, d)
		}
	}
	r.Status, r.Exact = diagnose.Checked, len(r.Gaps) == 0
	if r.Checked == 0 {
		r.Status = r.Gaps[0].Status
	} else if !r.Exact {
		r.Status = "partial"
	}
	if r.Checked > 0 || len(all) > 0 {
		r.Errors, r.Warnings = new(counts[check.Error]), new(counts[check.Warning])
	}
	r.Backend, r.Command = cmp.Or(strings.Join(backends, ", "), "none"), page.Clip(strings.Join(commands, "; "), 400)
	slices.SortStableFunc(all, func(a, b check.Diagnostic) int { return diagnose.Gravity(b.Severity) - diagnose.Gravity(a.Severity) })
	return all
}

// addGap counts a file under its reason. Beyond a few reasons, the rest go together.
func (r *directoryReport) addGap(status diagnose.Status, name, note string) {
	const maxGaps = 5
	i := slices.IndexFunc(r.Gaps, func(g gap) bool { return g.Status == status && g.Note == note })
	if i < 0 && len(r.Gaps) <= maxGaps {
		if len(r.Gaps) == maxGaps {
			status, note = diagnose.NotChecked, "other reasons; ask about a smaller folder"
		}
		r.Gaps = append(r.Gaps, gap{Status: status, Example: name, Note: note})
	}
	if i < 0 {
		i = len(r.Gaps) - 1
	}
	r.Gaps[i].Files++
}

func addOnce(list []string, item string) []string {
	if item == "" || slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
