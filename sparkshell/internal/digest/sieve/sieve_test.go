package sieve

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestStemsFitTheirWords(t *testing.T) {
	for _, set := range stems {
		if size := len(strings.ReplaceAll(set, "|", "")); size > 64 {
			t.Errorf("%q takes %d bits", set, size)
		}
	}
}

func TestSmallOutputIsKeptWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var observed, stdout []byte
		s := New(func(lines []byte) { observed = append(observed, lines...) })
		var want []Line
		for n, length := range rapid.SliceOfN(rapid.IntRange(0, 3*blockSize), 0, 30).Draw(t, "lengths") {
			line := Line{Number: n + 1, Text: strings.Repeat("x", length), Stderr: rapid.Bool().Draw(t, "stderr")}
			want = append(want, line)
			if !line.Stderr {
				stdout = append(stdout, line.Text+"\n"...)
			}
			for chunk := range slices.Chunk([]byte(line.Text+"\n"), rapid.IntRange(1, 2*blockSize).Draw(t, "chunk")) {
				s.Write(line.Stderr, chunk)
			}
		}
		kept := s.Close()
		if got := slices.Collect(kept.Lines); !slices.Equal(got, want) || kept.Total != len(want) || !bytes.Equal(observed, stdout) {
			t.Fatalf("kept %d of %d lines, observed %d of %d bytes", len(got), len(want), len(observed), len(stdout))
		}
	})
}

func TestEndlessLineKeepsItsEnds(t *testing.T) {
	s := New(func([]byte) {})
	s.Write(false, []byte("before\nstart"))
	for range 500 {
		s.Write(false, bytes.Repeat([]byte("x"), 100_000))
		if size := cap(s.open.data); size > 4*longLine {
			t.Fatalf("the open block has grown to %d bytes", size)
		}
	}
	s.Write(false, []byte("end\nafter"))
	lines := slices.Collect(s.Close().Lines)
	if len(lines) != 3 || !strings.HasPrefix(lines[1].Text, "start") || !strings.HasSuffix(lines[1].Text, "end") || lines[2].Number != 3 {
		t.Errorf("got %d lines", len(lines))
	}
}

func TestOddLineSurvivesWithoutAKeyword(t *testing.T) {
	s := New(func([]byte) {})
	routine := bytes.Repeat([]byte("row 1234 matches\n"), 500_000)
	s.Write(false, routine)
	s.Write(false, []byte("row 9 is shorter\n"))
	s.Write(false, routine)
	kept := s.Close()
	if !slices.Contains(slices.Collect(kept.Lines), Line{Number: 500_001, Text: "row 9 is shorter"}) || kept.Count > kept.Total/10 {
		t.Errorf("kept %d of %d lines; want few, and the odd one", kept.Count, kept.Total)
	}
}
