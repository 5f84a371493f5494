package lsp

import (
	"cmp"
	"context"
	"strconv"

	"omx/shared/codex"

	"omx/mcp-codeintel/internal/source"
)

func tsServerSpec() Spec {
	const name = "typescript-language-server"
	return Spec{
		Name: name, Command: []string{name, "--stdio"}, Extensions: scriptExtensions(),
		Install: "npm install -g typescript-language-server typescript@5", Version: []string{name, "--version"},
		restartOn:  append(lockFiles(), "tsconfig.json", "jsconfig.json", "package.json"),
		newAdapter: func(s standard) adapter { return &tsServer{typeScript{s}} },
	}
}

// tsServer is typescript-language-server, which has no complete diagnostics but tsserver's own.
type tsServer struct{ typeScript }

func (*tsServer) start(context.Context) startup {
	return startup{options: `{"disableAutomaticTypingAcquisition":true,"tsserver":{"useSyntaxServer":"never"}}`}
}

func (t *tsServer) diagnose(ctx context.Context, file *source.File) (Report, error) {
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
		}{"typescript.tsserverRequest", []any{request, target{codex.URIOf(file.Path)}}}
		var result struct {
			Success bool `json:"success"`
			Body    []struct {
				Start    place  `json:"start"`
				Text     string `json:"text"`
				Code     int    `json:"code"`
				Category string `json:"category"`
			} `json:"body"`
		}
		if err := t.call(ctx, "workspace/executeCommand", params, &result); err != nil {
			return Report{}, err
		}
		report.Doubt = cmp.Or(report.Doubt, t.unconfirmed(result.Success))
		for _, found := range result.Body {
			d := Diagnostic{Severity: severityError, Code: strconv.AppendInt(nil, int64(found.Code), 10), Source: "ts", Message: found.Text}
			d.Range.Start = source.Position{Line: found.Start.Line - 1, Character: found.Start.Offset - 1}
			if found.Category != "error" {
				d.Severity = severityWarning
			}
			report.Diagnostics = append(report.Diagnostics, d)
		}
	}
	return report, nil
}
