package outline

import "slices"

// bracketDepth says how each byte changes the depth of brackets.
var bracketDepth = [256]int8{'(': 1, '[': 1, '{': 1, ')': -1, ']': -1, '}': -1}

// cursor reads one line of masked code. Its positions are offsets in the file.
type cursor struct {
	code []byte // the file up to the end of the line
	pos  int
}

// peek skips spaces and returns the next byte, or 0 at the end of the line.
func (c *cursor) peek() byte {
	for ; c.pos < len(c.code); c.pos++ {
		if b := c.code[c.pos]; b > ' ' {
			return b
		}
	}
	return 0
}

// sees reports whether text comes next.
func (c *cursor) sees(text string) bool {
	c.peek()
	return c.pos+len(text) <= len(c.code) && string(c.code[c.pos:c.pos+len(text)]) == text
}

// take moves past text if it comes next.
func (c *cursor) take(text string) bool {
	if !c.sees(text) {
		return false
	}
	c.pos += len(text)
	return true
}

// word moves past the next identifier, which may be empty.
func (c *cursor) word() []byte {
	c.peek()
	start := c.pos
	for c.pos < len(c.code) && (IsWordByte(c.code[c.pos]) || c.code[c.pos] == '$') {
		c.pos++
	}
	return c.code[start:c.pos]
}

// takeWord moves past the next identifier if it is one of words.
func (c *cursor) takeWord(words ...string) bool {
	ahead := *c
	if !slices.Contains(words, string(ahead.word())) {
		return false
	}
	*c = ahead
	return true
}

// seesWord reports whether one of words comes next.
func (c cursor) seesWord(words ...string) bool { return c.takeWord(words...) }

// skipGroup moves past a bracketed group if one opens here, or to the end of the line.
func (c *cursor) skipGroup(opener, closer byte) bool {
	if c.peek() != opener {
		return false
	}
	for depth := 0; c.pos < len(c.code); {
		b := c.code[c.pos]
		c.pos++
		if b == opener {
			depth++
		} else if b == closer && (b != '>' || c.code[c.pos-2] != '-') {
			depth--
			if depth == 0 {
				break
			}
		}
	}
	return true
}

// name reads an identifier as the name of a definition.
func (c *cursor) name(kind Kind) found {
	word := c.word()
	if len(word) == 0 || word[0]-'0' < 10 {
		return found{}
	}
	return found{kind: kind, name: word, offset: c.pos - len(word)}
}

// dottedName reads a name that may follow its container, as in a.b, a:b or A::b.
func (c *cursor) dottedName(kind Kind) found {
	last := c.name(kind)
	for parts := 1; last.kind != "" && parts < maxNesting; parts++ {
		ahead := *c
		ahead.skipGroup('<', '>')
		if !ahead.take("::") && !ahead.take(".") && !ahead.take(":") {
			break
		}
		separator := ahead.pos
		next := ahead.name(kind)
		if next.kind == "" || next.offset != separator || c.code[c.pos] <= ' ' {
			break
		}
		if string(last.name) != "self" {
			next.container = Qualify(last.container, string(last.name))
		}
		last, *c = next, ahead
	}
	return last
}

// extend adds to a name the bytes that follow it directly and are among marks.
func (c *cursor) extend(f found, marks []byte) found {
	for c.pos < len(c.code) && slices.Contains(marks, c.code[c.pos]) {
		c.pos++
	}
	f.name = c.code[f.offset:c.pos]
	return f
}

// seesAssignment reports whether a lone = comes next.
func (c *cursor) seesAssignment() bool {
	return c.sees("=") && !c.sees("==") && !c.sees("=>") && !c.sees("=~")
}
