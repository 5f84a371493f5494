package eventlog

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
)

// PurgeType is the type of the record that a purge leaves. Its data is a Purged.
const PurgeType = "purge"

// Purged names the records whose data a purge erased.
type Purged struct {
	Records []int64 `json:"records"`
}

// Purge erases the data of the records that match, and records that it did, in
// one atomic step. It also deletes torn lines that were set aside. Positions
// taken before it become stale.
func (tx *Tx) Purge(match func(Record) bool) (Purged, error) {
	file, err := tx.openForWriting()
	if err != nil {
		return Purged{}, err
	}
	defer file.Close()
	if _, err := tx.mendTail(file); err != nil {
		return Purged{}, err
	}
	if first, _ := firstRecord(file); first.Type == ArchiveType {
		return Purged{}, errors.New("a stream with archives cannot be purged")
	}
	var purged Purged
	err = tx.Dir.ReplaceWith(tx.name, 0o600, func(w io.Writer) error {
		out := bufio.NewWriter(w)
		purged, err = tx.copyWithout(out, file, match)
		if err != nil {
			return err
		}
		file.Close() // Windows cannot replace an open file
		return out.Flush()
	})
	if err != nil {
		return Purged{}, err
	}
	return purged, tx.Dir.Remove(tx.name + tornSuffix)
}

func (tx *Tx) copyWithout(out io.Writer, file *os.File, match func(Record) bool) (Purged, error) {
	var purged Purged
	var copied int64
	head, err := tx.scan(file, Position{}, func(record Record) error {
		line := make([]byte, record.Offset-copied)
		if _, err := file.ReadAt(line, copied); err != nil {
			return err
		}
		copied = record.Offset
		if record.Data != nil && record.Type != PurgeType && match(record) {
			purged.Records = append(purged.Records, record.Seq)
			header, _, _ := bytes.Cut(line, []byte(`,"salt":"`))
			line = slices.Concat(header, []byte(purgedEnd+"\n"))
		}
		_, err := out.Write(line)
		return err
	})
	if err != nil {
		return purged, err
	}
	line, err := encode(Event{Type: PurgeType, Data: purged}, head)
	if err == nil {
		_, err = out.Write(line)
	}
	return purged, err
}

// Verify is Read from the start, and also checks that each record without data
// is named by a purge.
func (l *Log) Verify(visit func(Record) error) (Position, error) {
	erased := make(map[int64]bool)
	head, err := l.Read(Position{}, func(record Record) error {
		if record.Data == nil {
			erased[record.Seq] = true
		} else if record.Type == PurgeType {
			var purged Purged
			if err := record.Decode(&purged); err != nil {
				return l.damage(record.Seq, err)
			}
			for _, seq := range purged.Records {
				delete(erased, seq)
			}
		}
		return visit(record)
	})
	if err == nil && len(erased) > 0 {
		first := slices.Min(slices.Collect(maps.Keys(erased)))
		err = l.damage(first, errors.New("its data was erased, and no purge is recorded"))
	}
	return head, err
}
