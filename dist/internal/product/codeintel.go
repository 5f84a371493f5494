package product

func codeIntel() Product {
	return Product{
		Name:     "code-intel",
		Binary:   "omx-mcp-codeintel",
		Module:   "mcp-codeintel",
		Override: "OMX_MCP_CODEINTEL_BIN",
		Commands: []Command{{Name: "code-intel", Usage: "find symbols, references and diagnostics"}},
		Server: &Server{
			Name:           "omx_code_intel",
			StartupTimeout: 10,
			EnvVars: serverVars(
				"OMX_CODE_INTEL_SERVER_DISABLE_AUTO_START", "CODEX_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME",
				// Without these, language servers and checkers would see another project than the user's shell does.
				"GOROOT", "GOPATH", "GOMODCACHE", "GOCACHE", "GOFLAGS", "GOWORK", "GOPROXY", "GOPRIVATE", "GOTOOLCHAIN",
				"CGO_ENABLED", "CARGO_HOME", "CARGO_TARGET_DIR", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "RUSTFLAGS",
				"VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH",
			),
		},
		Programs: []Program{
			{Name: "ast-grep", Purpose: "for structural search and replace", Install: "npm install -g @ast-grep/cli", Optional: true},
			{Name: "gopls", Purpose: "for exact references in Go", Install: "go install golang.org/x/tools/gopls@latest", Optional: true},
			{Name: "tsc", Purpose: "for exact answers in TypeScript", Install: "npm install -g typescript", Optional: true},
			{Name: "pyright-langserver", Purpose: "for exact answers in Python", Install: "npm install -g pyright", Optional: true},
		},
		Guidance: "for a function's callers and the tests to run: `mcp__omx_code_intel__impact({symbol:'Cart.Total'})`.",
	}
}
