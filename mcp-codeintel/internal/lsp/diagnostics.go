package lsp

import (
	"context"
	"errors"
	"slices"
	"time"

	"omx/shared/codex"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-codeintel/internal/source"
)

// quietTime is how long a server that numbers no versions must be silent before
// we take its last word.
const quietTime = 500 * time.Millisecond

const severityError, severityWarning = 1, 2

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

// IsError takes a diagnostic without a severity for an error, as editors do.
func (d Diagnostic) IsError() bool { return d.Severity <= severityError }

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
	return s.adapter.diagnose(ctx, file)
}

// probe is a way to find out whether a server checks a file's types.
type probe struct {
	mistake string // code that any check would object to; empty if there is no need to try
	reason  string // why it may not
}

// TypesOff says why the server checks only the syntax of a file, if that is so. Where a setting
// or a comment may have that effect, it appends a mistake to the server's copy, and sees if it is found.
func (s *Server) TypesOff(ctx context.Context, file *source.File, report Report) (reason string, err error) {
	p := s.adapter.probe(file, report)
	if p.mistake == "" {
		return "", nil
	}
	spoiled := source.New(file.Path, slices.Concat(file.Text, []byte(p.mistake)))
	err = s.Pretend(ctx, []*source.File{spoiled}, func() (err error) {
		report, err = s.Diagnose(ctx, spoiled)
		return err
	})
	isAtMistake := func(d Diagnostic) bool {
		return d.Range.Start.Line >= file.LineCount() && d.Severity <= severityWarning
	}
	if slices.ContainsFunc(report.Diagnostics, isAtMistake) {
		return "", err
	}
	return p.reason, err
}

func (s *Server) pulledOrPushed(ctx context.Context, file *source.File) (Report, error) {
	if s.pulls {
		// Until then a server may lack the settings that say where imports are.
		if _, err := s.awaitLoaded(ctx); err != nil {
			return Report{}, err
		}
		var result struct {
			Items []Diagnostic `json:"items"`
		}
		err := s.call(ctx, "textDocument/diagnostic", aboutDocument{documentID{URI: codex.URIOf(file.Path)}}, &result)
		if !errors.Is(err, errNoMethod) {
			return Report{Diagnostics: result.Items}, err
		}
		s.pulls = false
	}
	return s.pushed(ctx, file, func(p publication, d *document) bool {
		seemsFinal := p.Version == nil && p.at.After(d.sentAt) && len(s.heard.working) == 0
		return p.isAbout(d) || seemsFinal
	})
}

// isAbout reports whether a publication names the version that was sent last.
func (p publication) isAbout(d *document) bool { return p.Version != nil && *p.Version == d.version }

// pushed waits for the server to publish diagnostics that are not stale.
func (s *Server) pushed(ctx context.Context, file *source.File, isFresh func(publication, *document) bool) (Report, error) {
	d, err := s.open(ctx, file)
	if err == nil && d.epoch != s.epoch { // what it depends on may have changed
		err = s.resend(ctx, file, d)
	}
	for err == nil {
		var last publication
		err = s.await(ctx, func() bool {
			last = s.heard.published[file.Path]
			return isFresh(last, d)
		})
		silence := time.Since(last.at)
		if err == nil && (last.Version != nil || silence >= quietTime) {
			return Report{Diagnostics: last.Diagnostics, Doubt: s.unconfirmed(last.Version != nil)}, nil
		}
		if err == nil {
			time.Sleep(quietTime - silence)
			err = ctx.Err()
		}
	}
	return Report{}, err
}
