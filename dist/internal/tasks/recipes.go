package tasks

import (
	"slices"
	"strings"
)

// recipe returns the lines of a target in a Makefile or a justfile. Each of the
// target's prerequisites becomes a call of the runner.
func recipe(text, target, runner string) []string {
	var scripts []string
	inTarget := false
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		trimmed := strings.TrimSpace(line)
		switch {
		case trimmed == "" || trimmed[0] == '#':
		case line[0] == '\t' || line[0] == ' ':
			if inTarget {
				command := strings.TrimLeft(trimmed, "@-+")
				scripts = append(scripts, strings.NewReplacer("$(MAKE)", "make", "${MAKE}", "make", "$$", "$").Replace(command))
			}
		default:
			header, _, _ := strings.Cut(strings.TrimPrefix(trimmed, "@"), "#")
			names, prerequisites, isRule := strings.Cut(header, ":")
			inTarget = isRule && !strings.Contains(prerequisites, "=") && slices.Contains(strings.Fields(names), target)
			if inTarget {
				scripts = append(scripts, calls(runner, strings.Fields(prerequisites))...)
			}
		}
	}
	return scripts
}

// calls returns a call of runner for each name that is a task's, and not a file's or a variable's.
func calls(runner string, names []string) []string {
	var scripts []string
	for _, name := range names {
		if !strings.ContainsAny(name, "./$|&;()") {
			scripts = append(scripts, runner+" "+name)
		}
	}
	return scripts
}

// taskfileCommands returns the commands of a task in a Taskfile, as people usually lay it out.
func taskfileCommands(text, task string) []string {
	var scripts []string
	taskIndent := -1 // while inside the task
	for line := range strings.Lines(text) {
		entry := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeft(line, " "))
		switch {
		case entry == "" || entry[0] == '#':
			continue
		case indent <= taskIndent:
			return scripts
		case taskIndent < 0:
			if strings.NewReplacer(`"`, "", "'", "").Replace(entry) == task+":" {
				taskIndent = indent
			}
			continue
		}
		entry, isItem := strings.CutPrefix(entry, "- ")
		key, value, _ := strings.Cut(entry, ": ")
		switch {
		case key == "task" || key == "deps":
			scripts = append(scripts, calls("task", strings.Fields(strings.NewReplacer("[", "", "]", "", ",", " ").Replace(value)))...)
		case key == "cmd":
			scripts = append(scripts, value)
		case key == "watch" && value == "true":
			scripts = append(scripts, "task --watch")
		case isItem:
			scripts = append(scripts, entry)
		}
	}
	return scripts
}
