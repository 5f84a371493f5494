package product

func sparkshell() Product {
	return Product{
		Name:                 "sparkshell",
		Binary:               "omx-sparkshell",
		Module:               "sparkshell",
		Override:             "OMX_SPARKSHELL_BIN",
		Commands:             []Command{{Name: "sparkshell", Usage: "run a command and condense its output"}},
		Programs:             []Program{{Name: "tmux", Purpose: "for --tmux-pane", Install: "install tmux with your package manager", Optional: true}},
		GuidanceWithoutHooks: "run tests, builds and linters as `{command} -- COMMAND`; for more use its `--show`. Wait with one long poll: `yield_time_ms: 240000`.",
		Guidance:             "a digest replaces long test output; for more use its `--show`, never a re-run. Wait for a command with one long poll: `yield_time_ms: 240000`.",
	}
}
