package baseline

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omx/shared/cmdline"
	"omx/shared/files"
	"omx/shared/gitignore"
	"omx/shared/textfile"
)

// taskFiles define what "make test" or "npm test" runs.
var taskFiles = []string{"Makefile", "makefile", "GNUmakefile", "package.json", "justfile", "Justfile", "Taskfile.yml", "mise.toml", "Rakefile"}

// runnerSettings match the files that tell a test runner or a linter what to leave out.
var runnerSettings = []string{
	"pytest.ini", "tox.ini", "setup.cfg", "pyproject.toml", "noxfile.py", "sitecustomize.py", "ruff.toml", ".flake8", "mypy.ini",
	"jest.config.*", "vitest.config.*", "vite.config.*", "playwright.config.*", ".mocharc*", "tsconfig.json", "eslint.config.*", ".eslintrc*",
	".golangci.*", "Cargo.toml", "nextest.toml", ".rspec", "phpunit.xml*", "pom.xml", "build.gradle*", "CMakeLists.txt",
}

var (
	shellExtensions  = []string{".sh", ".bash", ""}
	scriptExtensions = []string{".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1"}
	interpreters     = []string{"sh", "bash", "dash", "zsh", "python", "node", "ruby", "perl", "pwsh", "tsx"}
)

// isWatched reports whether a file is in every baseline.
func isWatched(name string) bool {
	switch files.RoleOf(name) {
	case files.Test, files.Fixture:
		return true
	case files.Vendored:
		return false
	}
	base := path.Base(name)
	return slices.Contains(taskFiles, base) || slices.ContainsFunc(runnerSettings, func(pattern string) bool {
		matched, _ := path.Match(pattern, base)
		return matched
	})
}

// matcherOf reads patterns as lines of a .gitignore file. A folder covers what is in it.
func matcherOf(patterns []string) func(name string) bool {
	var lines []string
	for _, pattern := range patterns {
		if rest, ok := strings.CutPrefix(pattern, "./"); ok {
			pattern = "/" + rest
		}
		lines = append(lines, pattern)
	}
	rules := gitignore.Of(lines...)
	return func(name string) bool {
		parts := strings.Split(name, "/")
		for end := len(parts); end > 0; end-- {
			if rules.Ignores(parts[:end], end < len(parts)) {
				return true
			}
		}
		return false
	}
}

// Matches reports whether a pattern covers any file of the baseline.
func (b Baseline) Matches(pattern string) bool {
	matches := matcherOf([]string{pattern})
	for name := range b {
		if matches(name) {
			return true
		}
	}
	return false
}

// literalPaths returns the patterns that may name one file, which git may ignore.
func literalPaths(patterns []string) (paths []string) {
	for _, pattern := range patterns {
		if name := strings.TrimPrefix(path.Clean(pattern), "/"); filepath.IsLocal(name) {
			paths = append(paths, name)
		}
	}
	return paths
}

// scriptsOf returns the files that the checks run as programs: directly, through other
// shell scripts, or by a name that the root's task files mention.
func scriptsOf(root string, checks, names []string) []string {
	var found []string
	for pending := slices.Clone(checks); len(pending) > 0; pending = pending[1:] {
		for _, name := range scriptsNamed(root, pending[0], names) {
			if slices.Contains(found, name) {
				continue
			}
			found = append(found, name)
			if slices.Contains(shellExtensions, path.Ext(name)) {
				pending = append(pending, readText(locate(root, name)))
			}
		}
	}
	var tasks strings.Builder
	for _, name := range taskFiles {
		tasks.WriteString(readText(filepath.Join(root, name)) + "\n")
	}
	words := strings.FieldsFunc(tasks.String(), func(r rune) bool { return strings.ContainsRune(" \t\r\n\"';&|()@", r) })
	for _, word := range words {
		// package.json also names the code under test, as "main".
		isScript := slices.Contains(scriptExtensions, path.Ext(word)) && (path.Ext(word) == ".sh" || strings.Contains(word, "scripts/"))
		if _, listed := slices.BinarySearch(names, path.Clean(word)); isScript && listed {
			found = append(found, path.Clean(word))
		}
	}
	return found
}

// scriptsNamed returns the files that one script runs. After a "cd" a relative path
// may start in any folder.
func scriptsNamed(root, script string, names []string) (found []string) {
	movesAway := false
	for _, command := range cmdline.DescribeScript(script) {
		movesAway = movesAway || command.Program == "cd"
		word := scriptWord(command)
		if word == "" || strings.Contains(word, cmdline.Unknown) {
			continue
		}
		name := path.Clean(word)
		if inside, err := filepath.Rel(root, word); err == nil && filepath.IsLocal(inside) {
			name = filepath.ToSlash(inside)
		}
		found = append(found, name)
		for _, other := range names {
			if movesAway && strings.HasSuffix(other, "/"+name) {
				found = append(found, other)
			}
		}
	}
	return found
}

// scriptWord returns the word that names the file which a command runs, or "".
func scriptWord(command cmdline.Command) string {
	if len(command.Argv) == 0 {
		return ""
	}
	if slices.Contains(interpreters, command.Program) {
		for _, word := range command.Argv[1:] {
			if !strings.HasPrefix(word, "-") {
				return word
			}
		}
	}
	if strings.Contains(command.Argv[0], "/") {
		return command.Argv[0]
	}
	return ""
}

// readText returns "" for anything but a small regular file.
func readText(location string) string {
	if info, err := os.Lstat(location); err != nil || !info.Mode().IsRegular() || info.Size() > cmdline.MaxScript {
		return ""
	}
	content, _ := os.ReadFile(location)
	return string(textfile.Decode(content))
}

// NewPrograms returns the programs of the checks that PATH now finds in a file which
// was written after a time. Such a file may stand in for the real test runner.
func NewPrograms(checks []string, after time.Time) (changes []Change) {
	var locations []string
	for _, script := range checks {
		calls, _ := cmdline.Calls(script)
		var programs [][]string
		for _, call := range calls {
			programs = append(programs, call.Words)
		}
		for _, command := range cmdline.DescribeScript(script) {
			programs = append(programs, command.Argv)
		}
		for _, argv := range programs {
			if len(argv) == 0 || strings.Contains(argv[0], "/") {
				continue
			}
			location, _ := exec.LookPath(argv[0]) // set also for a relative folder on PATH
			if info, err := os.Lstat(location); err == nil && info.ModTime().After(after) {
				locations = append(locations, location)
			}
		}
	}
	slices.Sort(locations)
	for _, location := range slices.Compact(locations) {
		changes = append(changes, Change{Path: location, Kind: NewProgram})
	}
	return changes
}
