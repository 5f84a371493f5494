// Package diagnose finds the errors in files with the best means at hand: a
// language server, the project's checker, or a parser. It never calls a file
// clean that none of them has seen as it is now.
package diagnose

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/check"
	"omx/mcp-codeintel/internal/language"
	"omx/mcp-codeintel/internal/lsp"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/outline"
	"omx/shared/page"
)

// Status says how far a file was checked.
type Status string

// The statuses.
const (
	Checked     Status = "checked"
	SyntaxOnly  Status = "syntax_only"
	Unconfirmed Status = "unconfirmed" // the server did not say which version it saw, or lacked a header
	NotReady    Status = "not_ready"
	NotChecked  Status = "not_checked"
)

// manyFiles is the number of files of one language from which a checker's single
// run beats asking a server about each.
const manyFiles = 200

// Result is what was found in one file.
type Result struct {
	Status      Status
	Backend     string
	Command     string
	Diagnostics []check.Diagnostic
	reasons     []string
}

// Note says why the file was not fully checked, and what to do about it.
func (r *Result) Note() string {
	if r.Status == Checked {
		return ""
	}
	return page.Clip(strings.Join(r.reasons, "; "), 900)
}

func (r *Result) because(reason string) {
	if !slices.Contains(r.reasons, reason) {
		r.reasons = append(r.reasons, reason)
	}
}

// Diagnoser checks files for one call.
type Diagnoser struct {
	Workspace     *workspace.Workspace
	Pool          *lsp.Pool
	Config        lsp.Config
	CheckersFirst bool

	results map[string]*Result
}

// Knows reports whether a file, by its typed name, is in a language that we know of.
func (d *Diagnoser) Knows(path string) bool {
	return outline.Language(path) != "" || len(d.Config.For(path)) > 0
}

// Files checks files, given by their real paths.
func (d *Diagnoser) Files(ctx context.Context, paths []string) map[string]*Result {
	d.results = make(map[string]*Result, len(paths))
	byFamily := map[string][]string{}
	for _, path := range paths {
		d.results[path] = &Result{Status: NotChecked}
		family := language.For(source.TypedName(path)).Traits().Family // one run of a checker sees them all
		byFamily[family] = append(byFamily[family], path)
	}
	for _, family := range slices.Sorted(maps.Keys(byFamily)) {
		files := byFamily[family]
		checkers := language.For(source.TypedName(files[0])).Traits().Checkers
		serverLast := d.CheckersFirst || len(files) > manyFiles
		if !serverLast {
			d.byServer(ctx, files)
		}
		for _, checker := range checkers {
			if !checker.SyntaxOnly {
				d.byChecker(ctx, checker, files)
			}
		}
		if serverLast {
			d.byServer(ctx, files)
		}
		for _, checker := range checkers {
			if checker.SyntaxOnly {
				d.byChecker(ctx, checker, files)
			}
		}
		d.byParser(ctx, files)
	}
	for _, r := range d.results {
		r.tidy()
	}
	return d.results
}

// pending returns the files that nothing has answered for.
func (d *Diagnoser) pending(ctx context.Context, files []string) []string {
	var left []string
	for _, path := range files {
		switch r := d.results[path]; {
		case r.Status != NotChecked:
		case ctx.Err() != nil:
			r.Status = NotReady
			r.because("the time of " + d.Config.Timeout.String() + " ran out; ask again, or about fewer files")
		default:
			left = append(left, path)
		}
	}
	return left
}

func (r *Result) tidy() {
	for i := range r.Diagnostics {
		found := &r.Diagnostics[i]
		found.Message = page.Clip(strings.ReplaceAll(found.Message, "\u00a0", ""), 1000)
	}
	slices.SortFunc(r.Diagnostics, func(a, b check.Diagnostic) int {
		return cmp.Or(cmp.Compare(Gravity(b.Severity), Gravity(a.Severity)),
			cmp.Compare(a.Line, b.Line), cmp.Compare(a.Character, b.Character), cmp.Compare(a.Message, b.Message))
	})
	r.Diagnostics = slices.Compact(r.Diagnostics)
}

// Gravity is greater the worse a severity is.
func Gravity(severity string) int {
	return slices.Index([]string{check.Hint, check.Info, check.Warning, check.Error}, severity)
}
