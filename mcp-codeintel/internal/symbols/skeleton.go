package symbols

import (
	"bytes"
	"slices"

	"omx/mcp-codeintel/internal/source"
	"omx/shared/outline"
)

// skeleton is Go source without the insides of function bodies and composite
// literals. They declare nothing that we list, and are most of what go/parser
// would spend its time on.
type skeleton struct {
	text    []byte
	cuts    []int // offsets in text
	removed []int // the bytes left out up to and with each cut
}

func skeletonOf(file *source.File) skeleton {
	code := outline.Code(file.TypedName(), file.Text)
	var s skeleton
	kept := 0
	for from := 0; ; {
		i := bytes.IndexByte(code[from:], '{')
		if i < 0 {
			break
		}
		from += i + 1
		head := bytes.TrimRight(code[:from-1], " \t\r\n")
		if endsWithWord(head, "struct") || endsWithWord(head, "interface") {
			continue
		}
		length := closingBrace(code[from:])
		if length < 0 {
			break
		}
		s.text = append(s.text, file.Text[kept:from]...)
		from += length
		kept = from
		s.cuts, s.removed = append(s.cuts, len(s.text)), append(s.removed, kept-len(s.text))
	}
	s.text = append(s.text, file.Text[kept:]...)
	return s
}

// original converts an offset in the skeleton to one in the file.
func (s skeleton) original(offset int) int {
	if next, _ := slices.BinarySearch(s.cuts, offset+1); next > 0 {
		return offset + s.removed[next-1]
	}
	return offset
}

// closingBrace finds the end of a block whose opening brace comes before code.
func closingBrace(code []byte) int {
	for from, depth := 0, 1; ; {
		i := bytes.IndexByte(code[from:], '}')
		if i < 0 {
			return -1
		}
		depth += bytes.Count(code[from:from+i], []byte("{")) - 1
		if depth == 0 {
			return from + i
		}
		from += i + 1
	}
}

func endsWithWord(code []byte, word string) bool {
	rest, ok := bytes.CutSuffix(code, []byte(word))
	return ok && (len(rest) == 0 || !outline.IsWordByte(rest[len(rest)-1]))
}
