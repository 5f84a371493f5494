package rules

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"omx/shared/shell"
)

const (
	maxDepth = 16
	maxWords = 2_000_000 // over all commands found
)

// search collects a command and every command that it visibly starts.
type search struct {
	commands [][]string
	seen     map[string]bool
	unread   error // from the first script that did not parse
	words    int
	tooLarge bool
}

// Program returns the name of the program that a command's first word starts.
func Program(word string) string {
	return strings.TrimSuffix(filepath.Base(word), ".exe")
}

func (s *search) script(script string, depth int) {
	commands, err := shell.Commands(script)
	s.unread = cmp.Or(s.unread, err)
	for _, argv := range commands {
		s.command(argv, depth)
	}
}

func (s *search) command(argv []string, depth int) {
	if len(argv) == 0 || s.tooLarge {
		return
	}
	s.words += len(argv)
	s.tooLarge = depth > maxDepth || s.words > maxWords
	if !s.add(argv) {
		return
	}
	args := argv[1:]
	depth++
	switch Program(argv[0]) {
	case "sh", "bash", "zsh", "dash", "ksh", "ash":
		if option := slices.IndexFunc(args, func(arg string) bool { return hasShortOption(arg, 'c') }); option >= 0 {
			for _, start := range operandStarts(args[option+1:]) {
				s.script(args[option+1+start], depth)
			}
		}
	case "eval":
		s.script(strings.Join(args, " "), depth)
	case "trap":
		for _, start := range operandStarts(args) {
			s.script(args[start], depth)
		}
	case "env":
		s.launched(args, depth, "S", "split-string")
	case "omx":
		if len(args) > 0 && args[0] == "sparkshell" {
			s.launched(args[1:], depth, "shell")
		}
	case "omx-sparkshell":
		s.launched(args, depth, "shell")
	case "command":
		if len(args) > 0 && !strings.EqualFold(args[0], "-v") { // which only looks the name up
			s.launched(args, depth)
		}
	case "sudo", "doas", "exec", "builtin", "nohup", "nice", "time", "timeout", "setsid", "stdbuf", "xargs":
		s.launched(args, depth)
	}
}

// add records argv, and reports whether it is new.
func (s *search) add(argv []string) bool {
	key := strings.Join(argv, "\x00")
	if s.seen[key] {
		return false
	}
	if s.seen == nil {
		s.seen = map[string]bool{}
	}
	s.seen[key] = true
	s.commands = append(s.commands, argv)
	return true
}

// launched follows the arguments of a program that runs the command after its
// own options, or the script that is the value of one of scriptOptions.
func (s *search) launched(args []string, depth int, scriptOptions ...string) {
	starts := operandStarts(args)
	options := args
	for _, start := range starts {
		if !isSetting(args[start]) {
			s.command(args[start:], depth)
		}
		options = args[:start]
	}
	for i, option := range options {
		name, value, inline := strings.Cut(strings.TrimLeft(option, "-"), "=")
		if !strings.HasPrefix(option, "-") || !slices.Contains(scriptOptions, name) {
			continue
		}
		if !inline && i+1 < len(args) {
			value = args[i+1]
		}
		s.script(value, depth)
	}
}

// operandStarts returns each place where the first operand may be. Without
// knowing a program's options, a word after one is either its value or the
// operand, so both readings count.
func operandStarts(args []string) []int {
	var starts []int
	afterOption := false
	for i, arg := range args {
		if strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "+") {
			afterOption = arg != "--" && !strings.Contains(arg, "=")
			continue
		}
		starts = append(starts, i)
		if !afterOption && !isSetting(arg) {
			break
		}
		afterOption = false
	}
	return starts
}

// isSetting reports an assignment, or a number such as timeout's duration.
func isSetting(arg string) bool {
	_, err := strconv.ParseFloat(strings.TrimRight(arg, "smhd"), 64)
	return err == nil || strings.Contains(arg, "=")
}

// hasShortOption reports whether arg is a group of one-letter options with letter in it.
func hasShortOption(arg string, letter rune) bool {
	return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.ContainsRune(arg, letter)
}
