package command

import (
	"context"
	"errors"

	"omx/sparkshell/internal/digest"
	"omx/sparkshell/internal/runner"
	"omx/sparkshell/internal/status"
	"omx/sparkshell/internal/store"
	"omx/sparkshell/internal/summary"
)

// withSummary returns the digest of an answer, with a model's summary if one is
// wanted and can be had.
func (r *run) withSummary(ctx context.Context, a answer) digest.Digest {
	if r.result.Interrupted {
		return a.digest // whoever sent the signal does not want to wait
	}
	route, ok, err := r.summary.Route(a.report, a.digest)
	if ok {
		about := summary.Run{Report: a.report, Lines: r.output.Lines()}
		if outcome := r.outcome(); outcome.Known {
			about.Argv, about.ExitCode = r.source.argv, outcome.ExitCode
		}
		if log := r.output.Log(); log.Kept() && !log.Cut() {
			if file, err := store.Open(log.ID()); err == nil {
				defer file.Close()
				about.Output = file.File
			}
		}
		ctx, stop := runner.UntilSignal(ctx, r.signals)
		defer stop()
		erase := status.Show(func() string { return "asking a model for a summary; Ctrl-C skips it" })
		var enriched digest.Digest
		enriched, err = summary.Add(ctx, route, about, r.digestBudget(), r.note())
		erase()
		if err == nil {
			return enriched
		}
	}
	if err != nil && (r.summary == summary.Model || !errors.Is(err, summary.ErrNoRoom)) {
		notice("no model summary: %v", err)
	}
	return a.digest
}
