// Package hold decides whether the next model request should wait for a running
// command, and keeps count of the requests that did. A model that waits for a
// command polls it, and each poll costs a whole request.
package hold

import (
	"slices"
	"strings"
	"time"

	"omx/shared/cmdline"
)

const (
	// Longest is the limit of one hold. It keeps the provider's prompt cache, which may last only five minutes.
	Longest = 4 * time.Minute
	// pollsForUnknown is how many polls in a row show that the model expects an unknown command to end.
	pollsForUnknown = 3
	// recentOutput is how much of a command's latest output says what it is doing now.
	recentOutput = 2000
)

// Wait is a running command that the model has polled.
type Wait struct {
	Script string        // the command line
	Polls  int           // responses in a row, up to the latest, that did nothing but poll
	Ran    time.Duration // since the command started

	TTY     bool   // it has a terminal, and so may ask a question
	Output  string // what the model has seen of it
	Project cmdline.Project
}

// For returns how long the next request may wait for the command to end, or 0.
func For(w Wait) time.Duration {
	if w.Polls < 1 {
		return 0
	}
	var commands []cmdline.Command // none if the script does not parse
	if _, err := cmdline.Statements(w.Script); err == nil {
		commands = cmdline.Awaited(w.Project.DescribeScript(w.Script))
	}
	output := strings.ToLower(w.Output[max(0, len(w.Output)-recentOutput):])
	saysItServes := containsAny(output, serverSigns)
	isEndless := func(c cmdline.Command) bool { return c.Endless || (c.Kind == cmdline.Other && saysItServes) }
	if slices.ContainsFunc(commands, isEndless) || containsAny(output, watcherSigns) || (w.TTY && endsInPrompt(output)) {
		return 0
	}
	isUnsure := func(c cmdline.Command) bool { return !c.Ends() || (w.TTY && mayAsk(c)) }
	if len(commands) > 0 && !slices.ContainsFunc(commands, isUnsure) {
		return Longest
	}
	if w.Polls < pollsForUnknown || saysItServes {
		return 0
	}
	return min(max(w.Ran, 0), Longest)
}

// mayAsk reports the commands that commonly stop for a password or a confirmation at a terminal.
func mayAsk(c cmdline.Command) bool {
	return c.Kind == cmdline.Install || c.Kind == cmdline.Git || c.Kind == cmdline.GitHub
}

// What a program prints once it has settled down to run for ever. A test may start a
// server of its own, so serverSigns count only for unknown commands.
var (
	watcherSigns = []string{"watching for", "waiting for file changes", "waiting for changes", "watch mode", "watch usage", "press h "}
	serverSigns  = []string{
		"listening on", "listening at", "serving ", "running on http", "running at http", "server started", "server running",
		"server is running", "started server", "development server", "accept connections", "://localhost:", "ctrl+c to", "ctrl-c to",
	}
)

func containsAny(text string, signs []string) bool {
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })
}

// endsInPrompt reports an unfinished last line such as "Password:", "(Pdb) " or ">>> ".
func endsInPrompt(output string) bool {
	line := output[strings.LastIndexAny(output, "\r\n")+1:]
	trimmed := strings.TrimRight(line, " ")
	if trimmed == "" {
		return false
	}
	switch trimmed[len(trimmed)-1] {
	case '?', ':', '>', '$', '#':
		return true
	case ')', ']': // a progress line may also end in a bracket, but has no space after it
		return trimmed != line || strings.Contains(line, "y/n")
	}
	return false
}
