package product

func memory() Product {
	return Product{
		Name:      "memory",
		Binary:    "omx-mcp-memory",
		Module:    "mcp-memory",
		Override:  "OMX_MCP_MEMORY_BIN",
		Briefs:    true,
		StatusRow: "Memory",
		Commands: []Command{
			{Name: "memory", Usage: "read, write and search the project's memory and notepad", Args: []string{"memory"}},
			{Name: "notepad", Usage: "read and write the project's notepad", Args: []string{"notepad"}},
			{Name: "project-memory", Usage: "read, write and search the project's memory", Args: []string{"project-memory"}},
		},
		Server: &Server{
			Name:           "omx_memory",
			StartupTimeout: 5,
			EnvVars:        serverVars("OMX_MEMORY_SERVER_DISABLE_AUTO_START", "XDG_STATE_HOME", "XDG_CACHE_HOME"),
		},
		Guidance: "told a lasting rule: `mcp__omx_memory__project_memory_add_directive({directive:'Use pnpm'})`.",
	}
}
