package source

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"omx/shared/outline"
)

// IsPreprocessorWord reports whether the word at offset, in C or C++, names no symbol:
// it is a macro's parameter, or stands in a directive such as #include.
func (f *File) IsPreprocessorWord(offset int) bool {
	first := f.LineOf(offset)
	for first > 0 && strings.HasSuffix(strings.TrimSpace(f.Lines(first-1, first-1)), `\`) {
		first--
	}
	start, _ := f.LineSpan(first)
	rest, isDirective := bytes.CutPrefix(bytes.TrimLeft(f.Code()[start:], " \t"), []byte("#"))
	if !isDirective {
		return false
	}
	directive, argument := cutWord(rest)
	if directive == "define" {
		word, _ := f.WordAt(offset)
		return hasParameter(argument, word)
	}
	return !slices.Contains([]string{"if", "ifdef", "ifndef", "elif", "undef"}, directive)
}

// Includes returns the headers, as spelled, that C or C++ includes under no condition.
func (f *File) Includes() (headers []string) {
	for line := range f.logicalLines() {
		if line.directive != "include" || line.isConditional {
			continue
		}
		if parts := bytes.FieldsFunc(f.Text[line.end-len(line.code):line.end], func(r rune) bool { return r == '"' || r == '<' || r == '>' }); len(parts) > 1 {
			headers = append(headers, string(parts[1]))
		}
	}
	return headers
}

// logicalLine is a line of C or C++ with its continuations.
type logicalLine struct {
	code          []byte // without comments and strings
	end           int
	directive     string
	argument      []byte // what follows the directive
	isConditional bool   // inside an #if, other than the guard of a header
}

func (f *File) logicalLines() iter.Seq[logicalLine] {
	return func(yield func(logicalLine) bool) {
		code := f.Code()
		var start, end, depth, guards, directives int
		for text := range bytes.Lines(code) {
			end += len(text)
			if end < len(code) && bytes.HasSuffix(bytes.TrimSpace(text), []byte(`\`)) {
				continue
			}
			line := logicalLine{code: code[start:end], end: end, isConditional: depth > guards}
			if rest, ok := bytes.CutPrefix(bytes.TrimSpace(line.code), []byte("#")); ok {
				line.directive, line.argument = cutWord(rest)
				directives++
			}
			start = end
			switch line.directive {
			case "if", "ifdef", "ifndef":
				depth++
				if directives == 1 && line.directive == "ifndef" && startsByDefining(code[end:], line.argument) {
					guards = 1
				}
			case "else", "elif":
				guards = min(guards, depth-1)
			case "endif":
				depth--
				guards = min(guards, depth)
			}
			if !yield(line) {
				return
			}
		}
	}
}

func startsByDefining(code, name []byte) bool {
	directive, rest := cutWord(bytes.TrimPrefix(bytes.TrimSpace(code), []byte("#")))
	defined, _ := cutWord(rest)
	return directive == "define" && defined == string(bytes.TrimSpace(name))
}

// hasParameter reports whether what follows a #define has a parameter of this name.
func hasParameter(macro []byte, name string) bool {
	_, rest := cutWord(macro)
	rest, isFunction := bytes.CutPrefix(rest, []byte("("))
	parameters, _, _ := bytes.Cut(rest, []byte(")"))
	return isFunction && slices.ContainsFunc(bytes.Split(parameters, []byte(",")), func(p []byte) bool { return string(bytes.TrimSpace(p)) == name })
}

func cutWord(code []byte) (word string, rest []byte) {
	code = bytes.TrimLeft(code, " \t")
	length := 0
	for length < len(code) && outline.IsWordByte(code[length]) {
		length++
	}
	return string(code[:length]), code[length:]
}
