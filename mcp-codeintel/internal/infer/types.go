package infer

import (
	"bytes"
	"slices"
	"strings"

	"omx/mcp-codeintel/internal/language"
	"omx/mcp-codeintel/internal/source"
	"omx/mcp-codeintel/internal/symbols"
	"omx/shared/outline"
)

// ending returns the value of the expression that ends before the offset end.
func (p *Project) ending(file *source.File, end int) Value {
	return p.nested(func() Value {
		code := bytes.TrimRight(file.Before(end), "?!")
		if len(code) == 0 {
			return Value{}
		}
		last := len(code) - 1
		if outline.IsWordByte(code[last]) || code[last] == '$' {
			_, start := file.WordAt(last)
			return p.valueOf(p.Resolve(file, start))
		}
		if strings.IndexByte("\"'`/", code[last]) >= 0 {
			return Value{Kind: Foreign}
		}
		open := file.Opening(last)
		switch {
		case open <= 0:
			return Value{}
		case code[last] == ')':
			return p.afterRoundBrackets(file, open)
		case !endsOperand(file.Code()[open-1]): // a list or an object, written out
			return Value{Kind: Foreign}
		}
		v := p.ending(file, open)
		v.isCollection = v.isCollection && code[last] != ']' // an element; else type arguments, or a literal's fields
		return v
	})
}

func endsOperand(b byte) bool { return outline.IsWordByte(b) || strings.IndexByte("$)]>!", b) >= 0 }

// afterRoundBrackets returns the value of a call, of a type assertion, or of an expression in brackets.
func (p *Project) afterRoundBrackets(file *source.File, open int) Value {
	before := file.Code()[open-1]
	switch {
	case before == '.' && !bytes.HasSuffix(file.Code()[:open], []byte("?.")), slices.Contains(p.Traits.TypeTakers, file.PreviousWord(open)):
		return p.typeAt(file, open+1)
	case !endsOperand(before):
		return p.starting(file, open+1)
	}
	callee := p.ending(file, open)
	if callee.Kind == Module { // one that exports a function as a whole, or a library
		callee = p.member(callee, language.DefaultExport)
	}
	if callee.Kind != Defined || isType(callee.Symbol.Definition) {
		return callee
	}
	if !symbols.IsFunction(callee.Symbol.Definition) {
		return Value{}
	}
	return p.resultOf(callee.Symbol)
}

// starting returns the value of the expression that starts at an offset.
func (p *Project) starting(file *source.File, start int) Value {
	end := endOfExpression(file, start)
	if rest, isCast := bytes.CutPrefix(file.After(end), []byte("as ")); isCast && file.Previous(start) != 'h' { // not "with x as"
		return p.typeAt(file, len(file.Text)-len(rest))
	}
	if first := file.After(start); bytes.HasPrefix(first, []byte("[]")) || bytes.HasPrefix(first, []byte("map[")) {
		return p.typeAt(file, start)
	}
	return p.ending(file, end)
}

// endOfExpression passes over one operand: names joined by dots, with their calls and indexes.
func endOfExpression(file *source.File, start int) int {
	code := file.Code()
	at := file.SkipBlanks(start)
	for _, prefix := range []string{"await ", "new ", "&", "*"} {
		if bytes.HasPrefix(code[at:], []byte(prefix)) {
			at = file.SkipBlanks(at + len(prefix))
		}
	}
	for at < len(code) {
		switch b := code[at]; {
		case outline.IsWordByte(b) || strings.IndexByte("$#?!\"'`", b) >= 0:
			at++
		case b == '.':
			at = file.SkipBlanks(at + 1)
		case file.Closing(at) > at && strings.IndexByte("([{<", b) >= 0:
			at = file.Closing(at) + 1
		case file.Next(at) == '.':
			at = file.SkipBlanks(at)
		default:
			return at
		}
	}
	return at
}

// valueOf turns a variable or a property into the value that it holds.
func (p *Project) valueOf(v Value) Value {
	s := v.Symbol
	switch {
	case v.Kind != Defined, isType(s.Definition), s.Kind == outline.Module:
		return v
	case IsAccessor(s):
		return p.resultOf(s)
	case symbols.IsFunction(s.Definition):
		return v
	}
	binding, ok := p.Language.Binding(s.File, s.Offset)
	switch {
	case !ok:
		return Value{}
	case binding.Kind == language.Opaque:
		return p.usualType(s.Name)
	case binding.Kind == language.Untyped:
		return Value{Kind: Untyped}
	case binding.Kind == language.Typed:
		return p.typeAt(s.File, binding.At)
	case s.Kind != "" && s.File.Next(binding.At) == '{': // an object, whose methods are listed as its members
		return v
	}
	value := p.starting(s.File, binding.At)
	if binding.Kind == language.Iterated && !value.isCollection {
		return Value{}
	}
	value.isCollection = value.isCollection && binding.Kind != language.Iterated
	return value
}

// usualType guesses the type of a callback's parameter, or of any other variable whose declaration
// says nothing, from the type that the project mostly gives to variables of that name.
func (p *Project) usualType(name string) Value {
	const maxVotes = 24
	if v, isKnown := p.usual[name]; isKnown {
		return v
	}
	p.usual[name] = Value{}
	votes, total := map[Value]int{}, 0
	for _, file := range p.filesWith(name + ": ") {
		if total == maxVotes {
			break
		}
		uses := p.Uses(file, name)
		i := slices.IndexFunc(uses, func(use int) bool {
			binding, ok := p.Language.Binding(file, use)
			return ok && binding.Kind == language.Typed
		})
		if i < 0 {
			continue
		}
		total++
		votes[p.valueOf(p.defined(file, uses[i]))]++
	}
	for v, count := range votes {
		if v.Kind == Defined && 2*count > total {
			p.usual[name] = v
		}
	}
	return p.usual[name]
}

// IsAccessor reports whether a method runs when its name is read, without a call.
func IsAccessor(s language.Symbol) bool {
	if s.Kind != outline.Method {
		return false
	}
	above := strings.TrimSpace(s.File.Lines(s.Line-2, s.Line-2))
	isProperty := strings.HasPrefix(above, "@") && (strings.HasSuffix(above, "property") || strings.HasSuffix(above, ".setter"))
	return isProperty || s.File.PreviousWord(s.Offset) == "get" || s.File.PreviousWord(s.Offset) == "set"
}

// resultOf goes by the result type, and without one by the function's last return.
func (p *Project) resultOf(function language.Symbol) Value {
	file := function.File
	if at, ok := p.Language.Result(function); ok {
		return p.typeAt(file, at)
	}
	for _, keyword := range slices.Backward(p.Uses(file, "return")) {
		if keyword > function.Offset && file.LineOf(keyword) < function.EndLine {
			return p.starting(file, keyword+len("return"))
		}
	}
	return Value{}
}

// typeAt reads the type that starts at an offset. It reads the text and not the code, since Python may quote a type.
func (p *Project) typeAt(file *source.File, at int) Value {
	return p.nested(func() Value {
		text := bytes.TrimLeft(file.Text[min(at, len(file.Text)):], " \t\r\n*&|\"'")
		for _, filler := range []string{"None |", "typeof ", "readonly "} {
			text = bytes.TrimLeft(bytes.TrimPrefix(text, []byte(filler)), " ")
		}
		at = len(file.Text) - len(text)
		if bytes.HasPrefix(text, []byte("...")) {
			return collectionOf(p.typeAt(file, at+len("...")))
		}
		if rest := bytes.TrimPrefix(text, []byte("map")); bytes.HasPrefix(rest, []byte("[")) {
			return collectionOf(p.typeAt(file, at+bytes.IndexByte(text, ']')+1))
		}
		v, name, end := p.dottedName(file, at)
		rest := file.Text[end:]
		switch hasArguments := len(rest) > 1 && (rest[0] == '[' || rest[0] == '<') && rest[1] != ']'; {
		case name == "Self" || name == "this":
			return p.self(file, at)
		case name == "Any" || name == "any":
			return Value{Kind: Untyped}
		case hasArguments && slices.Contains(p.Traits.TypeWrappers, name):
			return p.typeAt(file, end+1)
		case hasArguments && v.Kind == Foreign:
			return p.elementOf(file, end)
		case v.Kind == Defined && !isType(v.Symbol.Definition): // a type variable, or an alias
			return Value{}
		case bytes.HasPrefix(rest, []byte("[]")):
			return collectionOf(v)
		}
		return v
	})
}

// dottedName resolves a.b.c, and returns its last word and its end.
func (p *Project) dottedName(file *source.File, at int) (v Value, last string, end int) {
	last, start := file.WordAt(at)
	if last == "" || start != at {
		return Value{}, "", at
	}
	v = p.inScope(file, at, last)
	for end = at + len(last); end+1 < len(file.Text) && file.Text[end] == '.'; end += 1 + len(last) {
		last, _ = file.WordAt(end + 1)
		v = p.member(v, last)
	}
	return v, last, end
}

// elementOf takes a library's generic type for a collection of its last argument, as lists and maps are.
func (p *Project) elementOf(file *source.File, open int) Value {
	start := open + 1
	if closing := file.Closing(open); closing > open {
		start += bytes.LastIndexByte(bytes.TrimSuffix(file.Code()[start:closing], []byte(", ...")), ',') + 1
	}
	return collectionOf(p.typeAt(file, start))
}

func collectionOf(element Value) Value {
	if element.Kind != Defined {
		return Value{Kind: Foreign}
	}
	element.isCollection = true
	return element
}
