package tasks

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"omx/shared/cmdline"
	"omx/shared/jsondoc"
)

const (
	manifestName = "package.json"
	// A workspace's packages are looked for this many folders down, among this many folders.
	packageDepth = 3
	maxFolders   = 500
)

type manifest struct {
	Name    string            `json:"name"`
	Scripts map[string]string `json:"scripts"`
}

func (r reader) manifestIn(dir string) (m manifest) {
	_ = jsondoc.Unmarshal([]byte(r.read(filepath.Join(dir, manifestName))), &m) // a broken one defines nothing
	return m
}

// packageScripts returns a script with its "pre" and "post" scripts, from each package that runs it.
func (r reader) packageScripts(task cmdline.Task) []cmdline.Definition {
	root, _ := r.nearest(task.Dir, manifestName)
	if root == "" {
		return nil
	}
	dirs := []string{root}
	if task.InWorkspace {
		dirs = r.packagesBelow(root)
	}
	var definitions []cmdline.Definition
	for _, dir := range dirs {
		m := r.manifestIn(dir)
		if task.Filter != "" && !selects(task.Filter, m.Name, dir) {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(m.Scripts)) {
			isPattern, _ := path.Match(task.Name, name) // as in npm-run-all 'test:*'
			if isPattern || slices.Contains([]string{task.Name, "pre" + task.Name, "post" + task.Name}, name) {
				definitions = append(definitions, cmdline.Definition{Dir: dir, Script: m.Scripts[name]})
			}
		}
	}
	return definitions
}

// selects reports whether a workspace filter names a package, by its name or its folder.
func selects(filter, name, dir string) bool {
	pattern := path.Base(strings.Trim(filter, ".^{}"))
	return slices.ContainsFunc([]string{path.Base(name), filepath.Base(dir)}, func(candidate string) bool {
		matches, _ := path.Match(pattern, candidate)
		return matches
	})
}

// packagesBelow finds a workspace's packages by looking, since each package manager lists them in its own way.
func (r reader) packagesBelow(root string) []string {
	var packages []string
	level, seen := []string{root}, 0
	for range packageDepth {
		var next []string
		for _, dir := range level {
			entries, _ := os.ReadDir(dir) // an unreadable folder has no packages
			for _, entry := range entries {
				if !entry.IsDir() || entry.Name() == "node_modules" || strings.HasPrefix(entry.Name(), ".") || seen == maxFolders {
					continue
				}
				seen++
				folder := filepath.Join(dir, entry.Name())
				if r.read(filepath.Join(folder, manifestName)) != "" {
					packages = append(packages, folder)
				} else {
					next = append(next, folder)
				}
			}
		}
		level = next
	}
	return packages
}
