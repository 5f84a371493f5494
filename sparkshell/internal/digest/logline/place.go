package logline

import (
	"strings"

	"omx/sparkshell/internal/digest/has"
)

// Place returns the first source position in the line, such as "a/b.go:12:3"
// or "B.cs(5,19)", or "" if there is none.
func (l *Line) Place() string {
	body := l.Body[:min(len(l.Body), readLimit)]
	for at := 1; at+1 < len(body); at++ {
		if body[at] != ':' && body[at] != '(' {
			continue
		}
		if !isDigit(body[at+1]) && !fits(body[at:], ":[0") {
			continue
		}
		start := strings.LastIndexAny(body[:at], " \t(['\"`=") + 1
		if !IsFileName(body[start:at]) {
			continue
		}
		rest := strings.TrimLeft(body[at+1:], "[0123456789:,")
		if body[at] == '(' || body[at+1] == '[' {
			if !has.Prefix(rest, ")", "]") {
				continue
			}
			rest = rest[1:]
		}
		return strings.TrimRight(body[start:len(body)-len(rest)], ":,[")
	}
	return ""
}

// IsFileName reports whether s looks like the path of a file.
func IsFileName(s string) bool {
	if has.Suffix(s, "Makefile", "Dockerfile", "Rakefile") {
		return true
	}
	dot := strings.LastIndexByte(s, '.')
	if dot < 1 || dot == len(s)-1 || len(s)-dot > 8 || !isLetter(s[dot+1]) || strings.ContainsAny(s[dot:], "/:") {
		return false
	}
	return !has.Suffix(s, ".com", ".org", ".net", ".io", ".local") && !has.Prefix(s, "http:", "https:")
}
