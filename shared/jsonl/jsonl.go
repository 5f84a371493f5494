// Package jsonl reads and appends JSON Lines. Lines of any length take bounded memory.
package jsonl

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"

	"omx/shared/textfile"
)

// MaxLine is the size of the longest line that is read, in bytes.
const MaxLine = 24 << 20

const bufferBytes = 64 << 10

// Line is one line that is not blank.
type Line struct {
	Text        []byte // valid until the next line is read; empty for a line over MaxLine
	Offset, End int64  // where the line starts, and where the next one does
	Open        bool   // no line break ends it, so its writer may not have finished
}

// Reader holds buffers that serve one source after another. The zero value is ready.
type Reader struct {
	in   *bufio.Reader
	long []byte
}

// Lines reads source to its end. An error is the last thing that it yields.
func (r *Reader) Lines(source io.Reader) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		if r.in == nil {
			r.in = bufio.NewReaderSize(nil, bufferBytes)
		}
		r.in.Reset(source)
		for offset := int64(0); ; {
			raw, size, err := r.next()
			line := Line{Text: Trim(raw), Offset: offset, End: offset + int64(size), Open: err != nil}
			blank := len(line.Text) == 0 && size <= MaxLine
			if !blank && !yield(line, nil) {
				return
			}
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(Line{}, err)
				}
				return
			}
			offset = line.End
		}
	}
}

// Trim takes a byte order mark, and the space around it, off a line.
func Trim(line []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(line, []byte(textfile.BOM)))
}

func (r *Reader) next() (line []byte, size int, err error) {
	line, err = r.in.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return line, len(line), err
	}
	r.long = r.long[:0]
	for {
		size += len(line)
		if size <= MaxLine {
			r.keep(line)
		} else {
			r.long = r.long[:0]
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return r.long, size, err
		}
		line, err = r.in.ReadSlice('\n')
	}
}

// keep adds to a long line. Past a megabyte it reserves MaxLine at once, which
// leaves no trail of outgrown buffers; only the pages that get used take memory.
func (r *Reader) keep(part []byte) {
	if len(r.long) > 1<<20 && cap(r.long) < MaxLine {
		r.long = append(make([]byte, 0, MaxLine), r.long...)
	}
	r.long = append(r.long, part...)
}
