package outline

import "bytes"

// matchTyped recognises the members of Java and C#, which start with a type.
func matchTyped(c cursor, at place) found {
	if !at.direct || !at.outer.HasMembers() || c.seesWord("class", "record", "struct", "interface", "enum") {
		return found{}
	}
	return declarator(c, at)
}

func matchC(c cursor, at place) found {
	if !at.direct {
		return found{}
	}
	if at.group && at.outer != Module && c.take("}") { // the end of "typedef struct {"
		return c.name(Type)
	}
	if c.takeWord("template") {
		c.skipGroup('<', '>')
	}
	start := c
	switch word := string(c.word()); word {
	case "namespace":
		if f := c.dottedName(Module); f.kind != "" || c.peek() == '{' {
			return found{kind: Module, name: f.name, offset: f.offset, container: f.container}
		}
		return found{}
	case "extern":
		opened := c.take(`"`) // the text between the quotes has been blanked
		if opened && c.take(`"`) && (c.peek() == '{' || c.peek() == 0) {
			return found{kind: Module}
		}
	case "using":
		if f := c.name(Type); c.seesAssignment() {
			return f
		}
		return found{}
	case "typedef":
		return typedef(c)
	case "friend", "public", "private", "protected", "static_assert":
		return found{}
	}
	if f := aggregate(start); f.kind != "" {
		return f
	}
	return declarator(start, at)
}

// aggregate recognises the head of a struct, class, union or enum that has a body.
func aggregate(c cursor) found {
	var kind Kind
	switch string(c.word()) {
	case "struct", "union":
		kind = Struct
	case "class":
		kind = Class
	case "enum":
		kind = Enum
		c.takeWord("class", "struct")
	default:
		return found{}
	}
	f := found{kind: kind}
	for IsWordByte(c.peek()) && !c.takeWord("final") { // an export macro may stand before the name
		f = c.dottedName(kind)
		if f.kind == "" {
			return f
		}
	}
	c.skipGroup('<', '>')
	if next := c.peek(); next == 0 || next == '{' || next == ':' {
		return f
	}
	return found{}
}

func typedef(c cursor) found {
	text := bytes.TrimRight(c.code, " \t\r")
	if !bytes.HasSuffix(text, []byte(";")) {
		return aggregate(c)
	}
	if i := bytes.Index(c.code[c.pos:], []byte("(*")); i >= 0 {
		c.pos += i + len("(*")
		return c.name(Type)
	}
	c.pos = max(c.pos, bytes.LastIndexByte(text, '}')+1)
	var last found
	for bytes.IndexByte([]byte(";([,\x00"), c.peek()) < 0 {
		if f := c.name(Type); f.kind != "" {
			last = f
		} else if !c.skipGroup('<', '>') && c.peek() != 0 {
			c.pos++
		}
	}
	return last
}

// declarator finds the name in "type name(" or "type name =".
func declarator(c cursor, at place) found {
	var last found
	names := 0
	for {
		switch next := c.peek(); {
		case c.seesWord("return", "throw", "throws", "operator", "implements", "extends", "where"):
			return found{}
		case c.takeWord("__attribute__", "__declspec", "alignas"):
			c.skipGroup('(', ')')
		case IsWordByte(next), next == '~':
			last, names = declaredName(&c), names+1
			if last.kind == "" {
				return last
			}
		case next == '<':
			c.skipGroup('<', '>')
		case next == '[':
			c.skipGroup('[', ']')
		case next == '*', next == '&', next == '?':
			c.pos++
		case next == '(' && names == 0:
			c.skipGroup('(', ')') // a tuple as the type
		case next == '(':
			return callable(c, last, names, at)
		case names > 1 && (next == '=' || next == ';' || next == ','),
			names > 1 && next == '{' && at.outer.HasMembers(),
			names == 1 && at.outer == Enum:
			return last
		default:
			return found{}
		}
	}
}

func declaredName(c *cursor) found {
	start := c.pos
	destructor := c.take("~")
	f := c.dottedName(Variable)
	if ahead := *c; f.kind != "" && ahead.take("::") && ahead.sees("~") {
		start, destructor = ahead.pos, true
		f.container = Qualify(f.container, string(f.name))
		ahead.take("~")
		ahead.word()
		*c = ahead
	}
	if destructor {
		f.name, f.offset = c.code[start:c.pos], start
	}
	return f
}

// callable decides what "name(" is, with c at the bracket.
func callable(c cursor, f found, names int, at place) found {
	isMacro := names == 1 && !bytes.ContainsAny(f.name, "abcdefghijklmnopqrstuvwxyz")
	switch {
	case c.take("(*"):
		return c.name(Variable)
	case isMacro && at.outer == Enum:
		return f
	case isMacro:
		return found{}
	case f.container != "":
		f.kind = Method
	default:
		f.kind = Function
	}
	return f
}
