package rollout

import (
	"context"
	"io"
	"iter"
	"os"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"omx/shared/jsonl"
)

const (
	followInterval = 50 * time.Millisecond
	maxZstdWindow  = 128 << 20
)

// Records is a run of records. An error is the last thing that it yields, with a nil record.
type Records = iter.Seq2[*Record, error]

// Forward reads a log from an offset, which is 0 or the start of a record, to its end.
func Forward(path string, from int64) Records { return new(Reader).Forward(path, from) }

// Reader reads one log after another with the same buffers. It is for one goroutine.
type Reader struct {
	lines jsonl.Reader
	zstd  *zstd.Decoder
}

// Forward is the function [Forward].
func (r *Reader) Forward(path string, from int64) Records {
	return func(yield func(*Record, error) bool) {
		file, err := os.Open(path)
		if err != nil {
			yield(nil, err)
			return
		}
		defer file.Close()
		text, err := r.textFrom(file, from)
		if err != nil {
			yield(nil, err)
			return
		}
		record := new(Record)
		for line, err := range r.lines.Lines(text) {
			if err != nil {
				yield(nil, err)
				return
			}
			line.Offset, line.End = from+line.Offset, from+line.End
			record.set(line)
			if !yield(record, nil) {
				return
			}
		}
	}
}

func isCompressed(path string) bool { return strings.HasSuffix(path, ".zst") }

func (r *Reader) textFrom(file *os.File, from int64) (_ io.Reader, err error) {
	if !isCompressed(file.Name()) {
		_, err = file.Seek(from, io.SeekStart)
		return file, err
	}
	if r.zstd == nil {
		// With a concurrency of 1 the decoder starts no goroutine, and needs no Close.
		r.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return nil, err
		}
	}
	if err := r.zstd.Reset(file); err != nil {
		return nil, err
	}
	_, err = io.CopyN(io.Discard, r.zstd, from)
	return r.zstd, err
}

// Unfinished reports whether the record is a last line that Codex is still writing.
func (r *Record) Unfinished() bool { return r.open && !r.Valid() }

// Follow reads a log from an offset, and then whatever Codex adds to it. It
// yields whole records only, and ends with the context's error.
func Follow(ctx context.Context, path string, from int64) Records {
	return func(yield func(*Record, error) bool) {
		reader, next := new(Reader), from
		for {
			for record, err := range reader.Forward(path, next) {
				if err != nil {
					yield(nil, err)
					return
				}
				if record.Unfinished() {
					break
				}
				next = record.End
				if !yield(record, nil) {
					return
				}
			}
			select {
			case <-ctx.Done():
				yield(nil, ctx.Err())
				return
			case <-time.After(followInterval):
			}
		}
	}
}
