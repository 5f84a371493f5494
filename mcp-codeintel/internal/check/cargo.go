package check

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"

	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/jsondoc"
)

// Cargo checks all the targets of a crate.
func Cargo() Checker {
	return Checker{Name: "cargo check", Program: "cargo", Install: "Rust", projectFiles: []string{"Cargo.toml"}, run: runCargo}
}

type cargoMessage struct {
	Reason    string   `json:"reason"`
	Manifest  string   `json:"manifest_path"`
	Artifacts []string `json:"filenames"`
	Message   struct {
		Text  string `json:"message"`
		Level string `json:"level"`
		Code  struct {
			Code string `json:"code"`
		} `json:"code"`
		Spans []struct {
			File    string `json:"file_name"`
			Line    int    `json:"line_start"`
			Column  int    `json:"column_start"`
			Primary bool   `json:"is_primary"`
			Label   string `json:"label"`
		} `json:"spans"`
	} `json:"message"`
}

func runCargo(ctx context.Context, j *Job) error {
	output, err := j.exec(ctx, "check", "--all-targets", "--quiet", "--message-format=json")
	if err != nil {
		return err
	}
	compiled := map[string]bool{}
	for line := range bytes.Lines(output.Stdout) {
		var m cargoMessage
		if jsondoc.Unmarshal(line, &m) != nil {
			continue // a build script's own output
		}
		j.addCargo(m)
		if m.Reason == "compiler-artifact" && filepath.Dir(m.Manifest) == j.Dir && len(m.Artifacts) > 0 {
			j.noteInputs(m.Artifacts[0], compiled)
		}
	}
	if output.ExitCode != 0 {
		return j.stoppedByErrors(output)
	}
	for _, file := range j.Files {
		if !compiled[file] && file != j.absolute("build.rs") {
			j.Unchecked[file] = "no module of the crate includes it, with the default features"
		}
	}
	return nil
}

func (j *Job) addCargo(m cargoMessage) {
	for _, span := range m.Message.Spans {
		if !span.Primary {
			continue
		}
		d := Diagnostic{j.inCargoWorkspace(span.File), span.Line, span.Column, Info, m.Message.Code.Code, m.Message.Text}
		if m.Message.Level == Error || m.Message.Level == Warning {
			d.Severity = m.Message.Level
		}
		if span.Label != "" {
			d.Message += ": " + span.Label
		}
		j.Diagnostics = append(j.Diagnostics, d)
		return
	}
}

// noteInputs reads the list of source files that rustc leaves beside an artifact.
func (j *Job) noteInputs(artifact string, compiled map[string]bool) {
	name := strings.TrimPrefix(strings.TrimSuffix(filepath.Base(artifact), filepath.Ext(artifact)), "lib")
	rules, err := source.Read(filepath.Join(filepath.Dir(artifact), name+".d"))
	if err != nil {
		return
	}
	for line := range strings.Lines(string(rules.Text)) {
		if input, ok := strings.CutSuffix(strings.TrimSpace(line), ":"); ok {
			compiled[j.inCargoWorkspace(strings.ReplaceAll(input, `\ `, " "))] = true
		}
	}
}

// inCargoWorkspace resolves a path that starts at the workspace, which may lie above the package.
func (j *Job) inCargoWorkspace(path string) string {
	if _, err := os.Stat(j.absolute(path)); err != nil {
		if dir, ok := workspace.Nearest(j.Dir, "", path); ok {
			return filepath.Join(dir, path)
		}
	}
	return j.absolute(path)
}
