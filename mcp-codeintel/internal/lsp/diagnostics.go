package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-codeintel/internal/source"
)

// quietTime is how long a server that numbers no versions must be silent before
// we take its last word.
const quietTime = 500 * time.Millisecond

// Diagnostic is one finding of a server.
type Diagnostic struct {
	Range    Range          `json:"range"`
	Severity int            `json:"severity"` // 1 for an error to 4 for a hint; 0 if not said
	Code     jsontext.Value `json:"code"`     // a string or a number
	Source   string         `json:"source"`
	Message  string         `json:"message"`
}

// Report is the diagnostics of one file.
type Report struct {
	Diagnostics []Diagnostic
	Doubt       string // why they may not be all, or not about the text as it is now
}

// headerTrouble says so if the server could not read all that a file includes.
// What it then makes of the code is unrelated to what the code means.
func (s *Server) headerTrouble(diagnostics []Diagnostic) string {
	for _, d := range diagnostics {
		isInHeader := d.Severity == 1 && strings.HasPrefix(d.Message, "In included file:")
		if code := string(d.Code); isInHeader || code == `"pp_file_not_found"` || code == `"fatal_too_many_errors"` {
			cause, _, _ := strings.Cut(d.Message, "\n")
			return fmt.Sprintf("%s cannot compile it (%s); fix that, or give it a compile_commands.json", s.Spec.Name, cause)
		}
	}
	return ""
}

func (s *Server) unconfirmed(isConfirmed bool) string {
	if isConfirmed {
		return ""
	}
	return s.Spec.Name + " does not say which version of the file it checked, or whether it has finished"
}

// Diagnose returns what the server finds in file.
func (s *Server) Diagnose(ctx context.Context, file *source.File) (Report, error) {
	if _, err := s.open(ctx, file); err != nil {
		return Report{}, err
	}
	if err := s.closeOldest(ctx); err != nil {
		return Report{}, err
	}
	if s.Spec.asksTSServer {
		return s.fromTSServer(ctx, file)
	}
	if s.pulls {
		// Until then a server may lack the settings that say where imports are.
		if _, err := s.awaitLoaded(ctx); err != nil {
			return Report{}, err
		}
		var result struct {
			Items []Diagnostic `json:"items"`
		}
		err := s.call(ctx, "textDocument/diagnostic", aboutDocument{documentID{URI: uriOf(file.Path)}}, &result)
		if !errors.Is(err, errNoMethod) {
			return Report{Diagnostics: result.Items}, err
		}
		s.pulls = false
	}
	return s.pushed(ctx, file)
}

// isAbout reports whether a publication names the version that was sent last.
func (p publication) isAbout(d *document) bool { return p.Version != nil && *p.Version == d.version }

// pushed waits for the server to publish diagnostics that are not stale.
func (s *Server) pushed(ctx context.Context, file *source.File) (Report, error) {
	d, err := s.open(ctx, file)
	if err == nil && d.epoch != s.epoch { // what it depends on may have changed
		err = s.resend(ctx, file, d)
	}
	for err == nil {
		var last publication
		err = s.await(ctx, func(l *listener) bool {
			last = l.published[file.Path]
			return last.isAbout(d) || !s.Spec.indexesLate && last.Version == nil && last.at.After(d.sentAt) && len(l.working) == 0
		})
		silence := time.Since(last.at)
		if err == nil && (last.Version != nil || silence >= quietTime) {
			return Report{last.Diagnostics, cmp.Or(s.unconfirmed(last.Version != nil), s.headerTrouble(last.Diagnostics))}, nil
		}
		if err == nil {
			time.Sleep(quietTime - silence)
			err = ctx.Err()
		}
	}
	return Report{}, err
}

func (s *Server) fromTSServer(ctx context.Context, file *source.File) (Report, error) {
	type place struct {
		Line   int `json:"line"`
		Offset int `json:"offset"`
	}
	type target struct {
		File string `json:"file"`
	}
	var report Report
	for _, request := range []string{"syntacticDiagnosticsSync", "semanticDiagnosticsSync"} {
		params := struct {
			Command   string `json:"command"`
			Arguments []any  `json:"arguments"`
		}{"typescript.tsserverRequest", []any{request, target{uriOf(file.Path)}}}
		var result struct {
			Success bool `json:"success"`
			Body    []struct {
				Start    place  `json:"start"`
				Text     string `json:"text"`
				Code     int    `json:"code"`
				Category string `json:"category"`
			} `json:"body"`
		}
		if err := s.call(ctx, "workspace/executeCommand", params, &result); err != nil {
			return Report{}, err
		}
		report.Doubt = cmp.Or(report.Doubt, s.unconfirmed(result.Success))
		for _, found := range result.Body {
			d := Diagnostic{Severity: 1, Code: strconv.AppendInt(nil, int64(found.Code), 10), Source: "ts", Message: found.Text}
			d.Range.Start = source.Position{Line: found.Start.Line - 1, Character: found.Start.Offset - 1}
			if found.Category != "error" {
				d.Severity = 2
			}
			report.Diagnostics = append(report.Diagnostics, d)
		}
	}
	return report, nil
}
