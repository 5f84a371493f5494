package hook

import (
	"bytes"
	"errors"
	"io"
	"os"
)

const (
	// lookBack bounds what one hook reads of rollouts, which can have gigabytes.
	lookBack = 8 << 20
	window   = 256 << 10
	overlap  = 128 // longer than any mark
)

var errTooFarBack = errors.New("the search has reached its limit")

// A backwardSearch looks for the latest of something in rollouts. Quotes inside a JSON
// string are escaped, so no output of a tool can look like a mark that has quotes.
type backwardSearch struct {
	buffer []byte
	spent  int64
}

// scan gives found the stretches of file before end, latest first, until it returns true.
// It also passes the offset at which the stretch ends.
func (s *backwardSearch) scan(file *os.File, end int64, found func(text []byte, textEnd int64) bool) (bool, error) {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return false, err
	}
	if s.buffer == nil {
		s.buffer = make([]byte, window+overlap)
	}
	end = min(end, size)
	for stop := end; stop > 0; stop -= window {
		start, textEnd := max(0, stop-window), min(end, stop+overlap)
		if s.spent += stop - start; s.spent > lookBack {
			return false, errTooFarBack
		}
		text := s.buffer[:textEnd-start]
		if _, err := file.ReadAt(text, start); err != nil {
			return false, err
		}
		if found(text, textEnd) {
			return true, nil
		}
	}
	return false, nil
}

// afterLast searches forwards, which is many times faster than bytes.LastIndex.
func afterLast(text []byte, mark string) (after []byte, found bool) {
	for {
		_, rest, again := bytes.Cut(text, []byte(mark))
		if !again {
			return text, found
		}
		text, found = rest, true
	}
}
