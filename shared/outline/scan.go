package outline

import (
	"bytes"
	"slices"
)

// maxNesting bounds the chain of containers, and with it the length of their names.
const maxNesting = 32

// found is what a matcher made of a line. Its kind is empty if that is nothing.
type found struct {
	kind      Kind
	name      []byte // empty for a group, such as Go's `const (`, that only holds definitions
	offset    int
	container string
}

// place is where a line stands.
type place struct {
	outer    Kind // of the innermost open definition, if any
	group    bool // which is a nameless group
	direct   bool // the line is at the level of that definition's members, or at the top level
	indented bool
}

// open is a definition whose end has not been seen.
type open struct {
	index         int // in scanner.definitions, or -1 for a group
	kind          Kind
	path          string
	depth, indent int
	hasBody       bool // its opening brace has been seen
	finished      bool
}

// scanner walks the lines of masked code.
type scanner struct {
	lang         *language
	source, code []byte
	definitions  []Definition
	stack        []open
	depth        int   // of brackets
	conditionals []int // the depth at each open #if
	line         int
	lastCodeLine int
	lastByte     byte // of that line
}

func (s *scanner) run() []Definition {
	for start := 0; start < len(s.code); {
		end := lineEnd(s.code, start)
		s.line++
		c := cursor{code: s.code[:end], pos: start}
		switch first := c.peek(); {
		case first == '#' && s.lang.preprocessed:
			end = s.directive(c)
		case first != 0 || s.code[start] == inString:
			s.codeLine(c, start)
		}
		start = end + 1
	}
	for len(s.stack) > 0 {
		s.pop()
	}
	return s.definitions
}

func (s *scanner) codeLine(c cursor, start int) {
	if s.code[start] != inString {
		indent := c.pos - start
		if s.code[start] == '\r' {
			indent = 0 // after a byte order mark
		}
		if s.lang.indented && s.lang.name != "scala" && c.seesWord("def") {
			s.depth = 0 // recover from a bracket that was never closed
		}
		for len(s.stack) > 0 && !s.continues(&s.stack[len(s.stack)-1], c, indent) {
			s.pop()
		}
		if f := s.match(c, s.place(indent)); f.kind != "" && len(s.stack) < maxNesting {
			s.push(f, c.pos, indent)
		}
	}
	text := bytes.TrimRight(c.code[c.pos:], " \t\r")
	s.countBrackets(text)
	s.lastCodeLine, s.lastByte = s.line, 0
	if len(text) > 0 {
		s.lastByte = text[len(text)-1]
	}
	if len(s.stack) == 0 || s.lang.indented {
		return
	}
	top := &s.stack[len(s.stack)-1]
	if s.depth <= top.depth {
		top.finished = s.lastByte == '}' || s.lastByte == ';'
	} else if !top.hasBody {
		top.hasBody = top.index < 0 || bytes.IndexByte(text, '{') >= 0
	}
}

func (s *scanner) countBrackets(text []byte) {
	if s.lang.name == "shell" { // a case pattern closes a bracket that was never opened
		s.depth = max(0, s.depth+bytes.Count(text, []byte("{"))-bytes.Count(text, []byte("}")))
		return
	}
	change := 0
	for _, b := range text {
		change += int(bracketDepth[b])
	}
	s.depth = max(0, s.depth+change)
}

// continues reports whether the line at c still belongs to a definition.
func (s *scanner) continues(o *open, c cursor, indent int) bool {
	switch {
	case s.depth > o.depth:
		return true
	case o.finished, s.depth < o.depth:
		return false
	case s.lastByte == '\\', c.peek() == '{' && !s.lang.indented:
		return true
	case indent > o.indent:
		return s.lang.indented || bracketDepth[c.peek()] >= 0
	case indent == o.indent && c.seesWord(s.lang.continuers...):
		o.finished = c.seesWord("end")
		return true
	default:
		return false
	}
}

func (s *scanner) place(indent int) place {
	at := place{direct: s.depth == 0, indented: indent > 0}
	if len(s.stack) > 0 {
		top := &s.stack[len(s.stack)-1]
		at.outer, at.group = top.kind, top.index < 0
		if s.lang.indented {
			at.direct = s.depth == top.depth || (s.lang.name == "scala" && s.depth == top.depth+1)
		} else {
			at.direct = s.depth == top.depth+1 && top.hasBody
		}
		at.direct = at.direct && (at.group || at.outer == Module || at.outer.HasMembers())
	}
	return at
}

func (s *scanner) match(c cursor, at place) found {
	if !at.direct && !s.lang.nests && at.outer != "" {
		return found{}
	}
	s.skipModifiers(&c)
	if s.lang.match != nil {
		if f := s.lang.match(c, at); f.kind != "" {
			return f
		}
	}
	kind := s.keyword(&c)
	if kind == "" {
		return found{}
	}
	// The second word decides in "const fn" and "class func", but not in "enum class".
	if ahead := c; kind != Function || s.lang.name == "kotlin" {
		if second := s.keyword(&ahead); second != "" && IsWordByte(ahead.peek()) {
			c = ahead
			if kind != Enum {
				kind = second
			}
		}
	}
	if (kind == Variable || kind == Property) && !at.direct {
		return found{}
	}
	return s.nameAfterKeyword(c, kind)
}

func (s *scanner) keyword(c *cursor) Kind {
	word := c.word()
	for _, k := range s.lang.keywords {
		if k.word == string(word) {
			return k.kind
		}
	}
	return ""
}

func (s *scanner) nameAfterKeyword(c cursor, kind Kind) found {
	if kind == Function {
		_ = c.take("*") || c.take("&") || c.skipGroup('<', '>')
	}
	c.takeWord("mut")
	if kind == Module && s.lang.name != "ruby" {
		f := c.dottedName(kind)
		f.name, f.container = []byte(Qualify(f.container, string(f.name))), ""
		f.offset = max(0, c.pos-len(f.name))
		return f
	}
	if !s.lang.dottedNames {
		if f := c.name(kind); kind != Variable || !seesImport(c) {
			return f
		}
		return found{}
	}
	f := c.dottedName(kind)
	if f.kind == Function && (s.lang.name == "ruby" || s.lang.name == "elixir") {
		f = c.extend(f, []byte("?!="))
	}
	return f
}

// skipModifiers moves past annotations, and words such as "public" or "pub(crate)".
func (s *scanner) skipModifiers(c *cursor) {
	for {
		ahead := *c
		switch first := ahead.peek(); {
		case first == '@' && !s.lang.indented:
			ahead.pos++
			if ahead.seesWord("interface") {
				*c = ahead
				return
			}
			ahead.dottedName(Variable)
			ahead.skipGroup('(', ')')
		case first == '[' && s.lang.preprocessed, first == '#' && ahead.sees("#["):
			ahead.take("#")
			ahead.skipGroup('[', ']')
		case slices.Contains(s.lang.modifiers, string(ahead.word())):
			if ahead.pos < len(ahead.code) && ahead.code[ahead.pos] > ' ' {
				_ = ahead.skipGroup('(', ')') || ahead.skipGroup('[', ']')
			}
			if ahead.take(`"`) { // extern "C"
				ahead.take(`"`)
			}
			if next := ahead.peek(); !IsWordByte(next) && bytes.IndexByte([]byte("$#*<?@(~\\"), next) < 0 {
				return
			}
		default:
			return
		}
		*c = ahead
	}
}

func (s *scanner) push(f found, start, indent int) {
	o := open{index: -1, kind: f.kind, depth: s.depth, indent: indent}
	var outer open
	if len(s.stack) > 0 {
		outer = s.stack[len(s.stack)-1]
	}
	o.path = outer.path
	if len(f.name) > 0 {
		d := Definition{
			Name: string(f.name), Kind: f.kind.Within(outer.kind), Container: Qualify(outer.path, f.container),
			Line: s.line, Offset: f.offset, Signature: Signature(s.source[start:s.headEnd(start, f.kind)]),
		}
		o.index = len(s.definitions)
		if d.Kind != Property {
			o.path = Qualify(d.Container, d.Name)
		}
		s.definitions = append(s.definitions, d)
	}
	s.stack = append(s.stack, o)
}

// headEnd finds the end of a definition's head: its body, or else the end of
// the line on which a function's parameters close.
func (s *scanner) headEnd(start int, kind Kind) int {
	depth, end := 0, start
	for i := start; i < min(len(s.code), start+4*maxSignature); i++ {
		switch b := s.code[i]; {
		case b == '{' && depth == 0 && s.code[max(i, 1)-1] <= ' ',
			b == '\n' && (depth <= 0 || kind == Variable || kind == Property):
			return end
		case b > ' ':
			depth += int(bracketDepth[b])
			end = i + 1
		}
	}
	return end
}

func (s *scanner) pop() {
	if top := s.stack[len(s.stack)-1]; top.index >= 0 {
		s.definitions[top.index].EndLine = s.lastCodeLine
	}
	s.stack = s.stack[:len(s.stack)-1]
}

// directive reads a preprocessor line with its continuations, and returns their end.
func (s *scanner) directive(c cursor) int {
	start, end, line := c.pos, len(c.code), s.line
	for end < len(s.code) && bytes.HasSuffix(bytes.TrimRight(s.code[start:end], "\r"), []byte(`\`)) {
		end = lineEnd(s.code, end+1)
		s.line++
	}
	c.pos++
	switch last := len(s.conditionals) - 1; string(c.word()) {
	case "if", "ifdef", "ifndef":
		s.conditionals = append(s.conditionals, s.depth)
	case "else", "elif": // each branch may open the same bracket
		if last >= 0 {
			s.depth = s.conditionals[last]
		}
	case "endif":
		s.conditionals = s.conditionals[:max(last, 0)]
	case "define":
		f := c.name(Variable)
		if c.pos < len(c.code) && c.code[c.pos] == '(' {
			f.kind = Function
		}
		if len(f.name) > 0 {
			head := bytes.TrimRight(c.code[start:], " \t\r\\")
			s.definitions = append(s.definitions, Definition{
				Name: string(f.name), Kind: f.kind, Line: line, EndLine: s.line, Offset: f.offset,
				Signature: Signature(s.source[start : start+len(head)]),
			})
		}
	}
	return end
}
