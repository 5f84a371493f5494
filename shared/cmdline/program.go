package cmdline

import (
	"slices"
	"strings"
)

// A program is a row of the table. Every list in a string is separated by spaces.
type program struct {
	names  string
	family Family
	// uses are tried in order. The first whose subcommand fits applies.
	uses []use

	values   string // options that take the next word as their value
	endless  string // its own options that make it watch, serve or prompt
	verbatim string // its own options that ask for an answer in place of a run
	stops    string // options with which it stops reading its input early, or one of the constants below
	// bare is what it does with no arguments.
	bare bareUse
	// prompts is set if it always waits for a person, unless it is given input.
	prompts bool
	// shellHook is what HasShellHook reports.
	shellHook bool
}

const (
	stopsAlways   = "always"
	stopsByScript = "by script"
)

type bareUse int

const (
	bareAsUsual bareUse = iota
	bareUnknown
	bareInteractive
)

// A use is one thing that a program does.
type use struct {
	// when lists subcommands, with "+" between the words of one: "test mod+tidy". Empty fits any.
	when string
	// with lists options, of which one must be given. Empty asks for none.
	with string
	// inCI asks for the variable CI to be set.
	inCI bool

	kind    Kind
	answer  Answer
	endless bool
	ends    bool // it ends by itself, which every kind but Other implies
	// With both launch and tasks, a name that the table does not list as a tool is a task.
	launch *launcher
	tasks  *taskRunner
	// script is set if the first operand is a file of code, whose name says what it does.
	script bool
}

// lookUp finds a program's row, and the name under which it is listed.
func lookUp(word string) (*program, string) {
	name := Program(word)
	if name == "test" && word != name { // as in script/test, which is not the shell's command
		return &unlisted, name
	}
	unpinned, _, _ := strings.Cut(name, "@") // as in npx eslint@9
	for _, candidate := range []string{unpinned, strings.TrimRight(unpinned, "0123456789.-")} {
		for i := range programs {
			if has(programs[i].names, candidate) {
				return &programs[i], candidate
			}
		}
	}
	return &unlisted, name
}

var unlisted program

// startsWithTask reports a command whose first word may name a project's task, and is no known tool's.
func startsWithTask(argv []string) bool {
	if len(argv) == 0 {
		return false
	}
	p, name := lookUp(argv[0])
	return name == argv[0] && (p == &unlisted || name == "test")
}

// find returns the use that args select, its subcommand, and the arguments after that.
func (p *program) find(args []string, inCI bool) (found use, subcommand, rest []string) {
	first := p.skipOptions(args)
	for _, u := range p.uses {
		if (u.with != "" && !hasOption(u.with, args)) || (u.inCI && !inCI) {
			continue
		}
		if u.when == "" {
			return u, nil, args
		}
		for phrase := range strings.FieldsSeq(u.when) {
			if words, rest, ok := p.cutSubcommand(first, phrase); ok {
				return u, words, rest
			}
		}
	}
	return use{}, nil, args
}

func (p *program) cutSubcommand(args []string, phrase string) (words, rest []string, ok bool) {
	for word := range strings.SplitSeq(phrase, "+") {
		args = p.skipOptions(args)
		if len(args) == 0 || args[0] != word {
			return nil, nil, false
		}
		words, args = append(words, word), args[1:]
	}
	return words, args, true
}

// skipOptions returns args from the first operand on.
func (p *program) skipOptions(args []string) []string {
	for len(args) > 0 && isOption(args[0]) {
		option := args[0]
		args = args[1:]
		if option == "--" {
			break
		}
		if has(p.values, option) && len(args) > 0 {
			args = args[1:]
		}
	}
	return args
}

// operands returns the words before "--" that are neither options nor their values.
func (p *program) operands(args []string) []string {
	var operands []string
	for i, arg := range args {
		if arg == "--" {
			break
		}
		isValue := i > 0 && has(p.values, args[i-1])
		if !isOption(arg) && !isValue {
			operands = append(operands, arg)
		}
	}
	return operands
}

// isOption counts cargo's +nightly and the shell's +x as options.
func isOption(arg string) bool {
	return len(arg) > 1 && (arg[0] == '-' || arg[0] == '+')
}

// has reports whether word is in a list that is separated by spaces.
func has(list, word string) bool {
	if !strings.Contains(list, word) {
		return false
	}
	for entry := range strings.FieldsSeq(list) {
		if entry == word {
			return true
		}
	}
	return false
}

// hasOption reports whether one of the listed options is given, and not turned off.
func hasOption(list string, args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		option, value, _ := strings.Cut(arg, "=")
		return has(list, arg) || (has(list, option) && value != "false")
	})
}

// optionValue returns the value of the first of the listed options that is given.
func optionValue(list string, args []string) (string, bool) {
	for i, arg := range args {
		option, value, inline := strings.Cut(arg, "=")
		switch {
		case !has(list, option):
		case inline:
			return value, true
		case i+1 < len(args):
			return args[i+1], true
		}
	}
	return "", false
}

// HasShortOption reports whether arg is a group of one-letter options with letter in it.
func HasShortOption(arg string, letter rune) bool {
	return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.ContainsRune(arg, letter)
}
