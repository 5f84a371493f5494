// Package handover tells a model what was under way, from Codex's logs alone. It stores
// nothing, and repeats nothing that the person or the model said.
package handover

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"omx/shared/cmdline"
	"omx/shared/codex/rollout"
	"omx/shared/page"
	"omx/shared/project"
	"omx/shared/redact"
	"omx/shared/sparkshell"
)

// Session is the session that is being told.
type Session struct {
	ID         string
	Dir        string
	Transcript string
	// Sparkshell returns the shell word that starts sparkshell.
	Sparkshell func() string
}

// failingCheck returns the latest test, build or linter that failed and has not passed
// since, or nil. isLast says that no other check has passed since either.
func failingCheck(actions []*rollout.Action) (failed *rollout.Action, isLast bool) {
	passed := make(map[string]bool)
	unread := len(actions) // commands from here on are in passed; parsing the others can wait
	for i, action := range slices.Backward(actions) {
		if !action.Failed || !action.Exited {
			continue
		}
		checks := checksIn(action)
		if len(checks) == 0 {
			continue
		}
		for _, later := range actions[i+1 : unread] {
			for _, check := range checksIn(later) {
				// Behind a pipe, the exit code was the filter's.
				if !later.Failed && check.Output != cmdline.Piped {
					passed[keyOf(later, check)] = true
				}
			}
		}
		unread = i
		if slices.ContainsFunc(checks, func(check cmdline.Command) bool { return !passed[keyOf(action, check)] }) {
			return action, len(passed) == 0
		}
	}
	return nil, false
}

func checksIn(action *rollout.Action) []cmdline.Command {
	if action.Tool != rollout.ToolShell || !action.Exited {
		return nil
	}
	return slices.DeleteFunc(cmdline.DescribeScript(action.Command), func(c cmdline.Command) bool { return !c.Kind.IsCheck() })
}

func keyOf(action *rollout.Action, check cmdline.Command) string {
	return action.Dir + "\x00" + strings.Join(check.Argv, "\x00")
}

// describeFailure returns a failed check's command, its exit code, and the way to its output.
func (s Session) describeFailure(check *rollout.Action) string {
	text := fmt.Sprintf("%s (exit %d", s.describeCommand(check), check.ExitCode)
	if id := sparkshell.LogID(check.Output); id != "" {
		text += fmt.Sprintf("; output: `%s --show %s`", s.Sparkshell(), id)
	}
	return text + ")"
}

// describeCommand gives a command as the model typed it, without the sparkshell that a hook put in front.
func (s Session) describeCommand(action *rollout.Action) string {
	const longest = 100
	wrapper := regexp.MustCompile(`('[^']*omx-sparkshell'|[^\s;&|(]*omx[- ]sparkshell) -- `)
	text := "`" + inert(wrapper.ReplaceAllString(action.Command, ""), longest) + "`"
	if dir := s.relative(cmp.Or(action.Dir, ".")); dir != "." {
		text += " in " + inert(dir, longest)
	}
	return text
}

// listFiles returns as many of the files as fit in room, and counts the others.
func (s Session) listFiles(files []string, room int) string {
	const forTheCount = len(" and 99999 more")
	var text string
	for i, file := range files {
		longer := strings.TrimPrefix(text+", "+inert(s.relative(file), room), ", ")
		switch {
		case len(longer) <= room-forTheCount:
			text = longer
		case i == 0:
			return page.Count(len(files), "file")
		default:
			return fmt.Sprintf("%s and %d more", text, len(files)-i)
		}
	}
	return text
}

func (s Session) relative(path string) string {
	if relative, err := filepath.Rel(s.Dir, path); err == nil && project.Contains(s.Dir, path) {
		return filepath.ToSlash(relative)
	}
	return path
}

// inert puts text from a log on one line, and masks its secrets.
func inert(text string, limit int) string {
	masked, _ := redact.Text(text)
	return page.Line(masked, limit)
}

// changedFiles returns the files that the patches among the actions changed, the latest first.
func changedFiles(actions []*rollout.Action) (files []string) {
	seen := make(map[string]bool)
	for _, action := range slices.Backward(actions) {
		for _, file := range action.Files {
			if !action.Failed && !seen[file] {
				seen[file] = true
				files = append(files, file)
			}
		}
	}
	return files
}
