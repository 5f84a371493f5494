package eventlog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"omx/shared/fault"
	"omx/shared/safefile"
)

// Tx is a stream while its lock is held. The lock also serves for the documents
// and caches that change with the stream: write those through Dir.
type Tx struct {
	*Log
	Dir *safefile.Dir
}

// Update runs work while no other process can write to the stream. Call
// Dir.MkdirPrivate first for a stream that git should ignore.
func (l *Log) Update(ctx context.Context, work func(*Tx) error) error {
	lock := strings.ReplaceAll(strings.TrimSuffix(l.name, ".jsonl"), "/", "-")
	return l.dir.WithLock(ctx, lock, func(locked *safefile.Dir) error {
		return work(&Tx{Open(locked, l.name), locked})
	})
}

// Append adds events and returns their records once they are on disk. It reads
// only the stream's last line. A crash may keep just the first few of a batch.
func (tx *Tx) Append(events ...Event) ([]Record, error) {
	if len(events) == 0 {
		return nil, nil
	}
	file, err := tx.openForWriting()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	head, err := tx.mendTail(file)
	if err != nil {
		return nil, err
	}
	lines, records, err := encodeAll(events, head)
	if err != nil {
		return nil, err
	}
	if _, err = file.WriteAt(lines, head.Offset); err == nil {
		err = file.Sync()
	}
	if err != nil {
		// The caller is told that nothing was recorded, so leave nothing.
		return nil, fmt.Errorf("recording an event: %w", errors.Join(err, file.Truncate(head.Offset)))
	}
	return records, nil
}

// AppendGroup is Append for events that stand or fall together: whenever the
// process is killed, a reader finds all of them or none.
func (tx *Tx) AppendGroup(events ...Event) ([]Record, error) {
	events = slices.Clone(events)
	for i := range len(events) - 1 {
		events[i].more = true
	}
	return tx.Append(events...)
}

func encodeAll(events []Event, head Position) (lines []byte, records []Record, err error) {
	for _, event := range events {
		line, err := encode(event, head)
		if err != nil {
			return nil, nil, err
		}
		if len(line) > MaxRecord {
			return nil, nil, fault.New(fault.TooLarge, "a %s event has %d bytes, and the limit is %d", event.Type, len(line), MaxRecord)
		}
		record, err := decode(line)
		if err != nil {
			return nil, nil, fmt.Errorf("encoding a %q event: %w", event.Type, err)
		}
		record.Offset = head.Offset + int64(len(line))
		head = record.Position
		lines = append(lines, line...)
		records = append(records, record)
	}
	return lines, records, nil
}

func (tx *Tx) openForWriting() (*os.File, error) {
	file, err := tx.Dir.OpenFile(tx.name, os.O_RDWR, 0)
	if !errors.Is(err, os.ErrNotExist) {
		return file, err
	}
	if err := tx.Dir.Replace(tx.name, nil, 0o600); err != nil {
		return nil, err
	}
	return tx.Dir.OpenFile(tx.name, os.O_RDWR, 0)
}

// mendTail makes the file end with a whole line and a whole group, and returns
// its last record with the offset at which to write the next.
func (tx *Tx) mendTail(file *os.File) (Position, error) {
	info, err := file.Stat()
	if err != nil {
		return Position{}, err
	}
	head, unended, err := lastWhole(file, info.Size())
	if err != nil {
		return Position{}, tx.damage(0, err)
	}
	if unended {
		_, err = file.WriteAt([]byte("\n"), head.Offset)
		head.Offset++
	} else if head.Offset < info.Size() {
		if err = tx.setAside(io.NewSectionReader(file, head.Offset, info.Size()-head.Offset)); err == nil {
			err = file.Truncate(head.Offset)
		}
	}
	return head, err
}

// lastWhole returns the last record that counts, with the offset at which torn
// lines start, and whether that record lacks its newline.
func lastWhole(file *os.File, size int64) (head Position, unended bool, err error) {
	for end := size; end > 0; {
		line, start, err := lineBefore(file, end)
		if err != nil {
			return Position{}, false, err
		}
		record, err := decode(line)
		switch {
		case err == nil && !record.more:
			return Position{record.Seq, record.Hash, size}, !hasNewline(line), nil
		case err == nil || isTorn(line):
			size = start
		case !isBlank(line):
			return Position{}, false, err
		}
		end = start
	}
	return Position{Offset: size}, false, nil
}

// setAside adds torn lines to the file of that name beside the stream.
func (tx *Tx) setAside(torn io.Reader) error {
	file, err := tx.Dir.OpenFile(tx.name+tornSuffix, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, io.MultiReader(torn, strings.NewReader("\n")))
	return errors.Join(err, file.Sync(), file.Close(), tx.Dir.SyncDir(path.Dir(tx.name)))
}

const tornSuffix = ".torn"
