package rollout

import (
	"bytes"
	"errors"
	"io"
	"math"
	"os"
	"slices"

	"omx/shared/jsonl"
)

// LookBack is a fit limit for a hook: enough for a long turn, and read in a few milliseconds.
const LookBack = 8 << 20

const (
	firstWindow = 32 << 10 // most callers need only the last few records
	usualWindow = 256 << 10
	maxBases    = 16
)

// ErrTooFarBack ends a backward read that has reached its limit.
var ErrTooFarBack = errors.New("the search of the session's log has reached its limit")

// Backward reads a log from its end, the latest record first. It reads at most
// limit bytes however large the log is, and then ends with [ErrTooFarBack].
func Backward(path string, limit int64) Records {
	return func(yield func(*Record, error) bool) {
		b := backward{left: limit, yield: yield}
		b.read(path, math.MaxInt64)
	}
}

// History is [Backward], but goes on into the log that a fork or a revert continues.
func History(path string, limit int64) Records {
	return func(yield func(*Record, error) bool) {
		b := backward{left: limit, yield: yield}
		path, end := path, int64(math.MaxInt64)
		for range maxBases {
			if !b.read(path, end) {
				return
			}
			head, _ := b.record.Head() // the first record was read last
			if head.Base.ID == "" {
				return
			}
			path, end = Find(head.Base.ID), head.Base.Bytes
		}
		yield(nil, ErrTooFarBack)
	}
}

type backward struct {
	left   int64
	yield  func(*Record, error) bool
	record Record
	buffer []byte
	starts []int
}

// read yields the records before end, and reports whether it got to the first.
func (b *backward) read(path string, end int64) bool {
	b.record = Record{}
	file, err := os.Open(path)
	if err != nil {
		return b.fail(err)
	}
	defer file.Close()
	text, end, err := b.textBefore(file, end)
	if err != nil {
		return b.fail(err)
	}
	for window := int64(firstWindow); end > 0; {
		size := min(window, end, b.left)
		start := end - size
		b.buffer = slices.Grow(b.buffer[:0], int(size))[:size]
		if _, err := text.ReadAt(b.buffer, start); err != nil {
			return b.fail(err)
		}
		b.findLines(start == 0)
		if len(b.starts) == 0 {
			if size == b.left {
				return b.fail(ErrTooFarBack)
			}
			window *= 2
			continue
		}
		if !b.yieldLines(start) {
			return false
		}
		used := size - int64(b.starts[0])
		end, b.left = end-used, b.left-used
		window = min(2*window, usualWindow)
	}
	return true
}

func (b *backward) fail(err error) bool {
	b.yield(nil, err)
	return false
}

// findLines searches forwards, which is many times faster than bytes.LastIndexByte.
func (b *backward) findLines(atFileStart bool) {
	b.starts = b.starts[:0]
	if atFileStart {
		b.starts = append(b.starts, 0)
	}
	for at := 0; ; {
		length := bytes.IndexByte(b.buffer[at:], '\n')
		at += length + 1
		if length < 0 || at == len(b.buffer) {
			return
		}
		b.starts = append(b.starts, at)
	}
}

func (b *backward) yieldLines(offset int64) bool {
	stop := len(b.buffer)
	for _, start := range slices.Backward(b.starts) {
		line := jsonl.Line{
			Text: jsonl.Trim(b.buffer[start:stop]), Offset: offset + int64(start), End: offset + int64(stop),
			Open: b.buffer[stop-1] != '\n',
		}
		stop = start
		if len(line.Text) == 0 {
			continue
		}
		b.record.set(line)
		if !b.yield(&b.record, nil) {
			return false
		}
	}
	return true
}

// textBefore returns the log's text, and end or its size if that is less. A
// compressed log has to be read from its start, keeping as much as the limit allows.
func (b *backward) textBefore(file *os.File, end int64) (io.ReaderAt, int64, error) {
	if !isCompressed(file.Name()) {
		size, err := file.Seek(0, io.SeekEnd)
		return file, min(size, end), err
	}
	text, err := new(Reader).textFrom(file, 0)
	if err != nil {
		return nil, 0, err
	}
	kept := &tail{limit: b.left}
	size, err := io.Copy(kept, io.LimitReader(text, end))
	return kept, size, err
}

// tail holds at least the last limit bytes that were written to it.
type tail struct {
	limit, offset int64
	text          []byte
}

func (t *tail) Write(more []byte) (int, error) {
	t.text = append(t.text, more...)
	if extra := int64(len(t.text)) - t.limit; extra > t.limit {
		t.text, t.offset = slices.Delete(t.text, 0, int(extra)), t.offset+extra
	}
	return len(more), nil
}

func (t *tail) ReadAt(into []byte, offset int64) (int, error) {
	return bytes.NewReader(t.text).ReadAt(into, offset-t.offset)
}
