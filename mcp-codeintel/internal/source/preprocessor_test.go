package source

import (
	"slices"
	"strings"
	"testing"

	"omx/shared/textfile"
)

func TestPreprocessorWords(t *testing.T) {
	const text = "x;\n#include <x.h>\n#define A(y) \\\n x + y\n#define B(y, x) \\\n x\n#define C (x)\n#ifdef x\n#endif\n"
	for _, text := range []string{text, textfile.BOM + strings.ReplaceAll(text, "\n", "\r\n")} {
		file := New("a.c", []byte(text))
		var lines []int
		for _, offset := range file.Uses("x") {
			if file.IsPreprocessorWord(offset) {
				lines = append(lines, file.LineOf(offset)+1)
			}
		}
		if !slices.Equal(lines, []int{2, 5, 6}) {
			t.Errorf("%q: got lines %v", text, lines)
		}
	}
}

func TestIncludes(t *testing.T) {
	file := New("a.h", []byte("#ifndef A\n#define A\n#include \"b/c.h\" // d\n # include <e.h>\n#if F\n#include <f.h>\n#endif\n#include G\n#endif\n"))
	if got := file.Includes(); !slices.Equal(got, []string{"b/c.h", "e.h"}) {
		t.Errorf("got %q", got)
	}
}

func FuzzPreprocessor(f *testing.F) {
	f.Add("#ifndef A\n#define A\n#include <x>\n#define B(x) \\\n x\n#if x\nx\n#endif\n#endif")
	f.Fuzz(func(t *testing.T, text string) {
		file := New("a.cpp", []byte(text))
		file.Includes()
		for _, offset := range file.Uses("x") {
			file.IsPreprocessorWord(offset)
		}
	})
}
