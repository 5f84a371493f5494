package cliapp

import (
	"strings"

	"github.com/urfave/cli/v2"
	"github.com/xrash/smetrics"
)

// nearest returns the command whose name the typed word most likely stands for, or "".
func nearest(commands []*cli.Command, typed string) string {
	typed = strings.ToLower(typed)
	best, fewest := "", len(typed)/3+1 // one slip in three letters, so that an unrelated word gets no suggestion
	for _, command := range commands {
		for _, name := range command.Names() {
			edits := editsBetween(typed, name)
			if edits < fewest || (edits == fewest && best == "") {
				best, fewest = name, edits
			}
		}
	}
	return best
}

// editsBetween counts a shortened name as one edit.
func editsBetween(typed, name string) int {
	const shortestPart = 3
	if len(typed) >= shortestPart && strings.Contains(name, typed) {
		return 1
	}
	return smetrics.WagnerFischer(typed, name, 1, 1, 1)
}
