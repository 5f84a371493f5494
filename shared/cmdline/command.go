package cmdline

import (
	"path"
	"slices"
	"strings"
)

// Kind is the job that a command does.
type Kind string

// The kinds of command.
const (
	Other   Kind = ""
	Setup   Kind = "setup" // cd, export, mkdir: prints nothing unless it fails
	Read    Kind = "read"  // prints a file, a listing or a fact
	Search  Kind = "search"
	Git     Kind = "git"
	GitHub  Kind = "gh" // any use of gh that is not CILog
	Test    Kind = "test"
	Build   Kind = "build"
	Lint    Kind = "lint" // also formatters and type checkers
	Install Kind = "install"
	CILog   Kind = "ci-log" // prints the log of a CI run, or follows the run to its end
	Sleep   Kind = "sleep"
)

// IsCheck reports a test, a build or a linter.
func (k Kind) IsCheck() bool { return k == Test || k == Build || k == Lint }

// IsRunner reports a command whose output is a log of its work, not an answer.
func (k Kind) IsRunner() bool { return k.IsCheck() || k == Install || k == CILog }

// Family is the toolchain that a program belongs to.
type Family string

// The families.
const (
	ShellFamily Family = "generic-shell"
	GitFamily   Family = "git"
	Node        Family = "node-js"
	Python      Family = "python"
	Rust        Family = "rust"
	Go          Family = "go"
	Ruby        Family = "ruby"
	JVM         Family = "java-kotlin"
	C           Family = "c-cpp"
	CSharp      Family = "csharp"
	Swift       Family = "swift"
)

// Answer is the shape of output that is itself what was asked for.
type Answer string

// The shapes of answer.
const (
	NoAnswer Answer = ""
	Text     Answer = "text"
	Log      Answer = "log" // text whose end matters most
	Matches  Answer = "matches"
	Paths    Answer = "paths"
	Commits  Answer = "commits"
	Diff     Answer = "diff"
)

// Command is a program that a command line really runs, with its traits.
type Command struct {
	Place
	Argv    []string // without launchers such as env, timeout and npx
	Program string   // "python" for /usr/bin/python3.12
	Name    string   // for a headline: "go test", "python3 -m pytest". It may hold any characters.
	Family  Family
	Kind    Kind
	Answer  Answer
	// Endless marks a server, a watcher or an interactive program.
	Endless bool
	// Verbatim marks a runner that was asked for a list, help or a machine's format.
	Verbatim bool
	// StopsReading marks a filter that may exit before its input ends, such as head or grep -q.
	StopsReading bool

	// unwrappable marks a command behind a launcher that a wrapper must not precede.
	unwrappable bool
	ends        bool // although its kind may be Other
}

// Ends reports whether the command is known to end by itself.
func (c Command) Ends() bool { return (c.Kind != Other || c.ends) && !c.Endless && !c.Looped }

// Main returns the command that a line's output is about: the first runner, else the
// first that prints no answer, else the first answer. Setup counts only if there is nothing else.
func Main(commands []Command) Command {
	for _, fits := range []func(Command) bool{
		func(c Command) bool { return c.Kind.IsRunner() },
		func(c Command) bool { return c.Kind != Setup && c.Kind != Sleep && c.Answer == NoAnswer },
		func(c Command) bool { return c.Kind != Setup && c.Output != Captured },
	} {
		if i := slices.IndexFunc(commands, fits); i >= 0 {
			return commands[i]
		}
	}
	return Command{Name: "script", Family: ShellFamily}
}

// Awaited returns those of a script's commands that it waits for: all but background
// jobs, and those too if it calls a bare wait.
func Awaited(commands []Command) []Command {
	if slices.ContainsFunc(commands, func(c Command) bool { return c.Program == "wait" && len(c.Argv) == 1 }) {
		return commands
	}
	return slices.DeleteFunc(slices.Clone(commands), func(c Command) bool { return c.Background })
}

// HasShellHook reports a version manager that installs a shell function under its own name.
// For tasks and installs, that function only starts the program.
func HasShellHook(word string) bool {
	p, _ := lookUp(word)
	return p.shellHook
}

// Program returns the name of the program that a command's first word starts.
func Program(word string) string {
	return strings.TrimSuffix(path.Base(strings.ReplaceAll(word, `\`, "/")), ".exe")
}
