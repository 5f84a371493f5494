package product

func state() Product {
	return Product{
		Name:     "state",
		Binary:   "omx-mcp-state",
		Module:   "mcp-state",
		Override: "OMX_MCP_STATE_BIN",
		Briefs:   true,
		Commands: []Command{{Name: "state", Usage: "read and write workflow mode state"}},
		Server: &Server{
			Name:           "omx_state",
			StartupTimeout: 5,
			EnvVars:        serverVars("OMX_STATE_SERVER_DISABLE_AUTO_START", "TMUX_PANE"),
		},
		StatusRow: "Modes",
		Guidance:  "asked for ralph, ultrawork or autopilot: `mcp__omx_state__state_write({mode:'ralph',active:true})`; false when done.",
	}
}
