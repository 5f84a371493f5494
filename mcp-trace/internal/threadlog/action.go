package threadlog

import (
	"cmp"
	"slices"
	"strings"

	"omx/mcp-trace/internal/activity"
	"omx/shared/cmdline"
	"omx/shared/codex/rollout"
)

func entryOf(action *rollout.Action, key activity.Key) activity.Entry {
	entry := activity.Entry{
		Key: key, Type: activity.Tool, Tool: activity.Keep(action.Tool), ExitCode: action.ExitCode,
		Detail: activity.Keep(cmp.Or(action.Command, action.Detail, strings.Join(action.Files, "\n"))),
		Failed: action.Failed && !foundNothing(action),
		// As Codex counts when it cuts output: four bytes to a token.
		OutputTokens: int64(min(len(action.Output), rollout.ShownBytes)+3) / 4,
	}
	if entry.Failed {
		entry.Output = activity.Keep(action.Output)
	}
	return entry
}

// foundNothing reports whether a command's exit code is only a search's way of saying "no match".
func foundNothing(action *rollout.Action) bool {
	if action.Tool != rollout.ToolShell || action.ExitCode != 1 {
		return false
	}
	commands := cmdline.DescribeScript(action.Command)
	isSearch := func(c cmdline.Command) bool { return c.Answer == cmdline.Matches }
	if !slices.ContainsFunc(commands, isSearch) {
		return false
	}
	doesWork := func(c cmdline.Command) bool {
		return c.Answer == cmdline.NoAnswer && c.Kind != cmdline.Setup && c.Kind != cmdline.Read
	}
	endsInSearch, onlyLooks := isSearch(commands[len(commands)-1]), !slices.ContainsFunc(commands, doesWork)
	if strings.TrimSpace(action.Output) == "" {
		return endsInSearch || onlyLooks
	}
	// What was printed came from the reads before the search, unless one of them failed.
	return endsInSearch && onlyLooks && !strings.Contains(strings.ToLower(action.Output), "no such file or directory")
}
