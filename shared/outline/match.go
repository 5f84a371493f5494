package outline

import "bytes"

func matchGo(c cursor, at place) found {
	switch {
	case !at.direct:
		return found{}
	case at.group:
		return goSpec(c, at.outer)
	case at.outer != "":
		return goMember(c, at.outer)
	case c.takeWord("func"):
		return goFunc(c)
	}
	kind := Variable
	if c.takeWord("type") {
		kind = Type
	} else if !c.takeWord("var", "const") {
		return found{}
	}
	if c.peek() == '(' {
		return found{kind: kind}
	}
	return goSpec(c, kind)
}

func goSpec(c cursor, kind Kind) found {
	f := c.name(kind)
	if string(f.name) == "_" {
		return found{}
	}
	if f.kind == Type {
		if c.pos < len(c.code) && c.code[c.pos] == '[' {
			c.skipGroup('[', ']')
		}
		if c.seesWord("struct") {
			f.kind = Struct
		} else if c.seesWord("interface") {
			f.kind = Interface
		}
	}
	return f
}

func goMember(c cursor, outer Kind) found {
	f := c.name(Property)
	switch next := c.peek(); {
	case f.kind == "", next == 0, next == '.', string(f.name) == "_", outer == Interface && next != '(':
		return found{}
	case outer == Interface:
		f.kind = Method
	}
	return f
}

func goFunc(c cursor) found {
	if c.peek() != '(' {
		return c.name(Function)
	}
	receiver := cursor{pos: c.pos + 1}
	c.skipGroup('(', ')')
	receiver.code = c.code[:c.pos]
	f := c.name(Method)
	for range 2 { // the receiver's name, if any, and then its type
		receiver.take("*")
		if word := receiver.word(); len(word) > 0 {
			f.container = string(word)
		}
	}
	return f
}

func matchScript(c cursor, at place) found {
	if at.direct && at.outer.HasMembers() {
		return scriptMember(c)
	}
	if c.takeWord("const", "let", "var") {
		f := c.name(Function)
		if c.peek() == ':' {
			if i := bytes.Index(c.code[c.pos:], []byte(" = ")); i >= 0 {
				c.pos += i
			}
		}
		if c.take("=") && seesFunction(c) {
			return f
		}
		return found{}
	}
	if (at.outer != "" && at.outer != Variable) || c.seesWord("if", "for", "while", "switch", "catch", "function", "with") {
		return found{}
	}
	// What remains is a.b = function, and the methods of an object literal.
	f := c.dottedName(Function)
	switch {
	case f.container != "" && c.take("=") && seesFunction(c):
		return f
	case at.outer == Variable && f.kind != "" && seesMethodBody(c):
		f.kind = Method
		return f
	}
	return found{}
}

// seesMethodBody reports whether the name before c is that of a method in an object literal.
func seesMethodBody(c cursor) bool {
	if c.take(":") && seesFunction(c) {
		return true
	}
	return c.skipGroup('(', ')') && c.peek() == '{'
}

func scriptMember(c cursor) found {
	c.take("*")
	private := c.take("#")
	f := c.name(Property)
	if f.kind == "" {
		return f
	}
	if private {
		f.offset--
		f.name = c.code[f.offset:c.pos]
	}
	_ = c.take("?") || c.take("!")
	if next := c.peek(); next == '(' || next == '<' || (c.take("=") && seesFunction(c)) {
		f.kind = Method
	}
	return f
}

// seesFunction reports whether a JavaScript function expression comes next.
func seesFunction(c cursor) bool {
	c.takeWord("async")
	if c.seesWord("function") {
		return true
	}
	c.skipGroup('<', '>')
	if ahead := c; ahead.take("(") && (ahead.peek() == 0 || (ahead.take("{") && ahead.peek() == 0)) {
		return true // the parameters follow on lines of their own
	}
	if c.skipGroup('(', ')') {
		return c.sees("=>") || c.sees(":")
	}
	return len(c.word()) > 0 && c.sees("=>")
}

// seesImport reports whether a variable's value comes next, and is a module or a
// member of one, as in `= require("m").x` or `= await import("m")`.
func seesImport(c cursor) bool {
	if !c.take("=") {
		return false
	}
	c.takeWord("await")
	if !c.takeWord("require", "import") {
		return false
	}
	if !c.skipGroup('(', ')') && c.peek() != '"' && c.peek() != '\'' {
		return false
	}
	return bytes.IndexByte(c.code[c.pos:], '(') < 0
}

func matchPython(c cursor, at place) found {
	if !at.direct || c.seesWord("else", "try", "finally", "except", "lambda") {
		return found{}
	}
	if f := c.name(Variable); c.seesAssignment() || (c.take(":") && c.peek() != 0 && c.peek() != '=') {
		return f
	}
	return found{}
}

func matchRust(c cursor, at place) found {
	switch {
	case c.takeWord("impl"):
		return rustImpl(c)
	case c.take("macro_rules!"):
		return c.name(Function)
	case at.direct && (at.outer == Struct || at.outer == Enum):
		return c.name(Property)
	}
	return found{}
}

// rustImpl names an impl block after the type that it is for.
func rustImpl(c cursor) found {
	if !bytes.ContainsAny(c.code[c.pos:min(c.pos+1, len(c.code))], " <") {
		return found{}
	}
	c.skipGroup('<', '>')
	if i := bytes.Index(c.code[c.pos:], []byte(" for ")); i >= 0 {
		c.pos += i + len(" for ")
	}
	if c.take("&") && c.take("'") {
		c.word()
	}
	c.takeWord("mut", "dyn")
	f := c.dottedName(Impl)
	return found{kind: Impl, name: f.name, offset: f.offset}
}

func matchRuby(c cursor, at place) found {
	if ahead := c; ahead.takeWord("class") && ahead.take("<<") {
		return found{kind: Class}
	}
	if c.takeWord("def") {
		c.peek() // moves past the spaces
		if c.pos < len(c.code) && !IsWordByte(c.code[c.pos]) {
			return c.extend(found{kind: Function, offset: c.pos}, []byte("+-*/%<=>![]~^&|@"))
		}
		return found{}
	}
	if f := c.name(Variable); at.direct && f.kind != "" && f.name[0]-'A' < 26 && c.seesAssignment() {
		return f
	}
	return found{}
}

func matchPHP(c cursor, at place) found {
	if !at.direct || !at.outer.HasMembers() || c.seesWord("function", "const", "case", "use") {
		return found{}
	}
	dollar := bytes.IndexByte(c.code[c.pos:], '$')
	if dollar < 0 {
		return found{}
	}
	c.pos += dollar + 1
	return c.name(Property)
}

func matchKotlin(c cursor, at place) found {
	if ahead := c; ahead.takeWord("object") && !IsWordByte(ahead.peek()) && at.direct {
		return found{kind: Class} // a companion without a name
	}
	if f := c.name(Property); at.direct && at.outer == Enum && f.kind != "" && f.name[0]-'A' < 26 {
		return f
	}
	return found{}
}

func matchSwift(c cursor, at place) found {
	if at.direct && c.seesWord("init", "deinit", "subscript") {
		return c.name(Function)
	}
	return found{}
}

func matchLua(c cursor, at place) found {
	f := c.dottedName(Function)
	if f.kind == "" || !c.seesAssignment() || seesImport(c) {
		return found{}
	}
	c.take("=")
	if c.seesWord("function") {
		return f
	}
	if at.outer == "" && !at.indented {
		f.kind = Variable
		return f
	}
	return found{}
}

func matchShell(c cursor, at place) found {
	announced := c.takeWord("function")
	f := c.name(Function)
	if f.kind == "" {
		return f
	}
	if at.outer == "" && !at.indented && c.pos < len(c.code) && c.code[c.pos] == '=' {
		f.kind = Variable
		return f
	}
	for c.pos < len(c.code) && (IsWordByte(c.code[c.pos]) || bytes.IndexByte([]byte("-:."), c.code[c.pos]) >= 0) {
		c.pos++
	}
	f.name = c.code[f.offset:c.pos]
	if announced || (c.take("(") && c.take(")")) {
		return f
	}
	return found{}
}
