package guard

import (
	"cmp"
	"slices"
	"strings"
)

// arguments is a command's arguments, sorted by what they are.
type arguments struct {
	flags    []flag
	operands []string
	dashesAt int // how many operands came before "--", or -1 without one
}

type flag struct {
	name     string
	value    string
	hasValue bool
}

func listed(list, name string) bool { return slices.Contains(strings.Fields(list), name) }

func (s syntax) takesValue(name string) bool { return listed(s.valued, name) || listed(s.pathed, name) }

// parse reads arguments in the manner of getopt_long, without abbreviations.
func (s syntax) parse(program string, words []string) (arguments, error) {
	args := arguments{dashesAt: -1}
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		switch {
		case args.dashesAt >= 0 || word == "-" || !strings.HasPrefix(word, "-"):
			args.operands = append(args.operands, word)
		case word == "--":
			args.dashesAt = len(args.operands)
		default:
			for _, f := range s.flagsIn(word) {
				if s.takesValue(f.name) && !f.hasValue {
					if len(words) == 0 {
						return args, refuse("%s %s needs a value", program, f.name)
					}
					f.value, f.hasValue, words = words[0], true, words[1:]
				}
				if !s.allows(f) {
					return args, s.refuseFlag(program, f.name)
				}
				f.name = cmp.Or(s.respelled[f.name], f.name)
				args.flags = append(args.flags, f)
			}
		}
	}
	return args, nil
}

// flagsIn splits one word, which may bundle short flags and end in a value.
func (s syntax) flagsIn(word string) []flag {
	if strings.HasPrefix(word, "--") {
		name, value, hasValue := strings.Cut(word, "=")
		return []flag{{name, value, hasValue}}
	}
	if s.number != "" && strings.Trim(word[1:], "0123456789") == "" {
		return []flag{{s.number, word[1:], true}}
	}
	var flags []flag
	for i, letter := range word[1:] {
		name := "-" + string(letter)
		if s.takesValue(name) || listed(s.optional, name) {
			value := word[i+2:]
			return append(flags, flag{name, value, value != ""})
		}
		flags = append(flags, flag{name: name})
	}
	return flags
}

func (s syntax) allows(f flag) bool {
	return s.takesValue(f.name) || listed(s.optional, f.name) || (listed(s.switches, f.name) && !f.hasValue)
}

func (s syntax) refuseFlag(program, name string) error {
	if advice := insteadOf(program, name); advice != "" {
		return refuse("%s %s is not allowed: %s", program, name, advice)
	}
	allowed := strings.Fields(strings.Join([]string{s.switches, s.valued, s.optional, s.pathed}, " "))
	if !strings.HasPrefix(name, "--") {
		allowed = slices.DeleteFunc(allowed, func(f string) bool { return strings.HasPrefix(f, "--") })
	}
	if len(allowed) == 0 {
		return refuse("%s takes no flags; put -- before text that starts with a dash", program)
	}
	if listed(s.missing, name) {
		return refuse("only GNU's %s has %s, and this system has BSD's; use one of: %s", program, name, strings.Join(allowed, " "))
	}
	return refuse("%s %s is not allowed; leave it out, or use one of: %s", program, name, strings.Join(allowed, " "))
}

func (a arguments) has(names ...string) bool {
	return slices.ContainsFunc(a.flags, func(f flag) bool { return slices.Contains(names, f.name) })
}

// flagWords spells the flags so that the program cannot read them otherwise than
// we did: one flag a word, with its value attached wherever that keeps it whole.
func (a arguments) flagWords() []string {
	var words []string
	for _, f := range a.flags {
		switch {
		case !f.hasValue:
			words = append(words, f.name)
		case strings.HasPrefix(f.name, "--"):
			words = append(words, f.name+"="+f.value)
		case f.value == "" || f.value[0] == '=':
			words = append(words, f.name, f.value)
		default:
			words = append(words, f.name+f.value)
		}
	}
	return words
}
