package source

import (
	"slices"
	"strings"
	"testing"
)

func TestConditional(t *testing.T) {
	for _, c := range []struct {
		name, text string
		lines      []int
	}{
		{"a.c", "x;\n#if A\nx;\n# else\nx; // x\n#include <x.h>\n#endif\nx;\n", []int{3, 5}},
		{"a.c", "#define A(y) \\\n x + y\n#define B(y, x) x\n#define C (x)\nx", []int{2, 4}},
		{"a.c", "/*\n#if A\n*/\nx;\n#if A\n#ifdef x\n#endif\nx;\n#endif\n", []int{6, 8}},
		{"a.h", "// guarded\n#ifndef A\n#define A\nx;\n#if B\nx;\n#endif\nx;\n#else\nx;\n#endif\n", []int{6, 10}},
		{"a.h", "#ifndef _WIN32\n#define A\nx;\n#endif\n", []int{3}},
		{"a.rs", "fn x() {}\nmacro_rules! m { ($x:expr) => { $x } }\n", []int{1}},
		{"a.py", "x()\nif sys.platform != 'win32':\n    raise OSError\nx()\n", []int{4}},
		{"a.py", "if TYPE_CHECKING:\n    import x\nx()\n", nil},
		{"a.py", "if TYPE_CHECKING:\n    import y\n\nelse:\n    import x\n", []int{5}},
	} {
		for _, text := range []string{c.text, BOM + strings.ReplaceAll(c.text, "\n", "\r\n")} {
			file := New(c.name, []byte(text))
			var lines []int
			for _, offset := range file.Conditional(file.Uses("x")) {
				lines = append(lines, file.LineOf(offset)+1)
			}
			if !slices.Equal(lines, c.lines) {
				t.Errorf("%q: got lines %v, want %v", text, lines, c.lines)
			}
		}
	}
}

func TestIncludes(t *testing.T) {
	file := New("a.h", []byte("#ifndef A\n#define A\n#include \"b/c.h\" // d\n # include <e.h>\n#if F\n#include <f.h>\n#endif\n#include G\n#endif\n"))
	if got := file.Includes(); !slices.Equal(got, []string{"b/c.h", "e.h"}) {
		t.Errorf("got %q", got)
	}
}

func FuzzConditional(f *testing.F) {
	f.Add("#ifndef A\n#define A\n#include <x>\n#define B(x) \\\n x\n#if x\nx\n#endif\n#endif")
	f.Fuzz(func(t *testing.T, text string) {
		file := New("a.cpp", []byte(text))
		file.Includes()
		uses := file.Uses("x")
		for _, offset := range file.Conditional(uses) {
			if !slices.Contains(uses, offset) {
				t.Fatalf("%d is no use", offset)
			}
		}
	})
}
