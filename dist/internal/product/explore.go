package product

func explore() Product {
	return Product{
		Name:     "explore",
		Binary:   "omx-explore",
		Module:   "explore",
		Override: "OMX_EXPLORE_BIN",
		Commands: []Command{{Name: "explore", Usage: "answer a question about a repository, read-only"}},
		Server: &Server{
			Name:           "omx_explore",
			Args:           []string{"--mcp"},
			StartupTimeout: 5,
			StartsCodex:    true,
			EnvVars: modelVars(
				"OMX_EXPLORE_SERVER_DISABLE_AUTO_START", "OMX_EXPLORE_ACTIVE", "OMX_EXPLORE_BACKEND", "OMX_EXPLORE_ROOT",
				"OMX_EXPLORE_CODEX_BIN", "OMX_EXPLORE_CODEX_TIMEOUT_MS", "OMX_SPARKSHELL_BIN",
				"OMX_MODEL_BACKEND", "OMX_DEFAULT_SPARK_MODEL", "OMX_SPARK_MODEL", "OMX_DEFAULT_FRONTIER_MODEL",
			),
		},
		Programs: []Program{{Name: "rg", Purpose: "for a model's searches, which otherwise use grep", Install: "install ripgrep", Optional: true}},
		Guidance: "unsure where an issue's code is: `mcp__omx_explore__explore({prompt:'<the whole issue>'})`.",
	}
}
