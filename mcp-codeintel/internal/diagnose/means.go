package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/check"
	"omx/mcp-codeintel/internal/child"
	"omx/mcp-codeintel/internal/lsp"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/symbols"
	"omx/shared/fault"
)

func (d *Diagnoser) byServer(ctx context.Context, files []string) {
	for _, path := range d.pending(ctx, files) {
		if specs := d.Config.For(path); len(specs) > 0 && specs[0].LeavesTypesToChecker {
			continue
		}
		r := d.results[path]
		err := d.Pool.With(ctx, d.Workspace, d.Config, path, func(server *lsp.Server) error {
			file, err := source.Read(path)
			if err != nil {
				return err
			}
			report, err := server.Diagnose(ctx, file)
			if err != nil {
				return err
			}
			typesOff, err := server.TypesOff(ctx, file, report)
			if err == nil {
				r.take(server.Spec, report, typesOff)
			}
			return err
		})
		if err != nil {
			r.because(err.Error())
		}
		if fault.CodeOf(err) == lsp.NotReady {
			r.Status = NotReady
		}
	}
}

func (r *Result) take(spec *lsp.Spec, report lsp.Report, typesOff string) {
	r.Status, r.Backend, r.Command = Checked, spec.Name, child.Spell(spec.Command)
	if typesOff != "" {
		r.typesOff(typesOff)
	}
	if report.Doubt != "" {
		r.Status = Unconfirmed
		r.because(report.Doubt)
	}
	severities := []string{check.Error, check.Error, check.Warning, check.Info, check.Hint}
	for _, found := range report.Diagnostics {
		code := strings.Trim(string(found.Code), `"`)
		if found.Source == "ts" {
			code = "TS" + code
		} else if code == "default" || code == "null" {
			code = ""
		}
		r.Diagnostics = append(r.Diagnostics, check.Diagnostic{
			Line: found.Range.Start.Line + 1, Character: found.Range.Start.Character + 1,
			Severity: severities[min(max(found.Severity, 0), len(severities)-1)],
			Code:     cmp.Or(code, found.Source), Message: found.Message,
		})
	}
}

func (d *Diagnoser) byChecker(ctx context.Context, checker check.Checker, files []string) {
	byProject := map[string][]string{}
	for _, path := range d.pending(ctx, files) {
		dir := checker.ProjectOf(path, d.Workspace.RootOf(path))
		byProject[dir] = append(byProject[dir], path)
	}
	for _, dir := range slices.Sorted(maps.Keys(byProject)) {
		job := &check.Job{Workspace: d.Workspace, Dir: dir, Top: d.Workspace.RootOf(dir), Files: byProject[dir]}
		var err error
		if program, ok := checker.Find(filepath.Dir(job.Files[0]), job.Top); ok {
			job.Program = program
			err = checker.Run(ctx, job)
		} else if checker.SyntaxOnly {
			continue
		} else {
			err = fmt.Errorf("%s is not on PATH (%s)", checker.Program, checker.Install)
		}
		if err != nil {
			for _, path := range job.Files {
				d.results[path].because(err.Error())
			}
			continue
		}
		d.record(checker, job)
	}
}

func (d *Diagnoser) record(checker check.Checker, job *check.Job) {
	byFile := map[string][]check.Diagnostic{}
	for _, found := range job.Diagnostics {
		path := found.File
		found.File = ""
		byFile[path] = append(byFile[path], found)
	}
	for _, path := range job.Files {
		r := d.results[path]
		if reason, unchecked := job.Unchecked[path]; unchecked {
			r.because(checker.Name + ": " + reason)
			continue
		}
		r.Status, r.Backend, r.Command, r.Diagnostics = Checked, checker.Name, job.Command, byFile[path]
		if checker.SyntaxOnly {
			r.onlySyntax()
		} else if reason, isOff := job.TypesOff[path]; isOff {
			r.typesOff(reason)
		}
	}
}

func (d *Diagnoser) byParser(ctx context.Context, files []string) {
	for _, path := range d.pending(ctx, files) {
		r := d.results[path]
		file, err := source.Read(path)
		if err != nil {
			r.because(err.Error())
			continue
		}
		flaws, backend := symbols.Flaws(file)
		if backend == "" || ctx.Err() != nil {
			continue
		}
		r.Backend = backend
		r.onlySyntax()
		for _, flaw := range flaws {
			at := file.Position(flaw.Offset)
			found := check.Diagnostic{Line: at.Line + 1, Character: at.Character + 1, Severity: check.Warning, Code: "syntax", Message: flaw.Message}
			if flaw.Certain {
				found.Severity = check.Error
			}
			r.Diagnostics = append(r.Diagnostics, found)
		}
	}
}

func (r *Result) onlySyntax() {
	r.Status = SyntaxOnly
	r.reasons = slices.Insert(r.reasons, 0, "syntax check only, types not checked")
}

// typesOff replaces the reasons, since no other program would check more.
func (r *Result) typesOff(reason string) {
	r.reasons = []string{reason}
	r.onlySyntax()
}
