package cmdline

import (
	"slices"
	"strings"
)

// A launcher is a use of a program that runs another command.
type launcher struct {
	form launchForm
	// skip counts its own operands before the command, such as timeout's duration.
	skip int
	// options carry a script in place of the command, or for the form afterOption the command.
	options string
	// unwrappable marks the shell's own commands, which no other program can start, and
	// launchers that change the user, detach, or condense already.
	unwrappable bool
	// elsewhere is set if the command runs in a container or on another machine, where Codex's rules mean nothing.
	elsewhere bool
}

// launchForm is where the command stands among a launcher's arguments.
type launchForm int

const (
	afterOperands launchForm = iota // env A=1 COMMAND
	afterDashes                     // mise exec node@22 -- COMMAND
	afterOption                     // find . -exec COMMAND ;
	pythonModule                    // python -m COMMAND
	shellScript                     // sh -c SCRIPT
	joinedScript                    // eval SCRIPT...
	firstScript                     // trap SCRIPT SIGNAL
	eachScript                      // concurrently SCRIPT SCRIPT
)

// launched is what a launcher runs.
type launched struct {
	commands [][]string
	scripts  []string
}

func (l launched) empty() bool { return len(l.commands) == 0 && len(l.scripts) == 0 }

// before returns the launcher's own arguments, if a command ends them. Otherwise it returns all.
func (l launched) before(args []string) []string {
	if len(l.commands) == 0 {
		return args
	}
	return args[:len(args)-len(l.commands[0])]
}

// targets reads the arguments of the launcher, which is a use of p.
func (l *launcher) targets(p *program, args []string) launched {
	operands := p.skipOptions(args)
	options := args[:len(args)-len(operands)]
	switch l.form {
	case afterOption:
		return launched{commands: commandsAfter(l.options, args)}
	case pythonModule:
		if !slices.Contains(options, "-m") || len(operands) == 0 {
			return launched{}
		}
		return launched{commands: [][]string{operands}}
	case shellScript:
		if len(operands) == 0 || !slices.ContainsFunc(options, isScriptOption) {
			return launched{}
		}
		return launched{scripts: operands[:1]}
	case joinedScript:
		if len(operands) <= l.skip {
			return launched{}
		}
		return launched{scripts: []string{strings.Join(operands[l.skip:], " ")}}
	case firstScript:
		return launched{scripts: operands[:min(1, len(operands))]}
	case eachScript:
		return launched{scripts: p.operands(args)}
	case afterDashes:
		operands, options = nil, args
		if dashes := slices.Index(args, "--"); dashes >= 0 {
			operands, options = args[dashes+1:], args[:dashes]
		}
	}
	if script, found := optionValue(l.options, options); found {
		return launched{scripts: []string{script}}
	}
	operands = p.skipOptions(operands[min(l.skip, len(operands)):])
	for len(operands) > 0 && strings.Contains(operands[0], "=") {
		operands = operands[1:]
	}
	if len(operands) == 0 {
		return launched{}
	}
	return launched{commands: [][]string{operands}}
}

func isScriptOption(arg string) bool { return HasShortOption(arg, 'c') }

// commandsAfter returns the words from each of the listed options up to a ";" or "+".
func commandsAfter(options string, args []string) [][]string {
	var commands [][]string
	for len(args) > 0 {
		option := args[0]
		args = args[1:]
		if !has(options, option) {
			continue
		}
		end := slices.IndexFunc(args, func(arg string) bool { return arg == ";" || arg == "+" })
		if end < 0 {
			end = len(args)
		}
		if end > 0 {
			commands = append(commands, args[:end])
		}
		args = args[end:]
	}
	return commands
}
