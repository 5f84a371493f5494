package lsp

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-codeintel/internal/child"
	"omx/mcp-codeintel/internal/source"
	"omx/shared/jsondoc"
)

func pyrightSpec() Spec {
	return Spec{
		Name: "pyright", Command: []string{"pyright-langserver", "--stdio"}, Extensions: []string{".py", ".pyi"},
		RootFiles: []string{"pyrightconfig.json", "pyproject.toml", "setup.py"},
		Install:   "npm install -g pyright", Version: []string{"pyright", "--version"},
		restartOn: []string{"pyrightconfig.json", "pyproject.toml", "uv.lock", "poetry.lock", "requirements.txt"},
		sync:      syncByOpening, newAdapter: func(s standard) adapter { return &pyright{standard: s} },
	}
}

// pyright finds packages through the project's interpreter.
type pyright struct {
	standard
	hasListedFiles bool
}

func (p *pyright) start(ctx context.Context) startup {
	top := p.workspace.RootOf(p.Root)
	for _, folder := range child.PythonFolders() {
		p.libraries.add(filepath.Join(p.Root, folder), filepath.Join(top, folder))
	}
	python, ok := child.FindPython(p.Root, top)
	if !ok {
		return startup{pullsDiagnostics: true}
	}
	output, _ := child.Run(ctx, p.workspace, p.Root, python, "-c", `import sys; print(*sys.path, sep="\n")`) // the server does without
	for line := range strings.Lines(string(output.Stdout)) {
		if folder := strings.TrimSpace(line); strings.HasSuffix(folder, "-packages") {
			p.libraries.add(folder)
		}
	}
	settings, _ := jsondoc.Marshal(struct { // strings always encode
		Path string `json:"pythonPath"`
	}{python})
	return startup{settings: map[string]jsontext.Value{"python": settings}, pullsDiagnostics: true}
}

func (p *pyright) observe(method string, m message) {
	if method == "window/logMessage" && strings.Contains(m.Message, "source file") {
		p.hasListedFiles = true
	}
}

// loaded does not wait for pyright's progress to end, since some never does. That is only
// background work: each request analyses what it needs before it answers.
func (p *pyright) loaded() (bool, string) { return p.hasListedFiles, "" }

func (p *pyright) cover(ctx context.Context, users []*source.File) (string, error) {
	if !p.isConfigured() {
		return "", nil
	}
	return p.openAll(ctx, users)
}

// isConfigured reports whether the project has settings, which may leave files out.
func (p *pyright) isConfigured() bool {
	_, err := os.Stat(filepath.Join(p.Root, "pyrightconfig.json"))
	settings, _ := os.ReadFile(filepath.Join(p.Root, "pyproject.toml")) // it need not exist
	return err == nil || bytes.Contains(settings, []byte("[tool.pyright"))
}

func (p *pyright) probe(file *source.File, report Report) probe {
	hasComment := bytes.Contains(file.Text, []byte("type: ignore")) || bytes.Contains(file.Text, []byte("pyright:"))
	if slices.ContainsFunc(report.Diagnostics, Diagnostic.IsError) || (!hasComment && !p.isConfigured()) {
		return probe{}
	}
	// Two mistakes, so that one rule that is off does not hide both.
	return probe{"\n_probe: int = ''; _undefined_probe\n", "pyright's settings, or a comment in the file, turn its checks off"}
}
