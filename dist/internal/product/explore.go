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
			EnvVars:        serverVars(),
		},
		Guidance: "the `omx_explore` tool finds where something is implemented.",
	}
}
