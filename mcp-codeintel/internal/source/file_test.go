package source

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"omx/shared/fault"
	"omx/shared/textfile"
)

func TestPositionsAndOffsetsAgree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(rapid.SampledFrom([]string{"a", " ", "한", "😀", "\xff", "\n", "\r\n"})).Draw(t, "pieces")
		file := New("a.go", []byte(textfile.BOM+strings.Join(pieces, "")))
		for _, count := range rapid.SliceOf(rapid.IntRange(0, len(pieces))).Draw(t, "places") {
			before := strings.Join(pieces[:count], "")
			line := before[strings.LastIndexByte(before, '\n')+1:]
			want := Position{strings.Count(before, "\n"), len(utf16.Encode([]rune(line)))}
			if got := file.Position(len(before)); got != want || file.Offset(want) != len(before) {
				t.Fatalf("offset %d: got %v, want %v", len(before), got, want)
			}
		}
	})
}

func TestUsesAreWholeWordsInCode(t *testing.T) {
	file := New("a.py", []byte("x = x_y + 값x # x\nprint('x', f'{x}')\n"))
	if got := file.Uses("x"); !slices.Equal(got, []int{0, 33}) {
		t.Errorf("got %v", got)
	}
}

func TestDollarBelongsToAScriptsName(t *testing.T) {
	script, page := New("a.ts", []byte("$Error = Error")), New("a.php", []byte("<?php $total = 1;"))
	if word, _ := script.WordAt(3); word != "$Error" || !slices.Equal(script.Uses("Error"), []int{9}) || len(page.Uses("total")) != 1 {
		t.Errorf("got %q, %v and %v", word, script.Uses("Error"), page.Uses("total"))
	}
}

func TestReadNamesWhatItRefuses(t *testing.T) {
	for content, code := range map[string]fault.Code{"a\rb\r": fault.InvalidInput, "\xff\xfea\x00": fault.InvalidInput, strings.Repeat("a", MaxSize+1): fault.TooLarge} {
		path := filepath.Join(t.TempDir(), "a.go")
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := Read(path); fault.CodeOf(err) != code {
			t.Errorf("got %v, want %s", err, code)
		}
	}
}
