package cmdline

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxDescribed bounds the commands that one line is followed into.
const maxDescribed = 4096

// Describe returns what argv really runs, in order: itself, or what stands behind
// launchers, "sh -c" and "find -exec". It knows a project's tasks by their names alone.
func Describe(argv []string) []Command {
	d := describer{}
	return d.command(argv, surroundings{Place: Place{Output: Shown}})
}

// DescribeScript is Describe for each command of a bash script, up to any syntax error.
func DescribeScript(script string) []Command {
	return Project{}.DescribeScript(script)
}

// DescribeScript also looks into the definitions of the project's tasks.
func (p Project) DescribeScript(script string) []Command {
	d := describer{tasks: p.Tasks}
	return d.script(script, surroundings{Place: Place{Output: Shown}, dir: p.Dir})
}

type describer struct {
	tasks func(Task) []Definition
	count int
}

// surroundings is what a command inherits from the scripts and launchers around it.
type surroundings struct {
	Place
	dir         string
	depth       int
	unwrappable bool
	inCI        bool // the variable CI is set, so that some tools do not watch
}

func (d *describer) script(script string, around surroundings) []Command {
	calls, _ := Calls(script)
	return slices.Concat(d.calls(calls, around)...)
}

// calls describes each call. It follows cd from one to the next, and sets each one's Dir.
func (d *describer) calls(calls []Call, around surroundings) [][]Command {
	described := make([][]Command, len(calls))
	for i, call := range calls {
		calls[i].Dir = around.dir
		inner := around
		inner.Place = call.within(around.Place)
		inner.inCI = inner.inCI || slices.ContainsFunc(call.node.Assigns, func(a *syntax.Assign) bool { return a.Name.Value == "CI" })
		described[i] = d.command(call.Words, inner)
		if has("cd pushd", call.Words[0]) && len(call.Words) > 1 {
			around.dir = resolve(around.dir, call.Words[len(call.Words)-1])
		}
	}
	return described
}

func resolve(dir, name string) string {
	if path.IsAbs(name) {
		return name
	}
	return path.Join(dir, name)
}

func (d *describer) command(argv []string, around surroundings) []Command {
	if len(argv) == 0 {
		return nil
	}
	p, name := lookUp(argv[0])
	c := Command{
		Place: around.Place, Argv: argv, Program: name, Name: Program(argv[0]),
		Family: cmp.Or(p.family, ShellFamily), unwrappable: around.unwrappable,
	}
	d.count++
	around.depth++
	if around.depth > maxDepth || d.count > maxDescribed {
		return []Command{c}
	}
	args := argv[1:]
	u, subcommand, rest := p.find(args, around.inCI)
	namesTask := u.tasks != nil && startsWithTask(p.skipOptions(rest))
	if u.launch != nil && !namesTask {
		if targets := u.launch.targets(p, rest); !targets.empty() {
			u.endless = u.endless || hasOption(p.endless, targets.before(args))
			around.inCI = around.inCI || hasOption("CI", targets.before(args))
			return d.launched(c, u, targets, around)
		}
	}
	c.Kind, c.Answer, c.Endless = u.kind, u.answer, u.endless
	c.ends = u.ends
	c.Name = headline(c.Name, p, args, subcommand)
	switch {
	case u.tasks != nil:
		if tool := d.runTasks(&c, p, u.tasks, rest, around); tool != nil {
			return tool
		}
	case u.script:
		d.runFile(&c, p.skipOptions(rest), around)
	case p == &unlisted && strings.Contains(argv[0], "/"):
		d.runFile(&c, argv, around)
	}
	c.applyOptions(p)
	return []Command{c}
}

// launched describes what the launcher c runs.
func (d *describer) launched(c Command, u use, targets launched, around surroundings) []Command {
	around.unwrappable = around.unwrappable || u.launch.unwrappable
	var commands []Command
	for _, argv := range targets.commands {
		commands = append(commands, d.command(argv, around)...)
	}
	for _, script := range targets.scripts {
		commands = append(commands, d.script(script, around)...)
	}
	for i := range commands {
		inner := &commands[i]
		inner.Endless = inner.Endless || u.endless
		inner.ends = inner.ends || u.ends
		if inner.Family == ShellFamily {
			inner.Family = c.Family
		}
		if u.launch.form == pythonModule {
			inner.Name = c.Name + " -m " + inner.Name
		}
	}
	return commands
}

// headline names a program together with its subcommand or script, if it has such.
func headline(name string, p *program, args, subcommand []string) string {
	if subcommand != nil {
		return name + " " + strings.Join(subcommand, " ")
	}
	hasSubcommands := slices.ContainsFunc(p.uses, func(u use) bool { return u.when != "" || u.script })
	operands := p.skipOptions(args)
	if hasSubcommands && len(operands) > 0 && !strings.ContainsAny(operands[0], " \n") {
		return name + " " + operands[0]
	}
	return name
}
