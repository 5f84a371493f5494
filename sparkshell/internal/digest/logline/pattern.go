package logline

import (
	"regexp"
	"strings"
)

// Pattern is a regular expression over a line's body. It is compiled and run
// only for lines that hold its hint, so a long table of patterns costs little.
type Pattern struct {
	hint, expr string
	letters    uint64
	compiled   *regexp.Regexp
}

// NewPattern returns the pattern for expr. Every match must contain hint.
func NewPattern(hint, expr string) Pattern {
	return Pattern{hint: hint, expr: expr, letters: letterSet(hint)}
}

// Match returns the text of the first group, or "" if the expression has none,
// and whether the line matches.
func (p *Pattern) Match(l *Line) (group string, ok bool) {
	if l.letters&p.letters != p.letters {
		return "", false
	}
	return p.match(l.Body)
}

func (p *Pattern) match(body string) (group string, ok bool) {
	const longest = 1000
	if p.expr == "" || !strings.Contains(body, p.hint) {
		return "", false
	}
	if p.compiled == nil {
		p.compiled = regexp.MustCompile(p.expr)
	}
	groups := p.compiled.FindStringSubmatch(body[:min(len(body), longest)])
	if len(groups) > 1 {
		return groups[1], true
	}
	return "", groups != nil
}

// Matches reports whether the line matches.
func (p *Pattern) Matches(l *Line) bool {
	_, ok := p.Match(l)
	return ok
}

// letterSet has a bit for each punctuation mark, digit and capital in s, and
// one for all bytes outside ASCII. Small letters are too common to tell lines apart.
func letterSet(s string) uint64 {
	var set uint64
	for i := range len(s) {
		if c := s[i]; c >= 0x80 {
			set |= 1
		} else {
			set |= 1 << (c - ' ') &^ 1 // a shift past 63 gives zero
		}
	}
	return set
}
