// Package source reads source files, and owns every conversion between byte
// offsets, lines and columns.
package source

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"omx/shared/fault"
	"omx/shared/outline"
	"omx/shared/page"
	"omx/shared/textfile"
)

// MaxSize is the size of the largest file that we read, in bytes.
const MaxSize = 8 << 20

// Position is a place as the Language Server Protocol counts it: the line from
// 0, and the character from 0 in UTF-16 units.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// File is the content of a file at one moment. It is not safe for concurrent use.
type File struct {
	Path   string
	Text   []byte // without the byte order mark
	HasBOM bool

	lineStarts []int
	brackets   []bracket
	code       []byte
	// The last answer of Position, so that a walk along one long line is linear.
	lastOffset, lastCharacter int
}

// Read reads a text file.
func Read(path string) (*File, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fault.New(fault.InvalidInput, "%s is not a file; give the path of one source file", path)
	case info.Size() > MaxSize:
		return nil, fault.New(fault.TooLarge, "%s is over the limit of %d MB; search it with rg", path, MaxSize>>20)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	const sniffSize = 8000
	if bytes.IndexByte(content[:min(len(content), sniffSize)], 0) >= 0 {
		return nil, fault.New(fault.InvalidInput, "%s is binary or UTF-16; save it as UTF-8", path)
	}
	if bytes.IndexByte(content, '\n') < 0 && bytes.Count(content, []byte("\r")) > 1 {
		return nil, fault.New(fault.InvalidInput, "%s ends its lines with CR alone; save it with LF or CRLF", path)
	}
	return New(path, content), nil
}

// New returns the File for content that has been read already.
func New(path string, content []byte) *File {
	text, hasBOM := bytes.CutPrefix(content, []byte(textfile.BOM))
	return &File{Path: path, Text: text, HasBOM: hasBOM}
}

// Language is the name that package outline has for the file's language.
func (f *File) Language() string { return outline.Language(f.TypedName()) }

// TypedName is the function TypedName, without a look at the disk.
func (f *File) TypedName() string { return typedName(f.Path, f.Text) }

func (f *File) starts() []int {
	if f.lineStarts == nil {
		f.lineStarts = make([]int, 1, bytes.Count(f.Text, []byte("\n"))+1)
		offset := 0
		for line := range bytes.Lines(f.Text) {
			offset += len(line)
			if line[len(line)-1] == '\n' {
				f.lineStarts = append(f.lineStarts, offset)
			}
		}
	}
	return f.lineStarts
}

// LineCount counts an empty last line too.
func (f *File) LineCount() int { return len(f.starts()) }

// LineSpan returns the offsets of a line, counted from 0, without its line end.
// A line that the file does not have is empty and at the end.
func (f *File) LineSpan(line int) (start, end int) {
	starts := f.starts()
	if line < 0 || line >= len(starts) {
		return len(f.Text), len(f.Text)
	}
	start, end = starts[line], len(f.Text)
	if line+1 < len(starts) {
		end = starts[line+1] - 1
	}
	if end > start && f.Text[end-1] == '\r' {
		end--
	}
	return start, end
}

// LineOf returns the line of an offset, from 0.
func (f *File) LineOf(offset int) int {
	next, _ := slices.BinarySearch(f.starts(), offset+1)
	return next - 1
}

// Position converts an offset.
func (f *File) Position(offset int) Position {
	line := f.LineOf(offset)
	from, character := f.lineStarts[line], 0
	if from <= f.lastOffset && f.lastOffset <= offset {
		from, character = f.lastOffset, f.lastCharacter
	}
	for _, r := range string(f.Text[from:offset]) {
		character += utf16.RuneLen(r)
	}
	f.lastOffset, f.lastCharacter = offset, character
	return Position{line, character}
}

// Offset converts a position. One beyond the end of its line means that end.
func (f *File) Offset(p Position) int {
	offset, end := f.LineSpan(p.Line)
	for character := 0; character < p.Character && offset < end; {
		r, size := utf8.DecodeRune(f.Text[offset:])
		offset, character = offset+size, character+utf16.RuneLen(r)
	}
	return offset
}

// Excerpt returns the line around an offset, trimmed and short enough for a reply.
func (f *File) Excerpt(offset int) string {
	const width = 160
	start, end := f.LineSpan(f.LineOf(offset))
	if end-start > width {
		start = max(start, offset-width/2)
	}
	text := strings.TrimSpace(string(f.Text[start:max(start, min(end, start+2*width))]))
	return strings.ToValidUTF8(page.Clip(text, width), "")
}

// Lines returns the lines from first to last, counted from 0, with plain line ends.
func (f *File) Lines(first, last int) string {
	start, _ := f.LineSpan(first)
	_, end := f.LineSpan(last)
	return strings.ToValidUTF8(strings.ReplaceAll(string(f.Text[start:max(start, end)]), "\r\n", "\n"), "\uFFFD")
}
