package tools

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/check"
	"omx/mcp-codeintel/internal/diagnose"
	"omx/mcp-codeintel/internal/navigate"
	"omx/mcp-codeintel/internal/source"
	"omx/shared/mcpserver"
	"omx/shared/page"
)

// Filtering is the parameters that say which diagnostics matter.
type Filtering struct {
	Severity string `json:"severity" enum:"error,warning,info,hint" desc:"The mildest to list; default: warning"`
	Strict   bool   `json:"strict" unlisted:"true" desc:"Exit with 1 if there are errors, or if anything was not checked"`
}

func (f Filtering) apply(all []check.Diagnostic) []check.Diagnostic {
	least := diagnose.Gravity(cmp.Or(f.Severity, check.Warning))
	return slices.DeleteFunc(all, func(d check.Diagnostic) bool { return diagnose.Gravity(d.Severity) < least })
}

// finding is a diagnostic in a list.
type finding struct{ check.Diagnostic }

func (f finding) String() string {
	code := ""
	if f.Code != "" {
		code = " (" + f.Code + ")"
	}
	return fmt.Sprintf("%s:%d:%d: %s: %s%s\n", f.File, f.Line, f.Character, f.Severity, page.Line(f.Message, len(f.Message)), code)
}

func (f finding) plainSize() int { return len(f.String()) }

func (s *session) pageOfFindings(all []check.Diagnostic, offset int) ([]finding, footer) {
	return pageOf(s, len(all), offset, page.ListBudget, func(i int) finding { return finding{all[i]} })
}

// printFindings ends with a summary, which says all that a verdict would.
func (f footer) printFindings(w io.Writer, findings []finding, summary string) error {
	var body strings.Builder
	for _, found := range findings {
		body.WriteString(found.String())
	}
	_, err := io.WriteString(w, body.String()+f.continuation()+summary+"\n")
	return err
}

// describeGap says how far a file was checked, and why no further.
func describeGap(status diagnose.Status, note string) string {
	if status == diagnose.SyntaxOnly { // whose note starts by saying so
		return note
	}
	return strings.ReplaceAll(string(status), "_", " ") + ": " + note
}

type fileReport struct {
	File        string          `json:"file"`
	Status      diagnose.Status `json:"status"`
	Count       *int            `json:"diagnosticCount,omitzero"`
	Diagnostics []finding       `json:"diagnostics,omitzero"`
	footer
	Command string `json:"command,omitempty"`
	navigate.Origin

	isFailure bool
}

func (r *fileReport) Failed() bool { return r.isFailure }

func (r *fileReport) Print(w io.Writer) error {
	if r.Status != diagnose.Checked {
		return r.printFindings(w, r.Diagnostics, r.File+": "+describeGap(r.Status, r.Note))
	}
	return r.printFindings(w, r.Diagnostics, fmt.Sprintf("%s: checked by %s, %s", r.File, r.Backend, page.Count(*r.Count, "problem")))
}

func diagnosticsTool(s *state) mcpserver.Tool {
	type input struct {
		File string `json:"file" plain:"true" desc:"Or a folder; default: ."`
		Filtering
		Paging
	}
	spec := mcpserver.Spec{
		Name: "lsp_diagnostics", Command: "diagnostics",
		Description: `Type errors in a file as it is on disk now. Clean only if it says "checked".`,
	}
	return newTool(s, spec, func(ctx context.Context, s *session, in input) (any, error) {
		path, err := s.Workspace.Resolve(in.File)
		if err != nil {
			return nil, err
		}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return s.checkFolder(ctx, directoryInput{Directory: cmp.Or(in.File, "."), Filtering: in.Filtering, Paging: in.Paging})
		}
		file, err := source.Read(path)
		if err != nil {
			return nil, err
		}
		diagnoser := s.diagnoser()
		if !diagnoser.Knows(file.TypedName()) {
			return nil, unsupported(path)
		}
		result := diagnoser.Files(ctx, []string{path})[path]
		out := &fileReport{File: in.File, Status: result.Status, Command: result.Command}
		out.Origin = navigate.Origin{Backend: cmp.Or(result.Backend, "none"), Exact: result.Status == diagnose.Checked, Note: result.Note()}
		found := in.apply(result.Diagnostics)
		out.isFailure = in.Strict && (!out.Exact || slices.ContainsFunc(found, isError))
		if len(found) == 0 && !out.Exact {
			return out, nil // a count of 0 would read as "clean"
		}
		for i := range found {
			found[i].File = s.Workspace.Show(path)
		}
		out.Count = new(len(found))
		out.Diagnostics, out.footer = s.pageOfFindings(found, in.Offset)
		return out, nil
	})
}

func isError(d check.Diagnostic) bool { return d.Severity == check.Error }
