package rollout

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// stepsOfScript finds the calls of tools.NAME in a script of code mode, and
// their literal arguments. It runs nothing, so a call in a loop counts once.
func stepsOfScript(source string) (steps []Step) {
	s := script{source}
	for s.rest != "" {
		if s.next() != "tools" || !s.take(".") {
			continue
		}
		tool := s.next()
		if !s.take("(") {
			continue
		}
		ahead := s // the arguments may hold further calls
		arguments, literal := ahead.arguments()
		step := stepOf(tool, func(name string) gjson.Result { return arguments[name] })
		if step.Kind == StepPoll && !literal {
			step.Kind = StepInput // it may type anything
		}
		steps = append(steps, step)
	}
	return steps
}

// script is the JavaScript that is still to be read.
type script struct{ rest string }

// maxArguments bounds the tokens read for one call, so that nested calls take linear time.
const maxArguments = 200

// arguments reads an object literal. A value that is computed gets the type gjson.JSON.
func (s *script) arguments() (values map[string]gjson.Result, literal bool) {
	if !s.take("{") {
		return nil, false
	}
	values = make(map[string]gjson.Result)
	var property []string
	for depth, left := 0, maxArguments; s.rest != "" && left > 0; left-- {
		token := s.next()
		switch token {
		case "{", "[", "(":
			depth++
		case "}", "]", ")":
			depth--
		}
		if depth > 0 || (depth == 0 && token != ",") {
			property = append(property, token)
			continue
		}
		if len(property) > 0 {
			values[strings.Trim(property[0], `"'`)] = valueOf(property)
		}
		if depth < 0 {
			_, spread := values["."]
			return values, !spread
		}
		property = property[:0]
	}
	return values, false
}

// valueOf returns the value of a property, given as the tokens of "name: value".
func valueOf(property []string) gjson.Result {
	computed := gjson.Result{Type: gjson.JSON, Raw: "{}"}
	if len(property) != 3 {
		return computed
	}
	token := property[2]
	switch first := token[0]; {
	case first == '`' && strings.Contains(token, "${"):
		return computed
	case isQuote(first):
		return gjson.Result{Type: gjson.String, Str: unquote(token)}
	case gjson.Valid(token):
		return gjson.Parse(token)
	}
	return computed
}

func (s *script) take(token string) bool {
	ahead := *s
	if ahead.next() != token {
		return false
	}
	*s = ahead
	return true
}

// next returns a name, a number, a quoted string or one other character.
func (s *script) next() string {
	s.skipBlanks()
	if s.rest == "" {
		return ""
	}
	length := 1
	switch first := s.rest[0]; {
	case isQuote(first):
		length = quotedLength(s.rest)
	case isNameByte(first):
		for length < len(s.rest) && isNameByte(s.rest[length]) {
			length++
		}
	}
	token := s.rest[:length]
	s.rest = s.rest[length:]
	return token
}

func (s *script) skipBlanks() {
	for {
		s.rest = strings.TrimLeft(s.rest, " \t\r\n")
		switch {
		case strings.HasPrefix(s.rest, "//"):
			_, s.rest, _ = strings.Cut(s.rest, "\n")
		case strings.HasPrefix(s.rest, "/*"):
			_, s.rest, _ = strings.Cut(s.rest, "*/")
		default:
			return
		}
	}
}

// quotedLength ends an unclosed string at its line, as the quote may stand in a regular expression.
func quotedLength(text string) int {
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == text[0], text[i] == '\n' && text[0] != '`':
			return i + 1
		}
	}
	return len(text)
}

func unquote(token string) string {
	rest := strings.TrimSuffix(token[1:], token[:1])
	var text strings.Builder
	for {
		plain, escape, found := strings.Cut(rest, `\`)
		text.WriteString(plain)
		if !found || escape == "" {
			return text.String()
		}
		char, _, after, err := strconv.UnquoteChar(rest[len(plain):], '"')
		if err != nil { // JavaScript takes an unknown escape for the character itself
			var size int
			char, size = utf8.DecodeRuneInString(escape)
			after = escape[size:]
		}
		text.WriteRune(char)
		rest = after
	}
}

func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }

func isNameByte(c byte) bool {
	letter := 'a' <= c|0x20 && c|0x20 <= 'z'
	return letter || ('0' <= c && c <= '9') || c == '_' || c == '$'
}
