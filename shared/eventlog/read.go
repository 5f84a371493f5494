package eventlog

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"

	"github.com/go-json-experiment/json/jsontext"

	"omx/shared/fault"
	"omx/shared/safefile"
)

// MaxRecord is the size of the longest line, in bytes.
const MaxRecord = 160 << 20

// ErrStale says that a stream no longer has the given record at the given
// offset. Drop whatever was derived up to there, and read from the start.
var ErrStale = errors.New("the stream does not continue from this position")

// DamageError says where a stream stops being whole.
type DamageError struct {
	Path  string
	Seq   int64 // the record that should stand there; 0 for "the last one"
	Cause error
}

func (e *DamageError) Error() string {
	place := fmt.Sprintf("record %d", e.Seq)
	if e.Seq == 0 {
		place = "the last record"
	}
	return fmt.Sprintf("%s: %s: %v", e.Path, place, e.Cause)
}

// Log is a stream in a file. Reading it takes no lock and creates nothing.
type Log struct {
	dir  *safefile.Dir
	name string
}

// Open names a stream in dir. A missing file is an empty stream.
func Open(dir *safefile.Dir, name string) *Log { return &Log{dir, name} }

// Read checks each record after from and gives it to visit. It returns the
// position of the last one visited. A torn last line was never acknowledged, and
// is passed over; any other damage is a *DamageError.
func (l *Log) Read(from Position, visit func(Record) error) (Position, error) {
	file, err := l.dir.OpenFile(l.name, os.O_RDONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		if from.Seq > 0 {
			return from, ErrStale
		}
		return from, nil
	}
	if err != nil {
		return from, err
	}
	defer file.Close()
	return l.scan(file, from, func(record Record, _ []byte) error { return visit(record) })
}

func (l *Log) scan(file *os.File, at Position, visit func(Record, []byte) error) (Position, error) {
	if at.Seq > 0 {
		line, _, err := lineBefore(file, at.Offset)
		if record, decodeErr := decode(line); err != nil || decodeErr != nil || record.Hash != at.Hash {
			return at, ErrStale
		}
	}
	lines := bufio.NewScanner(io.NewSectionReader(file, at.Offset, math.MaxInt64-at.Offset))
	lines.Buffer(make([]byte, 32<<10), MaxRecord)
	lines.Split(wholeLines)
	for offset := at.Offset; lines.Scan(); {
		line := lines.Bytes()
		offset += int64(len(line))
		if isBlank(line) {
			continue
		}
		record, err := decode(line)
		if err != nil && isTorn(line) {
			break
		}
		if err == nil {
			err = follows(record, at)
		}
		if err != nil {
			return at, l.damage(at.Seq+1, err)
		}
		record.Offset = offset
		if err := visit(record, line); err != nil {
			return at, err
		}
		at = record.Position
	}
	if err := lines.Err(); err != nil {
		return at, l.damage(at.Seq+1, err)
	}
	return at, nil
}

func follows(record Record, before Position) error {
	if record.Seq != before.Seq+1 {
		return fmt.Errorf("it was removed or moved: record %d stands in its place", record.Seq)
	}
	if record.prev != before.Hash {
		return errors.New("it does not follow from the record before: one of the two was replaced")
	}
	return nil
}

func (l *Log) damage(seq int64, cause error) error {
	return fault.New(fault.Damaged, "%w; restore the file, or move it away to start a new history",
		&DamageError{l.dir.Path(l.name), seq, cause})
}

// wholeLines splits after each newline, and keeps it.
func wholeLines(data []byte, atEOF bool) (int, []byte, error) {
	if i := bytes.IndexByte(data, '\n'); i >= 0 {
		return i + 1, data[:i+1], nil
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

func isBlank(line []byte) bool { return len(bytes.TrimSpace(line)) == 0 }

func hasNewline(line []byte) bool { return bytes.HasSuffix(line, []byte("\n")) }

// isTorn reports whether a line that does not decode is an unfinished write. One
// that is whole JSON was edited, and then saved without its newline.
func isTorn(line []byte) bool { return !hasNewline(line) && !jsontext.Value(line).IsValid() }

// lineBefore returns the line that ends at the offset end, and where it starts.
func lineBefore(file *os.File, end int64) (line []byte, start int64, err error) {
	if end <= 0 {
		return nil, 0, nil
	}
	for window := int64(4 << 10); ; window = min(window*8, MaxRecord+1) {
		start = max(end-window, 0)
		chunk := make([]byte, end-start)
		if _, err := file.ReadAt(chunk, start); err != nil {
			return nil, 0, err
		}
		if i := bytes.LastIndexByte(chunk[:len(chunk)-1], '\n'); i >= 0 || start == 0 {
			return chunk[i+1:], start + int64(i) + 1, nil
		}
		if window > MaxRecord {
			return nil, 0, bufio.ErrTooLong
		}
	}
}
