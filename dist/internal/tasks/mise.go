package tasks

import (
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"

	"omx/shared/cmdline"
)

// miseTask returns a task from mise's config, or from its folders of task files.
func (r reader) miseTask(task cmdline.Task) []cmdline.Definition {
	dir, text := r.nearest(task.Dir, "mise.toml", ".mise.toml", ".config/mise.toml", ".config/mise/config.toml")
	var config struct {
		Tasks map[string]any `toml:"tasks"` // a task is a script, a list of scripts, or a table
	}
	_ = toml.Unmarshal([]byte(text), &config) // a broken one defines nothing
	scripts := stringsIn(config.Tasks[task.Name])
	if table, ok := config.Tasks[task.Name].(map[string]any); ok {
		scripts = append(calls("mise run", stringsIn(table["depends"])), stringsIn(table["run"])...)
	}
	if dir == "" {
		dir = task.Dir
	}
	for _, folder := range []string{"mise-tasks", ".mise-tasks", ".mise/tasks", ".config/mise/tasks"} {
		scripts = append(scripts, r.shellScript(filepath.Join(dir, folder, strings.ReplaceAll(task.Name, ":", "/")))...)
	}
	return definitionsIn(dir, scripts)
}

// stringsIn returns a string, or the strings of a list.
func stringsIn(value any) []string {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		var all []string
		for _, item := range value {
			all = append(all, stringsIn(item)...)
		}
		return all
	}
	return nil
}
