package product

func trace() Product {
	return Product{
		Name:     "trace",
		Binary:   "omx-mcp-trace",
		Module:   "mcp-trace",
		Override: "OMX_MCP_TRACE_BIN",
		Commands: []Command{{Name: "trace", Usage: "show what sessions did and what they cost"}},
		Server: &Server{
			Name:           "omx_trace",
			StartupTimeout: 5,
			EnvVars:        serverVars("OMX_TRACE_SERVER_DISABLE_AUTO_START", "CODEX_HOME", "XDG_STATE_HOME"),
		},
		StatusRow: "Today",
		Skill:     "explain-what-a-session-cost",
		Guidance:  "asked about an earlier session: `mcp__omx_trace__trace_search({query:'migration'})`.",
	}
}
