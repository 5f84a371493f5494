package astgrep

import (
	"regexp"
	"slices"
	"strings"
)

// unboundVariable returns a variable that only the replacement has.
func unboundVariable(q Query) string {
	if q.Rewrite == nil {
		return ""
	}
	variable := regexp.MustCompile(`\$+[A-Z][A-Z0-9_]*`)
	captured := variable.FindAllString(q.Pattern, -1)
	for _, name := range variable.FindAllString(*q.Rewrite, -1) {
		if !slices.ContainsFunc(captured, func(c string) bool { return strings.TrimLeft(c, "$") == strings.TrimLeft(name, "$") }) {
			return name
		}
	}
	return ""
}

// isUnclosed recognises a mistake that ast-grep's parser passes over. Where strings
// or comments may hold a bracket, it cannot tell.
func isUnclosed(pattern string) bool {
	opened := strings.Count(pattern, "(") + strings.Count(pattern, "[") + strings.Count(pattern, "{")
	closed := strings.Count(pattern, ")") + strings.Count(pattern, "]") + strings.Count(pattern, "}")
	return opened > closed && !strings.ContainsAny(pattern, "\"'`/#")
}

// callInBody puts a pattern that is one call into a function. Alone, Go's grammar
// reads a.b($C) as a conversion and C's as a declaration, and no call would match.
func callInBody(q Query) (string, bool) {
	pattern := strings.TrimSpace(q.Pattern)
	callee, _, _ := strings.Cut(pattern, "(")
	if !strings.HasSuffix(pattern, ")") || callee == "" || strings.ContainsAny(callee, " \t\n=!&*+<{[") || !isOneChain(pattern) {
		return "", false
	}
	switch q.Language {
	case "go":
		return "func _() { " + pattern + " }", true
	case "c":
		return "void f() { " + pattern + "; }", true
	default:
		return "", false
	}
}

// isOneChain reports whether no operator stands between a pattern's brackets.
func isOneChain(pattern string) bool {
	depth := 0
	for _, r := range pattern {
		switch {
		case r == '(':
			depth++
		case r == ')':
			depth--
		case depth == 0 && strings.ContainsRune(" \n;,+-*/%&|^<>=", r):
			return false
		}
	}
	return true
}
