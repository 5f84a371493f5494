// Package gitignore applies git's ignore rules without starting git.
package gitignore

import (
	"path"
	"slices"
	"strings"
)

// Rules is the rules of one ignore file, and through outer those that it overrides. Nil ignores nothing.
type Rules struct {
	rules []rule
	depth int // how many names lead to the file's folder
	outer *Rules
}

func (s *Rules) with(rules []rule, depth int) *Rules {
	if len(rules) == 0 {
		return s
	}
	return &Rules{rules: rules, depth: depth, outer: s}
}

// Of returns the rules of an ignore file that has these lines.
func Of(lines ...string) *Rules {
	return (*Rules)(nil).with(parseRules(strings.Join(lines, "\n")), 0)
}

// Ignores applies the last rule that matches the path made of names.
func (s *Rules) Ignores(names []string, isDir bool) bool {
	for ; s != nil; s = s.outer {
		for _, r := range slices.Backward(s.rules) {
			if (isDir || !r.dirOnly) && r.matches(names[s.depth:]) {
				return !r.negated
			}
		}
	}
	return false
}

// rule is one line of an ignore file, as gitignore(5) defines it.
type rule struct {
	globs    []glob
	anchored bool // otherwise its one glob applies to a name at any depth
	negated  bool
	dirOnly  bool
}

func parseRules(text string) []rule {
	var rules []rule
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		trimmed := strings.TrimRight(line, " ")
		if trimmed != line && strings.HasSuffix(trimmed, `\`) {
			trimmed += " "
		}
		if trimmed != "" && trimmed[0] != '#' {
			rules = append(rules, parseRule(trimmed))
		}
	}
	return rules
}

func parseRule(line string) rule {
	var r rule
	line, r.negated = strings.CutPrefix(line, "!")
	line, r.dirOnly = strings.CutSuffix(line, "/")
	r.anchored = strings.Contains(line, "/")
	for part := range strings.SplitSeq(strings.TrimPrefix(line, "/"), "/") {
		r.globs = append(r.globs, newGlob(part))
	}
	if r.anchored && r.globs[len(r.globs)-1].anyDepth {
		// "a/**" matches what is inside a, and not a itself.
		r.globs = append(r.globs, newGlob("*"))
	}
	return r
}

func (r rule) matches(names []string) bool {
	if !r.anchored {
		return r.globs[0].matches(names[len(names)-1])
	}
	// On a mismatch, the latest "**" takes one more name.
	next, retryGlob, retryName := 0, -1, 0
	for at := 0; at < len(names); {
		switch {
		case next < len(r.globs) && r.globs[next].anyDepth:
			next++
			retryGlob, retryName = next, at
		case next < len(r.globs) && r.globs[next].matches(names[at]):
			next++
			at++
		case retryGlob >= 0:
			retryName++
			next, at = retryGlob, retryName
		default:
			return false
		}
	}
	return next == len(r.globs)
}

// glob matches one name of a path.
type glob struct {
	pattern  string // in the syntax of path.Match
	suffix   string // plain text that every match ends with
	anyDepth bool
}

func newGlob(pattern string) glob {
	return glob{
		pattern:  translateClasses(pattern),
		suffix:   pattern[strings.LastIndexAny(pattern, `*?[]\`)+1:],
		anyDepth: len(pattern) > 1 && strings.Trim(pattern, "*") == "",
	}
}

func (g glob) matches(name string) bool {
	if len(g.suffix) == len(g.pattern) {
		return name == g.pattern
	}
	if !strings.HasSuffix(name, g.suffix) {
		return false
	}
	matched, _ := path.Match(g.pattern, name) // A malformed pattern matches nothing, as in git.
	return matched
}

// translateClasses rewrites the forms of [...] that git takes and path.Match does not.
func translateClasses(pattern string) string {
	if !strings.Contains(pattern, "[") {
		return pattern
	}
	return strings.NewReplacer(
		`\\`, `\\`, `\[`, `\[`, `\-`, `\-`,
		"[:alnum:]", "a-zA-Z0-9", "[:alpha:]", "a-zA-Z", "[:digit:]", "0-9", "[:xdigit:]", "0-9a-fA-F",
		"[:lower:]", "a-z", "[:upper:]", "A-Z", "[:space:]", " \t\r\n", "[:blank:]", " \t",
		"[!]", `[^\]`, "[!-", `[^\-`, "[^-", `[^\-`, "[!", "[^", "[]", `[\]`, "[-", `[\-`, "-]", `\-]`,
	).Replace(pattern)
}
