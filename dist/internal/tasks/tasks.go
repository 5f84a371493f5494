// Package tasks reads what a project's named tasks run, so that a watcher behind
// "npm test" or "make test" is known for one. It runs nothing. What it cannot
// read, it leaves undefined, and the task is then judged by its name.
package tasks

import (
	"os"
	"path/filepath"
	"strings"

	"omx/shared/cmdline"
	"omx/shared/textfile"
)

const maxFile = 1 << 20

// Project returns the project of a command line that runs in dir.
func Project(dir string) cmdline.Project {
	r := reader{texts: map[string]string{}, found: map[cmdline.Task][]cmdline.Definition{}}
	return cmdline.Project{Dir: dir, Tasks: r.definitions}
}

// A reader reads each file once, and looks for each task once.
type reader struct {
	texts map[string]string
	found map[cmdline.Task][]cmdline.Definition
}

func (r reader) definitions(task cmdline.Task) []cmdline.Definition {
	definitions, known := r.found[task]
	if !known {
		definitions = r.find(task)
		r.found[task] = definitions
	}
	return definitions
}

func (r reader) find(task cmdline.Task) []cmdline.Definition {
	switch task.File {
	case cmdline.PackageJSON:
		return r.packageScripts(task)
	case cmdline.Makefile:
		dir, text := r.nearest(task.Dir, "GNUmakefile", "makefile", "Makefile")
		return definitionsIn(dir, recipe(text, task.Name, "make"))
	case cmdline.Justfile:
		dir, text := r.nearest(task.Dir, "justfile", "Justfile", ".justfile")
		return definitionsIn(dir, recipe(text, task.Name, "just"))
	case cmdline.Taskfile:
		dir, text := r.nearest(task.Dir, "Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "taskfile.yaml")
		return definitionsIn(dir, taskfileCommands(text, task.Name))
	case cmdline.MiseConfig:
		return r.miseTask(task)
	case cmdline.ScriptFile:
		return definitionsIn(task.Dir, r.shellScript(resolve(task.Dir, task.Name)))
	}
	return nil
}

func definitionsIn(dir string, scripts []string) []cmdline.Definition {
	var definitions []cmdline.Definition
	for _, script := range scripts {
		definitions = append(definitions, cmdline.Definition{Dir: dir, Script: script})
	}
	return definitions
}

func resolve(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// shellScript returns the text of a file, if it is a shell script.
func (r reader) shellScript(path string) []string {
	text := r.read(path)
	firstLine, _, _ := strings.Cut(text, "\n")
	namesShell := strings.HasPrefix(firstLine, "#!") && strings.Contains(firstLine+" ", "sh ")
	if text == "" || (!namesShell && filepath.Ext(path) != ".sh") {
		return nil
	}
	return []string{text}
}

// nearest returns the folder and the text of the first of the named files at or above dir.
func (r reader) nearest(dir string, names ...string) (folder, text string) {
	for {
		for _, name := range names {
			if text := r.read(filepath.Join(dir, name)); text != "" {
				return dir, text
			}
		}
		if dir == filepath.Dir(dir) {
			return "", ""
		}
		dir = filepath.Dir(dir)
	}
}

// read returns the text of a regular file with LF line ends, or "".
func (r reader) read(path string) string {
	text, known := r.texts[path]
	if known {
		return text
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= maxFile {
		data, _ := os.ReadFile(path) // an unreadable file defines nothing
		text = strings.ReplaceAll(string(textfile.Decode(data)), "\r\n", "\n")
	}
	r.texts[path] = text
	return text
}
