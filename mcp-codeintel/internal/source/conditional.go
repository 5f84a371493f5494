package source

import (
	"bytes"
	"iter"
	"regexp"
	"slices"
	"sync"

	"omx/shared/outline"
)

// pythonCondition finds the tests that a type checker decides by itself. The branch
// that it takes may end in a raise, so they can turn off all that follows.
var pythonCondition = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(sys\.platform|sys\.version_info|os\.name)\b|\bnot [\w.]*TYPE_CHECKING|TYPE_CHECKING:\s*\n([ \t].*\n|\r?\n)*el(se|if)\b`)
})

// Conditional keeps, of offsets in rising order, those in code that a language server
// may pass over: what another system or configuration turns on, and the bodies of macros.
func (f *File) Conditional(offsets []int) (kept []int) {
	switch f.Language() {
	case "rust": // a cfg may stand in another file, at the declaration of the module
		return slices.DeleteFunc(slices.Clone(offsets), func(offset int) bool { return offset > 0 && f.Text[offset-1] == '$' })
	case "python":
		if at := pythonCondition().FindIndex(f.Text); at != nil {
			first, _ := slices.BinarySearch(offsets, at[0])
			return offsets[first:]
		}
	case "c", "cpp":
		for line := range f.logicalLines() {
			isCode := slices.Contains([]string{"", "if", "ifdef", "ifndef", "elif", "undef"}, line.directive)
			count, _ := slices.BinarySearch(offsets, line.end)
			for _, offset := range offsets[:count] {
				word, _ := f.WordAt(offset)
				if line.directive == "define" && !line.hasParameter(word) || line.isConditional && isCode {
					kept = append(kept, offset)
				}
			}
			offsets = offsets[count:]
		}
	}
	return kept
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
		code := outline.Code(f.Path, f.Text)
		var start, end, depth, guards, directives int
		for text := range bytes.Lines(code) {
			if end += len(text); end < len(code) && bytes.HasSuffix(bytes.TrimSpace(text), []byte(`\`)) {
				continue
			}
			line := logicalLine{code: code[start:end], end: end, isConditional: depth > guards}
			if rest, ok := bytes.CutPrefix(bytes.TrimSpace(line.code), []byte("#")); ok {
				line.directive, line.argument = cutWord(rest)
				directives++
			}
			switch start = end; line.directive {
			case "if", "ifdef", "ifndef":
				if depth++; directives == 1 && line.directive == "ifndef" && startsByDefining(code[end:], line.argument) {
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

// hasParameter reports whether the line defines a macro with a parameter of this name.
func (l logicalLine) hasParameter(name string) bool {
	_, rest := cutWord(l.argument)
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
