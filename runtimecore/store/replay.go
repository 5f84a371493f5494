package store

import (
	"cmp"
	"errors"
	"fmt"
	"sync/atomic"

	"omx/runtimecore/table"
	"omx/shared/eventlog"
	"omx/shared/fault"
)

// Stop ends a Replay or Entries early, and without an error, when visit returns it.
var Stop = errors.New("stop reading") //nolint:staticcheck // a signal, like fs.SkipAll

// Replay checks and applies the whole log without the cache, and returns the
// state, which lives in memory and stays valid. visit, if not nil, sees each
// entry and the state just after it. On damage, the state so far comes with the error.
func (s *Store[S]) Replay(visit func(Entry, S) error) (*Tx[S], error) {
	tx, err := s.replay(nil, eventlog.Position{}, func(entry Entry, tx *Tx[S]) error {
		if visit == nil {
			return nil
		}
		return visit(entry, tx.State)
	})
	if errors.Is(err, Stop) {
		err = nil
	}
	return tx, err
}

// Entries visits the entries after a position, and returns the last one's. A bare
// Seq will do. It reads the earlier ones only if it has to go into the archives.
func (s *Store[S]) Entries(after eventlog.Position, visit func(Entry) error) (eventlog.Position, error) {
	last := after
	each := func(record eventlog.Record) error {
		if record.Seq < after.Seq {
			return nil
		}
		last = record.Position
		if record.Seq == after.Seq {
			return nil
		}
		entry, err := s.entryOf(record)
		if err != nil {
			return err
		}
		return visit(entry)
	}
	_, err := s.log.Read(after, each)
	if errors.Is(err, eventlog.ErrStale) {
		_, err = s.log.Read(s.log.Before(after.Seq), each)
	}
	if errors.Is(err, eventlog.ErrStale) { // compacted just now
		_, err = s.log.Read(eventlog.Position{}, each)
	}
	if errors.Is(err, Stop) {
		err = nil
	}
	return last, err
}

// Report is what Verify found, besides errors.
type Report struct {
	// Losses are those that the log records, and a last record that is cut short.
	Losses []Loss
	// Torn says that the log ends in an unfinished write, which does not count.
	Torn bool
}

// Verify is Replay, and also checks that the log reaches its checkpoint and that
// the cache holds exactly the state that the replay gives.
func (s *Store[S]) Verify() (*Tx[S], Report, error) {
	var report Report
	cache := s.openCache()
	if cache != nil {
		defer cache.close()
	}
	tx, err := s.replay(nil, eventlog.Position{}, func(entry Entry, tx *Tx[S]) error {
		if loss, ok := entry.Event.(Loss); ok {
			report.Losses = append(report.Losses, loss)
		}
		if cache != nil && entry.Hash == cache.at.Hash {
			return s.compare(cache, tx.tables)
		}
		return nil
	})
	if err != nil {
		return tx, report, err
	}
	var midLine bool
	report.Torn, midLine = s.log.Torn()
	if tx.Loss != nil {
		// A cut inside a line is what a failing disk leaves; whole lines were removed.
		if !midLine || !tx.Loss.lastOnly {
			return tx, report, s.lossError(*tx.Loss)
		}
		report.Losses = append(report.Losses, *tx.Loss)
	}
	return tx, report, nil
}

func (s *Store[S]) compare(cache *cache, replayed *table.Set) error {
	rows, err := replayed.Changes()
	if err != nil || cache.holds(rows) {
		return err
	}
	return fault.New(fault.Damaged, "%s differs from a replay up to record %d; delete it, and the next command rebuilds it",
		s.dir.Path(s.cacheName()), cache.at.Seq)
}

// replay applies the records after from to the state in source.
func (s *Store[S]) replay(source table.Source, from eventlog.Position, visit func(Entry, *Tx[S]) error) (*Tx[S], error) {
	// The checkpoint is read first: it is written last, so it is never ahead of
	// the log that is read next, unless records are really gone.
	checkpoint := s.loadCheckpoint()
	tx := newTx(s.machine, s.types, source, s.options.Now())
	tx.Head = from
	err := s.readAhead(from, func(entry Entry) error {
		if entry.Seq == checkpoint.Seq && entry.Hash != checkpoint.Hash {
			return s.checkpointError(entry.Seq, errors.New("it is not the record that was written there"))
		}
		if entry.Type != lossType && entry.Type != eventlog.ArchiveType {
			s.machine.Apply(tx.State, entry.Event, entry.Time)
		}
		tx.Head = entry.Position
		if visit == nil {
			return nil
		}
		return visit(entry, tx)
	})
	if err == nil && tx.Head.Seq < checkpoint.Seq {
		tx.Loss = &Loss{From: tx.Head.Seq + 1, To: checkpoint.Seq, lastOnly: tx.Head.Seq+1 >= checkpoint.First}
	}
	tx.Now = asLogged(s.options.Now()) // a long replay must not make an expired lease look live
	return tx, err
}

// readAhead visits the entries after from, while another goroutine checks and
// decodes the next ones. Damage is reported after the entries before it.
func (s *Store[S]) readAhead(from eventlog.Position, visit func(Entry) error) error {
	const batchSize = 256
	var readErr error
	var stopped atomic.Bool
	batches := make(chan []Entry, 4)
	go func() {
		defer close(batches)
		var batch []Entry
		_, readErr = s.log.Read(from, func(record eventlog.Record) error {
			entry, err := s.entryOf(record)
			if err != nil || stopped.Load() {
				return cmp.Or(err, Stop)
			}
			batch = append(batch, entry)
			if len(batch) == batchSize {
				batches <- batch
				batch = make([]Entry, 0, batchSize)
			}
			return nil
		})
		batches <- batch
	}()
	defer func() {
		stopped.Store(true)
		for range batches { // until the reader has let go of the file
		}
	}()
	for batch := range batches {
		for _, entry := range batch {
			if err := visit(entry); err != nil {
				return err
			}
		}
	}
	return readErr
}

func (s *Store[S]) entryOf(record eventlog.Record) (Entry, error) {
	if record.Data == nil {
		return Entry{}, s.damage(record.Seq, errors.New("its data was erased"), "restore the file")
	}
	event, err := s.types.decode(record.Type, record.Data)
	if err != nil {
		return Entry{}, fmt.Errorf("%s: record %d: %w", s.Path(), record.Seq, err)
	}
	return Entry{record.Position, record.Time, record.Type, event}, nil
}

func (s *Store[S]) damage(seq int64, cause error, advice string) error {
	return fault.New(fault.Damaged, "%w; %s", &eventlog.DamageError{Path: s.Path(), Seq: seq, Cause: cause}, advice)
}
