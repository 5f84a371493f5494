package command

import (
	"cmp"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"omx/shared/redact"
	"omx/sparkshell/internal/digest"
)

// The confidence of a result says how it was made. It is not a probability.
const (
	confidenceWhole      = 1.0
	confidenceRecognised = 0.9
	confidenceGeneral    = 0.6
)

// jsonResult has the keys of upstream's --json, and full_output.
type jsonResult struct {
	OK             bool            `json:"ok"`
	Mode           string          `json:"mode"`
	Status         string          `json:"status"`
	ExitCode       int             `json:"exit_code"`
	Summary        string          `json:"summary"`
	Errors         []string        `json:"errors"`
	Warnings       []string        `json:"warnings"`
	Evidence       jsonEvidence    `json:"evidence"`
	NextAction     string          `json:"next_action"`
	Confidence     float64         `json:"confidence"`
	Classification string          `json:"classification"`
	Cache          *jsonCache      `json:"cache"`
	Redactions     jsonRedactions  `json:"redactions"`
	FullOutput     *jsonFullOutput `json:"full_output"`
}

// jsonEvidence describes the output. Its pointers are set only for a tmux pane.
type jsonEvidence struct {
	StdoutLines int     `json:"stdout_lines"`
	StderrLines int     `json:"stderr_lines"`
	RawHash     string  `json:"raw_hash"`
	PaneID      *string `json:"pane_id"`
	TailLines   *int    `json:"tail_lines"`
	LineRange   *string `json:"line_range"`
}

type jsonRedactions struct {
	Count int `json:"count"`
}

// jsonFullOutput names the stored output that a digest stands for.
type jsonFullOutput struct {
	ID       string `json:"id"`
	Complete bool   `json:"complete"`
}

func (r *run) printJSON(a answer) error {
	result := jsonResult{
		OK:       true,
		Mode:     r.source.mode,
		Status:   "ok",
		ExitCode: cmp.Or(r.result.Code, r.source.outcome.ExitCode),
		Summary:  strings.TrimSuffix(a.digest.Summary+"\n"+r.ending, "\n"),
		Errors:   a.digest.Failures,
		Warnings: a.digest.Warnings,
		Evidence: jsonEvidence{
			StdoutLines: r.output.LinesOf(digest.Stdout),
			StderrLines: r.output.LinesOf(digest.Stderr),
			RawHash:     r.output.Hash(),
		},
		Confidence:     confidenceGeneral,
		Classification: cmp.Or(a.report.Classification, "unknown"),
	}
	// Without an exit code, only what the text says can tell of a failure.
	outcome := r.outcome()
	if r.result.Code != 0 || outcome.ExitCode != 0 || (!outcome.Known && a.failures) {
		result.OK, result.Status = false, "failed"
	}
	if a.report.Recognised {
		result.Confidence = confidenceRecognised
	}
	if a.whole {
		var text strings.Builder
		_ = r.output.Replay(&text, &text)
		result.Summary, result.Confidence = text.String(), confidenceWhole
	} else if log := r.output.Log(); log.Kept() {
		result.FullOutput = &jsonFullOutput{ID: log.ID(), Complete: !log.Cut()}
		result.NextAction = showCommand(log.ID())
	}
	if view := r.source.pane; view != nil && view.look != nil {
		view.describe(&result)
	}
	result.mask()
	return writeJSON(&r.stdout, result)
}

func writeJSON(w io.Writer, value any) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.AllowInvalidUTF8(true)), value)
}

// mask hides the secrets in everything that quotes the output.
func (j *jsonResult) mask() {
	var inSummary int
	j.Summary, inSummary = redact.Text(j.Summary)
	j.Redactions.Count = inSummary + redact.Parts(j.Errors) + redact.Parts(j.Warnings)
}
