package eventlog

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
)

// ArchiveType is the type of the record with which a stream's file starts after
// Archive. Its data is an Archived.
const ArchiveType = "archive"

// Archived names the file that holds the records before this one, relative to
// the stream's folder.
type Archived struct {
	File string `json:"file"`
}

// Archive moves all records to a file in the folder "archive" beside the stream,
// and returns the new end. The chain goes on, and a Read from the start still
// visits every record. Positions taken before it become stale.
func (tx *Tx) Archive() (Position, error) {
	file, err := tx.openForWriting()
	if err != nil {
		return Position{}, err
	}
	defer file.Close()
	head, err := tx.mendTail(file)
	if err != nil || head.Seq == 0 {
		return head, err
	}
	first, err := firstRecord(file)
	if err != nil {
		return Position{}, tx.damage(1, err)
	}
	if first.Type == ArchiveType && first.Seq == head.Seq {
		return head, nil
	}
	// The name comes from the first record, so a second try replaces the copy that
	// a killed one left, and a new history never replaces that of an old one.
	stem := strings.TrimSuffix(path.Base(tx.name), ".jsonl")
	archived := Archived{fmt.Sprintf("archive/%s-%012d-%.8s.jsonl", stem, first.Seq, first.Hash)}
	err = tx.Dir.ReplaceWith(path.Join(path.Dir(tx.name), archived.File), 0o600, func(w io.Writer) error {
		_, err := io.Copy(w, io.NewSectionReader(file, 0, head.Offset))
		return err
	})
	if err != nil {
		return Position{}, err
	}
	head.Offset = 0
	line, records, err := encodeAll([]Event{{Type: ArchiveType, Data: archived}}, head)
	if err != nil {
		return Position{}, err
	}
	file.Close() // Windows cannot replace an open file
	return records[0].Position, tx.Dir.Replace(tx.name, line, 0o600)
}

// scanArchives visits the records that came before those of the live file, and
// returns the position from which to scan that.
func (l *Log) scanArchives(live *os.File, visit func(Record) error) (Position, error) {
	archives, err := l.archivesBefore(live)
	if err != nil {
		return Position{}, err
	}
	var at Position
	for _, archive := range slices.Backward(archives) {
		file, err := l.dir.OpenFile(archive.name, os.O_RDONLY, 0)
		if err != nil {
			return at, err
		}
		at, err = archive.scan(file, at, visit)
		file.Close()
		if err != nil {
			return at, err
		}
		at.Offset = 0
	}
	return at, nil
}

// archivesBefore follows each file's first record to the file before, newest first.
func (l *Log) archivesBefore(live *os.File) ([]*Log, error) {
	var archives []*Log
	// A first record that cannot be read ends the walk; the scan then reports it.
	for first, _ := firstRecord(live); first.Type == ArchiveType; {
		var archived Archived
		if err := first.Decode(&archived); err != nil {
			return nil, l.damage(first.Seq, err)
		}
		archive := Open(l.dir, path.Join(path.Dir(l.name), archived.File))
		file, err := l.dir.OpenFile(archive.name, os.O_RDONLY, 0)
		if err != nil {
			return nil, archive.damage(first.Seq-1, fmt.Errorf("its archive cannot be read: %w", err))
		}
		earlier, _ := firstRecord(file)
		file.Close()
		if earlier.Seq >= first.Seq {
			return nil, archive.damage(first.Seq-1, errors.New("its archive holds later records"))
		}
		archives, first = append(archives, archive), earlier
	}
	return archives, nil
}

func firstRecord(file *os.File) (Record, error) {
	for lines := linesFrom(file, 0); lines.Scan(); {
		if !isBlank(lines.Bytes()) {
			return decode(lines.Bytes())
		}
	}
	return Record{}, errNotRecord
}
