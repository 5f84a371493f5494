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
			EnvVars:        serverVars("OMX_CODE_INTEL_SERVER_DISABLE_AUTO_START"),
		},
		Guidance: "use the `omx_code_intel` tools for definitions, references and type errors.",
	}
}
