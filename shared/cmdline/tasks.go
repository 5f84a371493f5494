package cmdline

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Project is where a command line runs. The zero Project knows tasks by their names alone.
type Project struct {
	Dir   string
	Tasks func(Task) []Definition // nil if no file may be read
}

// TaskFile is a kind of file that defines tasks.
type TaskFile string

// The kinds of task file.
const (
	PackageJSON TaskFile = "package.json"
	Makefile    TaskFile = "Makefile"
	Justfile    TaskFile = "justfile"
	MiseConfig  TaskFile = "mise.toml"
	Taskfile    TaskFile = "Taskfile.yml"
	ScriptFile  TaskFile = "script" // the task's name is the file's path
)

// Task is a task of the project that a command line names.
type Task struct {
	File TaskFile
	Dir  string
	Name string
	// InWorkspace is set if it runs in the workspace's packages: those that Filter
	// names, or all if that is empty.
	InWorkspace bool
	Filter      string
}

// Definition is a script that a task runs.
type Definition struct {
	Dir    string
	Script string
}

// A taskRunner is a use of a program that runs tasks which the project names.
type taskRunner struct {
	file TaskFile // empty if we do not read its definitions
	// many is set if every operand is a task. Otherwise the first is, and takes the others.
	many bool
	// byDefault is the kind of a run that names no task.
	byDefault Kind
	// unnamed is the kind of a task whose name and definition say nothing.
	unnamed Kind
	// options name tasks in place of operands.
	options string
	// orTool is set if a name that is no task starts the tool of that name.
	orTool bool
	// skip counts the operands before the task, which name a package of the workspace.
	skip int
	// everywhere is set if it runs the task in every package of the workspace.
	everywhere bool
}

// Words in the name of a task or a script that say what it does.
const (
	endlessWords = "watch serve start open repl interactive continuous"
	// serverWords count only alone: in test:server and build:dev they say what is tested or built.
	serverWords   = "server dev debug ui preview console shell up tail daemon live"
	verbatimWords = "json xml report list help show print"
)

var taskWords = []struct {
	kind  Kind
	words string
	// weak words count for tasks, but not for files, where they often name a script that prints an answer.
	weak string
}{
	{Test, "test tests runtests unittest pytest spec specs e2e ci", "unit integration smoke coverage cov cover regression acceptance"},
	{Lint, "lint linter typecheck verify validate precommit", "check checks vet clippy fmt format fix tsc types mypy ruff eslint biome rubocop spotless ktlint detekt checkstyle style audit analyze"},
	{Build, "build compile", "all assemble package bundle dist clean generate gen codegen render rebuild docs jar classes"},
	{Install, "", "install deps tidy vendor"},
}

// Options of task runners that choose a folder or packages of a workspace.
const (
	folderOptions    = "-C --directory --cwd --prefix --dir"
	filterOptions    = "--filter -F --workspace"
	recursiveOptions = "-r --recursive --workspaces -ws"
)

// splitName returns the words of a name such as lint:css, test-unit or compileJava.
func splitName(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// traits is what a task's name, or its definition, says about it.
type traits struct {
	kind     Kind
	endless  bool
	verbatim bool
	ends     bool // a definition runs only commands that are known to end
}

// traitsOfName reads the name of a task, or of a file.
func traitsOfName(name string, isFile bool) traits {
	words := splitName(strings.ReplaceAll(name, "pre-commit", "precommit"))
	listed := func(list string) bool {
		return slices.ContainsFunc(words, func(word string) bool {
			return has(list, word) || has(list, strings.TrimRight(word, "0123456789"))
		})
	}
	t := traits{verbatim: listed(verbatimWords)}
	for _, row := range taskWords {
		if listed(row.words) || (!isFile && listed(row.weak)) {
			t.kind = row.kind
			break
		}
	}
	// test:debug and test:ui wait for a person, but build:ui and testDebugUnitTest do not.
	isInteractive := t.kind == Test && has("debug ui", words[len(words)-1])
	runsTheApp := listed(serverWords) || (!isFile && listed("run"))
	t.endless = listed(endlessWords) || isInteractive || (t.kind == Other && runsTheApp)
	return t
}

// apply gives c the traits of a task, and returns the task's kind. The name decides the kind.
// A definition overrules the name on whether the task ends.
func (c *Command) apply(named, defined traits) Kind {
	c.Endless = c.Endless || defined.endless || (named.endless && !defined.ends)
	c.Verbatim = c.Verbatim || named.verbatim || defined.verbatim
	return cmp.Or(named.kind, defined.kind)
}

// runTasks sets the traits of c from the tasks in args. If args name a tool and not a
// task, it returns that tool's commands.
func (d *describer) runTasks(c *Command, p *program, runner *taskRunner, args []string, around surroundings) []Command {
	task := Task{File: runner.file, Dir: around.dir}
	if folder, found := optionValue(folderOptions, c.Argv); found {
		task.Dir = resolve(task.Dir, folder)
	}
	task.Filter, _ = optionValue(filterOptions, c.Argv)
	if c.Program == "npm" && task.Filter == "" {
		task.Filter, _ = optionValue("-w", c.Argv)
	}
	names := runner.names(p, args)
	if runner.skip > 0 && len(names) > runner.skip {
		task.Filter, names = names[0], names[runner.skip:]
	}
	task.InWorkspace = runner.everywhere || task.Filter != "" || hasOption(recursiveOptions, c.Argv)
	if len(names) == 0 {
		c.Kind = runner.byDefault
		return nil
	}
	if !runner.many {
		names = names[:1]
	}
	if !strings.HasSuffix(c.Name, " "+names[0]) {
		c.Name += " " + names[0]
	}
	var kinds []Kind
	for _, name := range names {
		task.Name = name
		definitions := d.definitions(task)
		if tool, _ := lookUp(name); runner.orTool && definitions == nil && tool.family == Node {
			return d.command(args[slices.Index(args, name):], around)
		}
		if runner.orTool && has(".js .mjs .cjs .ts .mts .tsx", path.Ext(name)) {
			d.runFile(c, args[slices.Index(args, name):], around)
			return nil
		}
		kind := c.apply(traitsOfName(name, false), d.traitsOf(definitions, around))
		kinds = append(kinds, cmp.Or(kind, runner.unnamed))
	}
	if !slices.Contains(kinds, Other) {
		c.Kind = kinds[len(kinds)-1]
	}
	return nil
}

// names returns the tasks among args, without settings such as CC=clang and make's "-j 4".
func (r *taskRunner) names(p *program, args []string) []string {
	if list, found := optionValue(r.options, args); found {
		return strings.Split(list, ",")
	}
	if r.options != "" {
		return nil
	}
	return slices.DeleteFunc(p.operands(args), func(arg string) bool {
		_, err := strconv.Atoi(arg)
		return err == nil || strings.Contains(arg, "=")
	})
}

// runFile sets the traits of c from the file of code that argv starts with.
func (d *describer) runFile(c *Command, argv []string, around surroundings) {
	if len(argv) == 0 || strings.ContainsAny(argv[0], " \n") {
		return
	}
	file := argv[0]
	if strings.Contains(file, "node_modules/") { // a tool's own entry point
		argv = slices.Concat([]string{strings.TrimSuffix(file, path.Ext(file))}, argv[1:])
	}
	if p, _ := lookUp(argv[0]); p != &unlisted {
		inner := Main(d.command(argv, around)) // as in "python manage.py test"
		if inner.Kind.IsRunner() {
			c.Kind, c.Verbatim = inner.Kind, inner.Verbatim
		}
		c.Endless = inner.Endless
		return
	}
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	named := traitsOfName(name, true)
	if has("check checks", name) {
		named.kind = Lint
	}
	if len(argv) > 1 && has("test build lint watch serve", argv[1]) {
		named = traitsOfName(argv[1], true) // as in "./x.py test"
	}
	defined := d.traitsOf(d.definitions(Task{File: ScriptFile, Dir: around.dir, Name: file}), around)
	kind := c.apply(named, defined)
	// A file in /tmp was written a moment ago, to print something.
	if !strings.HasPrefix(file, "/tmp/") {
		c.Kind = kind
	}
}

func (d *describer) definitions(task Task) []Definition {
	if d.tasks == nil || task.File == "" {
		return nil
	}
	return d.tasks(task)
}

// traitsOf reads a task's definitions. They have a kind if they run nothing but runners.
func (d *describer) traitsOf(definitions []Definition, around surroundings) traits {
	var commands []Command
	for _, definition := range definitions {
		inner := surroundings{Place: Place{Output: Shown}, dir: definition.Dir, depth: around.depth, inCI: around.inCI}
		commands = append(commands, Awaited(d.script(definition.Script, inner))...)
	}
	commands = slices.DeleteFunc(commands, func(c Command) bool { return c.Output == Captured })
	if len(commands) == 0 {
		return traits{}
	}
	t := traits{kind: Main(commands).Kind, ends: true}
	for _, c := range commands {
		t.endless = t.endless || c.Endless
		t.ends = t.ends && c.Ends()
		if !c.Kind.IsRunner() && c.Kind != Setup {
			t.kind = Other
		}
	}
	last := commands[len(commands)-1]
	t.verbatim = last.Kind.IsRunner() && last.Verbatim && last.Output == Shown
	return t
}
