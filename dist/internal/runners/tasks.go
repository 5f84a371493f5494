package runners

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"omx/shared/jsondoc"
	"omx/shared/safefile"
)

// A project names its own tasks and scripts, so only the name says what one does.
const (
	finiteWords  = "test tests check build lint vet typecheck compile verify package assemble all clean"
	endlessWords = "watch serve server dev start debug json xml report ui open repl interactive continuous"
)

// isFiniteTask accepts names such as test, lint:css, test-unit and :app:build.
func isFiniteTask(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune(":-_", r) })
	return slices.ContainsFunc(words, func(word string) bool { return has(finiteWords, word) }) &&
		!slices.ContainsFunc(words, func(word string) bool { return has(endlessWords, word) || strings.Contains(word, "watch") })
}

// finiteTasks checks each target of make and its like. With none, they build.
func finiteTasks(_ string, args []string) bool {
	const optionsWithValue = "-C -f --directory --file -p -pl -P -T -x --tests --projects"
	for i, arg := range args {
		_, notNumber := strconv.Atoi(arg)
		isValue := i > 0 && has(optionsWithValue, args[i-1])
		isTask := !strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") && notNumber != nil && !isValue
		if isTask && !isFiniteTask(arg) {
			return false
		}
	}
	return true
}

func finiteCMakeTargets(dir string, args []string) bool {
	start := slices.IndexFunc(args, func(arg string) bool { return arg == "--target" || arg == "-t" })
	return start < 0 || finiteTasks(dir, args[start:])
}

// finiteScript checks a package.json script by its name, and by its text if that can be found.
func finiteScript(dir string, args []string) bool {
	if len(args) == 0 || !isFiniteTask(args[0]) {
		return false
	}
	text := scriptText(dir, args[0])
	watchesByDefault := strings.Contains(text, "react-scripts test") || has(text, "ng") && has(text, "test")
	return !watchesByDefault && !has(text, "nodemon") && !has(text, "watch") &&
		!runner{doubtful: "-w"}.isDoubtful(strings.Fields(text))
}

// scriptText looks where npm does: in the nearest package.json at or above dir.
func scriptText(dir, name string) string {
	for {
		if _, err := os.Stat(filepath.Join(dir, "package.json")); err == nil {
			break
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
	folder, err := safefile.Open(dir)
	if err != nil {
		return ""
	}
	defer folder.Close()
	manifest, err := jsondoc.Load(folder, "package.json", 1<<20)
	if err != nil {
		return ""
	}
	return jsondoc.AsObject(manifest.Get("scripts")).Text(name)
}
