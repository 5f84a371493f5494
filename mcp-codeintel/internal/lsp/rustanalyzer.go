package lsp

import (
	"context"
	"path/filepath"
	"strings"

	"omx/mcp-codeintel/internal/child"
	"omx/mcp-codeintel/internal/workspace"
)

const cargoManifest = "Cargo.toml"

func rustAnalyzerSpec() Spec {
	return Spec{
		Name: "rust-analyzer", Command: []string{"rust-analyzer"}, Extensions: []string{".rs"},
		RootFiles: []string{cargoManifest}, widenRoot: outermostCrate, LeavesTypesToChecker: true,
		Install: "rustup component add rust-analyzer", Version: []string{"rust-analyzer", "--version"},
		restartOn: []string{cargoManifest}, newAdapter: func(s standard) adapter { return &rustAnalyzer{standard: s} },
	}
}

func outermostCrate(root, top string) string {
	for root != top {
		outer, ok := workspace.Nearest(filepath.Dir(root), top, cargoManifest)
		if !ok {
			break
		}
		root = outer
	}
	return root
}

// rustAnalyzer says in messages of its own when it has loaded the project.
type rustAnalyzer struct {
	standard
	isQuiescent bool
	trouble     string
}

func (*rustAnalyzer) start(context.Context) startup { return startup{options: `{"checkOnSave":false}`} }

func (r *rustAnalyzer) observe(method string, m message) {
	if method != "experimental/serverStatus" {
		return
	}
	r.isQuiescent, r.trouble = m.Quiescent, ""
	// Without the standard library's own dependencies it knows fewer types, which shows at each use.
	if m.Health != "ok" && !strings.Contains(m.Message, "dependencies for sysroot") {
		r.trouble = child.Summary([]byte(m.Message))
	}
}

func (r *rustAnalyzer) loaded() (bool, string) {
	return r.isQuiescent && len(r.heard.working) == 0, r.trouble
}
