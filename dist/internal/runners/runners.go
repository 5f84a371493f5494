// Package runners recognises the test, build and lint commands that end by themselves and
// print for a person. Whatever it is unsure of, it does not recognise.
package runners

import (
	"slices"
	"strings"

	"omx/shared/rules"
)

// Recognises reports whether argv, run in dir, is such a command.
func Recognises(dir string, argv []string) bool {
	argv = withoutLauncher(argv)
	if len(argv) == 0 {
		return false
	}
	program, args := rules.Program(argv[0]), argv[1:]
	if program == "cargo" && len(args) > 0 && strings.HasPrefix(args[0], "+") {
		args = args[1:] // a toolchain
	}
	for _, r := range table() {
		if !has(r.programs, program) {
			continue
		}
		rest, found := r.afterSubcommand(args)
		if found && !r.isDoubtful(rest) && (r.accepts == nil || r.accepts(dir, rest)) {
			return true
		}
	}
	return false
}

// withoutLauncher takes off the words that only find a project's own copy of a tool.
func withoutLauncher(argv []string) []string {
	for len(argv) > 1 {
		program := strings.TrimRight(rules.Program(argv[0]), "0123456789.") // python3.12
		switch {
		case program == "npx" || program == "bunx" || program == "uvx":
			argv = argv[1:]
		case slices.Contains(launchers(), program+" "+argv[1]):
			argv = argv[2:]
		default:
			return argv
		}
	}
	return argv
}

func (r runner) afterSubcommand(args []string) ([]string, bool) {
	if r.subcommands == nil {
		return args, true
	}
	for _, subcommand := range r.subcommands {
		words := strings.Fields(subcommand)
		if len(args) >= len(words) && slices.Equal(args[:len(words)], words) {
			return args[len(words):], true
		}
	}
	return nil, false
}

func (r runner) isDoubtful(args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		if arg == "-" || strings.HasSuffix(arg, "/dev/stdout") {
			return true
		}
		if !strings.HasPrefix(arg, "-") {
			return false
		}
		option, value, _ := strings.Cut(arg, "=")
		name := strings.ToLower(strings.TrimLeft(option, "-"))
		if value == "false" || strings.HasPrefix(name, "no-") {
			return false
		}
		if len(option) > 2 && strings.HasPrefix(option, "-D") { // a property, as in -Dtest=JsonTest
			return strings.Contains(name, "debug")
		}
		return has(r.doubtful, option) || has(doubtfulNames, name) || containsAny(strings.ToLower(option), doubtfulParts) ||
			has(machineFormats, strings.ToLower(value)) && !has("run skip", name)
	})
}

// has reports whether word is in a list that is separated by spaces.
func has(list, word string) bool {
	return slices.Contains(strings.Fields(list), word)
}

func containsAny(text, list string) bool {
	return slices.ContainsFunc(strings.Fields(list), func(part string) bool { return strings.Contains(text, part) })
}
