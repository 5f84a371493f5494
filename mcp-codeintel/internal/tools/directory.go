package tools

import (
	"cmp"
	"context"
	"fmt"
	"io"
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
	"omx/shared/files"
	"omx/shared/mcpserver"
	"omx/shared/page"
)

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
	footer
	Gaps    []gap  `json:"notFullyChecked,omitempty"`
	Command string `json:"command,omitempty"`
	navigate.Origin

	findings  []finding
	isFailure bool
}

func (r *directoryReport) Failed() bool { return r.isFailure }

func (r *directoryReport) Print(w io.Writer) error {
	summary := fmt.Sprintf("%s: %s checked", r.Directory, page.Count(r.Checked, "file"))
	if r.Errors != nil {
		summary += ", " + page.Count(*r.Errors, "error") + ", " + page.Count(*r.Warnings, "warning")
	}
	lines := []string{summary}
	for _, g := range r.Gaps {
		lines = append(lines, fmt.Sprintf("%s, such as %s: %s", page.Count(g.Files, "file"), g.Example, describeGap(g.Status, g.Note)))
	}
	return r.printFindings(w, r.findings, strings.Join(lines, "\n"))
}

type directoryInput struct {
	Directory string `json:"directory" required:"true"`
	Strategy  string `json:"strategy" enum:"tsc,auto" desc:"tsc: prefer the project's checker"`
	Filtering
	Paging
}

func directoryTool(s *state) mcpserver.Tool {
	spec := mcpserver.Spec{Name: "lsp_diagnostics_directory", Command: "diagnostics-directory", Description: "Type errors in all files below a folder."}
	return newTool(s, spec, func(ctx context.Context, s *session, in directoryInput) (*directoryReport, error) {
		return s.checkFolder(ctx, in)
	})
}

func (s *session) checkFolder(ctx context.Context, in directoryInput) (*directoryReport, error) {
	dir, err := s.Workspace.Resolve(in.Directory)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fault.New(fault.InvalidInput, "%s is not a folder; for one file use %s", in.Directory, s.Workspace.Spell("lsp_diagnostics"))
	}
	diagnoser := s.diagnoser()
	diagnoser.CheckersFirst = in.Strategy == "tsc"
	tree, err := s.Workspace.Files(ctx, dir, func(name string) bool { return diagnoser.Knows(name) && !isOthersCode(name) })
	if err != nil {
		return nil, err
	}
	if len(tree.Files) == 0 {
		return nil, fault.New(workspace.Unsupported, "%s has no file in a language that code intelligence knows", in.Directory)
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
	report.isFailure = in.Strict && (!report.Exact || slices.ContainsFunc(found, isError))
	report.findings, report.footer = s.pageOfFindings(found, in.Offset)
	for _, f := range report.findings {
		report.ByFile[f.File] = append(report.ByFile[f.File], f.Diagnostic)
	}
	return report, nil
}

// isOthersCode reports whether a file is a dependency's, or a sample that builds pass over.
// Mocks have the role of samples too, but they are compiled with the tests.
func isOthersCode(name string) bool {
	role := files.RoleOf(name)
	return role == files.Vendored || (role == files.Fixture && !strings.Contains(strings.ToLower(name), "mock"))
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
