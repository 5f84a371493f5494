package guard

import (
	"errors"
	"os"
	"slices"
	"strings"

	"omx/shared/fault"
)

// Check checks one command, and returns the words to run in its place. They mean
// the same, spelled so that the program sees the flags and paths that we saw.
func (g *Guard) Check(words []string) ([]string, error) {
	if len(words) == 0 {
		return nil, refuse("the command is empty")
	}
	program := words[0]
	s, known := syntaxOf(program)
	if !known {
		return nil, refuse("%s is not allowed; use one of these, by bare name: %s", program, strings.Join(g.Programs(), ", "))
	}
	if isBSD(g.system, g.Locate(program)) {
		s = s.forBSD(program)
	}
	if s.operands == findExpression {
		if len(words) == 1 || opensExpression(words[1]) {
			words = slices.Insert(slices.Clone(words), 1, ".") // BSD's find needs a path
		}
		return words, g.checkFind(s, words[1:])
	}
	args, err := s.parse(program, words[1:])
	if err != nil {
		return nil, err
	}
	if err := s.settleOperands(program, &args); err != nil {
		return nil, err
	}
	for _, path := range s.pathsIn(args) {
		if err := g.checkPath(path); err != nil {
			return nil, err
		}
		if _, err := os.Stat(g.absolute(path)); err != nil && s.silent {
			return nil, fault.New(fault.InvalidInput, "%s: %v; a pattern with spaces needs quotes", path, errors.Unwrap(err))
		}
	}
	checked := slices.Concat(words[:1], s.always, args.flagWords())
	if slices.ContainsFunc(args.operands, isFlagLike) {
		checked = append(checked, "--")
	}
	return append(checked, args.operands...), nil
}

// isFlagLike includes the plus sign, because tail reads "+1f" as a flag.
func isFlagLike(word string) bool {
	return strings.HasPrefix(word, "-") || strings.HasPrefix(word, "+")
}

// settleOperands moves a search pattern among the flags, so that only paths are
// left, and makes sure that the program has something to read.
func (s syntax) settleOperands(program string, args *arguments) error {
	if s.operands == patternThenPaths && !args.has("-e", "--regexp", "-f", "--file", "--files", "--type-list") {
		if len(args.operands) == 0 {
			return refuse("%s needs a pattern, as in: %[1]s -n PATTERN PATH", program)
		}
		args.flags = append(args.flags, flag{"--regexp", args.operands[0], true})
		args.operands = args.operands[1:]
	}
	if !s.needsPath || len(args.operands) > 0 {
		return nil
	}
	if args.has("-r", "--recursive") {
		args.operands = []string{"."}
		return nil
	}
	return refuse("%s would read standard input, and there is none; name a file", program)
}

func (s syntax) pathsIn(args arguments) []string {
	if s.operands == plainText {
		return nil
	}
	paths := slices.Clone(args.operands)
	for _, f := range args.flags {
		if listed(s.pathed, f.name) {
			paths = append(paths, f.value)
		}
	}
	return paths
}

func opensExpression(word string) bool {
	return strings.HasPrefix(word, "-") || word == "(" || word == "!"
}

// checkFind checks the arguments of find: paths, and then an expression.
func (g *Guard) checkFind(s syntax, words []string) error {
	inExpression := false
	for i := 0; i < len(words); i++ {
		word := words[i]
		inExpression = inExpression || opensExpression(word)
		var err error
		switch {
		case !inExpression:
			err = g.checkPath(word)
		case listed(s.switches, word):
		case !s.takesValue(word):
			err = s.refuseFlag("find", word)
		case i+1 == len(words):
			err = refuse("find %s needs a value", word)
		default:
			i++
			if listed(s.pathed, word) {
				err = g.checkPath(words[i])
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
