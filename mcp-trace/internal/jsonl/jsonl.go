// Package jsonl reads JSON Lines of any length in bounded memory.
package jsonl

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"unicode"
	"unsafe"
)

// MaxLine is the size of the longest line that is read, in bytes.
const MaxLine = 24 << 20

// Line is a line without the space around it, and where it starts in its file.
// Text is valid only during the callback, and empty for a line over MaxLine.
type Line struct {
	Text   string
	Offset int64
}

// Reader holds buffers that serve one file after another.
type Reader struct {
	in      *bufio.Reader
	long    []byte
	batches [2]batch
}

// Each gives visit every line that is not blank, until visit returns false.
func (r *Reader) Each(source io.Reader, visit func(Line) bool) error {
	if r.in == nil {
		r.in = bufio.NewReaderSize(nil, 128<<10)
	}
	r.in.Reset(source)
	for offset := int64(0); ; {
		raw, size, err := r.next()
		whole := unsafe.String(unsafe.SliceData(raw), len(raw))
		start := strings.TrimLeftFunc(strings.TrimPrefix(whole, "\ufeff"), unicode.IsSpace)
		line := Line{strings.TrimSpace(start), offset + int64(len(whole)-len(start))}
		if (line.Text != "" || size > MaxLine) && !visit(line) || errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		offset += int64(size)
	}
}

func (r *Reader) next() (line []byte, size int, err error) {
	line, err = r.in.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return line, len(line), err
	}
	if r.long == nil {
		r.long = make([]byte, 0, MaxLine) // only the pages that get used take memory
	}
	long := r.long
	for {
		if size += len(line); size <= MaxLine {
			long = append(long, line...)
		} else {
			long = nil
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return long, size, err
		}
		line, err = r.in.ReadSlice('\n')
	}
}
