package product

func team() Product {
	return Product{
		Name:      "team",
		Binary:    "omx-mcp-team",
		Module:    "mcp-team",
		Override:  "OMX_MCP_TEAM_BIN",
		Briefs:    true,
		StatusRow: "Teams",
		Commands:  []Command{{Name: "team", Usage: "run parallel worker agents in tmux"}},
		Server: &Server{
			Name:           "omx_team_run",
			StartupTimeout: 5,
			StartsCodex:    true,
			// Workers inherit the server's variables, so it needs those by which agents log in.
			EnvVars: modelVars("OMX_TEAM_SERVER_DISABLE_AUTO_START", "OMX_TEAM_WORKER",
				"TMUX", "TMUX_TMPDIR", "XDG_STATE_HOME", "XDG_CACHE_HOME", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"),
		},
		Programs: []Program{
			{Name: "tmux", Purpose: "to run a team's workers", Install: "install tmux 3.2 or later with your package manager", Optional: true},
		},
		Skill:    "run-a-team-of-parallel-workers",
		Guidance: "asked for parallel workers: use the skill.",
	}
}
