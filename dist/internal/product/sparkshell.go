package product

func sparkshell() Product {
	return Product{
		Name:     "sparkshell",
		Binary:   "omx-sparkshell",
		Module:   "sparkshell",
		Override: "OMX_SPARKSHELL_BIN",
		Commands: []Command{{Name: "sparkshell", Usage: "run a command and condense its output"}},
		Programs: []Program{{Name: "tmux", Purpose: "for --tmux-pane", Install: "install tmux with your package manager", Optional: true}},
		Guidance: "run tests, builds and linters as `{command} -- COMMAND`: same exit code, short digest. For more, use its `--show`; do not re-run.",
	}
}
