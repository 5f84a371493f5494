package product

func runtime() Product {
	return Product{
		Name:      "runtime",
		Binary:    "omx-runtime",
		Module:    "runtimecore",
		Override:  "OMX_RUNTIME_BINARY",
		StatusRow: "Goal",
		Briefs:    true,
		Commands: []Command{
			{Name: "goal", Usage: "keep goals whose completion is checked", Args: []string{"goal"}},
			{Name: "runtime", Usage: "drive and verify the runtime's event log"},
		},
		Programs: []Program{
			{Name: "git", Purpose: "to bind a goal's completion to the files of a checkout", Install: "https://git-scm.com/downloads"},
		},
		Skill:    "turn-a-request-into-checked-goals",
		Guidance: "before long work that a command can check: `{command} goal add --title T --check 'make test'`; end with `goal complete ID`.",
	}
}
