package cmdline

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	maxDepth = 16
	maxWords = 2_000_000 // over all commands found
)

// ErrTooNested is the Limit of a command line that was not searched to its end.
var ErrTooNested = fmt.Errorf("the command is nested more than %d deep, or has more than %d words", maxDepth, maxWords)

// Reach collects commands and all that they may visibly start, launchers included. Where
// Describe takes the likeliest reading of a launcher's options, Reach takes every reading.
type Reach struct {
	Commands [][]string // each once
	Unread   error      // from the first script that did not parse
	Limit    error      // ErrTooNested, or nil

	seen  map[string]bool
	words int
}

// Add adds a command.
func (r *Reach) Add(argv []string) { r.command(argv, 0) }

// AddScript adds each command of a bash script.
func (r *Reach) AddScript(script string) { r.script(script, 0) }

func (r *Reach) script(script string, depth int) {
	calls, err := Calls(script)
	r.Unread = cmp.Or(r.Unread, err)
	for _, call := range calls {
		r.command(call.Words, depth)
	}
}

func (r *Reach) command(argv []string, depth int) {
	if len(argv) == 0 || r.Limit != nil {
		return
	}
	r.words += len(argv)
	if depth > maxDepth || r.words > maxWords {
		r.Limit = ErrTooNested
	}
	if !r.record(argv) {
		return
	}
	p, _ := lookUp(argv[0])
	u, _, args := p.find(argv[1:], false)
	if u.launch == nil || u.launch.elsewhere {
		return
	}
	for _, found := range []launched{u.launch.targets(p, args), u.launch.otherReadings(args)} {
		for _, argv := range found.commands {
			r.command(argv, depth+1)
		}
		for _, script := range found.scripts {
			r.script(script, depth+1)
		}
	}
}

// record reports whether argv is new.
func (r *Reach) record(argv []string) bool {
	key := strings.Join(argv, "\x00")
	if r.seen[key] {
		return false
	}
	if r.seen == nil {
		r.seen = map[string]bool{}
	}
	r.seen[key] = true
	r.Commands = append(r.Commands, argv)
	return true
}

// otherReadings returns what the launcher runs if the table is wrong about which of its
// options take a value, as it may be for another system's version of the program.
func (l *launcher) otherReadings(args []string) launched {
	var found launched
	switch l.form {
	case shellScript:
		if option := slices.IndexFunc(args, isScriptOption); option >= 0 {
			args = args[option+1:]
			for _, start := range operandStarts(args) {
				found.scripts = append(found.scripts, args[start])
			}
		}
	case afterOperands:
		options := args
		for _, start := range operandStarts(args) {
			if !isSetting(args[start]) {
				found.commands = append(found.commands, args[start:])
			}
			options = args[:start+1]
		}
		if script, ok := optionValue(l.options, options); ok {
			found.scripts = append(found.scripts, script)
		}
	}
	return found
}

// operandStarts returns each place where the first operand may be: a word after an
// option is either its value or the operand.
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
