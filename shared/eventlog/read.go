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
// position of the last one visited. A torn last line or group was never
// acknowledged, and is passed over; any other damage is a *DamageError.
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
	if from.Seq == 0 {
		from, err = l.scanArchives(file, visit)
		if err != nil {
			return from, err
		}
	} else if !endsAt(file, from) {
		return from, ErrStale
	}
	return l.scan(file, from, visit)
}

// Before returns a position from which a Read soon comes to record seq. It bisects
// the file, and gives the start of the stream if that has no earlier record.
func (l *Log) Before(seq int64) (at Position) {
	file, err := l.dir.OpenFile(l.name, os.O_RDONLY, 0)
	if err != nil {
		return at
	}
	defer file.Close()
	size, _ := file.Seek(0, io.SeekEnd)
	for low, high := int64(0), size; low < high; {
		middle := (low + high) / 2
		_, end, _ := lineBefore(file, middle+1)
		line, _, _ := lineBefore(file, end)
		record, err := decode(line)
		if err == nil && record.Seq >= seq {
			high = end
			continue
		}
		low = middle + 1
		if err == nil {
			at = Position{record.Seq, record.Hash, end}
		}
	}
	return at
}

// endsAt reports whether the record of a position still ends at its offset.
func endsAt(file *os.File, at Position) bool {
	line, _, err := lineBefore(file, at.Offset)
	if err != nil {
		return false
	}
	record, err := decode(line)
	return err == nil && record.Hash == at.Hash
}

// scan visits the records of one file from the offset of at, which is trusted.
func (l *Log) scan(file *os.File, at Position, visit func(Record) error) (Position, error) {
	var group []*Record // those that wait for the end of their group
	last := at
	lines := linesFrom(file, at.Offset)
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
			err = follows(record, last)
		}
		if err != nil {
			return at, l.damage(last.Seq+1, err)
		}
		record.Offset = offset
		last = record.Position
		if record.more {
			record.Data = bytes.Clone(record.Data)
			group = append(group, new(record))
			continue
		}
		for _, held := range group {
			if err := visit(*held); err != nil {
				return at, err
			}
			at = held.Position
		}
		group = nil
		if err := visit(record); err != nil {
			return at, err
		}
		at = record.Position
	}
	if err := lines.Err(); err != nil {
		return at, l.damage(last.Seq+1, err)
	}
	return at, nil
}

func linesFrom(file *os.File, offset int64) *bufio.Scanner {
	lines := bufio.NewScanner(io.NewSectionReader(file, offset, math.MaxInt64-offset))
	lines.Buffer(make([]byte, 32<<10), MaxRecord)
	lines.Split(wholeLines)
	return lines
}

// Torn reports whether the stream ends in an unfinished line or group, and
// whether it ends in the middle of a line.
func (l *Log) Torn() (torn, midLine bool) {
	file, err := l.dir.OpenFile(l.name, os.O_RDONLY, 0)
	if err != nil {
		return false, false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return false, false
	}
	if head, _, err := lastWhole(file, info.Size()); err != nil || head.Offset == info.Size() {
		return false, false
	}
	line, _, _ := lineBefore(file, info.Size())
	return true, !hasNewline(line)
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
