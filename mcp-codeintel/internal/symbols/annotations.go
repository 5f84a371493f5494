//go:build cgo

package symbols

import (
	"bytes"

	"omx/mcp-codeintel/internal/source"
	"omx/shared/outline"
)

const blanks = " \t\r\n"

// maxArguments bounds the search for a macro's or a function's other bracket, in bytes.
const maxArguments = 1000

// withoutAnnotations blanks the macros that annotate C and C++ declarations, as in
// "class API_EXPORT A {" and "int Read() LOCKS_EXCLUDED(mu) {". A grammar would take
// them for the name.
func withoutAnnotations(file *source.File) []byte {
	text, code := bytes.Clone(file.Text), outline.Code(file.TypedName(), file.Text)
	for end := 0; end < len(code); end++ {
		start := end
		end += wordLength(code[end:])
		if !isMacroName(code[start:end]) {
			continue
		}
		macroEnd := end + argumentsLength(code[end:])
		if annotates(bytes.TrimRight(code[max(0, start-maxArguments):start], blanks), bytes.TrimLeft(code[macroEnd:], blanks), macroEnd > end) {
			for i := start; i < macroEnd; i++ {
				if text[i] != '\n' {
					text[i], code[i] = ' ', ' '
				}
			}
		}
	}
	return text
}

// endDirectives moves the end of each directive before its trailing blanks, after
// which the grammar would take the next line for a macro's value.
func endDirectives(text []byte) []byte {
	for line := range bytes.Lines(text) {
		if kept := bytes.TrimRight(line, blanks); len(kept) > 0 && len(kept) < len(line) && kept[0] == '#' && kept[len(kept)-1] != '\\' {
			line[len(kept)] = '\n'
		}
	}
	return text
}

// annotates judges a macro by the code before and after it.
func annotates(before, after []byte, hasArguments bool) bool {
	if endsWithWord(before, "class") || endsWithWord(before, "struct") {
		name := wordLength(after)
		rest := bytes.TrimLeft(after[name:], blanks)
		return name > 0 && len(rest) > 0 && (rest[0] == '{' || rest[0] == ':' || bytes.HasPrefix(rest, []byte("final")))
	}
	endsHead := len(after) > 0 && (bytes.IndexByte([]byte("{;="), after[0]) >= 0 || isMacroName(after[:wordLength(after)]))
	isField := hasArguments && len(before) > 1 && before[len(before)-1] == '_' && before[len(before)-2] >= 'a'
	return endsHead && (isField || endsWithParameters(before))
}

// endsWithParameters reports whether code ends as a function's head does, and not as a cast.
func endsWithParameters(code []byte) bool {
	for _, word := range []string{"override", "noexcept", "const"} {
		code = bytes.TrimRight(bytes.TrimSuffix(code, []byte(word)), blanks)
	}
	for i, depth := len(code)-1, 0; i > max(0, len(code)-maxArguments); i-- {
		switch code[i] {
		case ')':
			depth++
		case '(':
			depth--
		}
		if depth <= 0 {
			return depth == 0 && code[i] == '(' && outline.IsWordByte(code[i-1]) && !endsWithWord(code[:i], "return")
		}
	}
	return false
}

func argumentsLength(code []byte) int {
	for i, depth := 0, 0; i < min(len(code), maxArguments) && code[0] == '('; i++ {
		switch code[i] {
		case '(':
			depth++
		case ')':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

func wordLength(code []byte) int {
	length := 0
	for length < len(code) && outline.IsWordByte(code[length]) {
		length++
	}
	return length
}

func isMacroName(word []byte) bool {
	return len(word) > 2 && word[0] >= 'A' && word[0] <= 'Z' && !bytes.ContainsFunc(word, func(r rune) bool { return r >= 'a' })
}
