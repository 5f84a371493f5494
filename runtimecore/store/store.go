// Package store keeps a state machine's events in a hash-chained log, and derives
// its state from them. Any number of processes and goroutines may share one log.
//
// The events of one Update are on disk before it returns, and a crash keeps all
// of them or none. With a cache, a View or Update reads only the rows that it
// asks for and the last few events, however long the log is.
//
// To put your own events in the same log as the engine's, embed its state:
//
//	type State struct {
//		*engine.State
//		Tasks *table.Map[Task]
//	}
//
//	machine := store.Machine[*State]{
//		Version: engine.Version + "+tasks/1",
//		Events:  engine.Events().With(store.Events{"TaskClaimed": TaskClaimed{}}),
//		New: func(set *table.Set) *State {
//			return &State{engine.NewState(set), table.NewMap[Task](set, "tasks")}
//		},
//		Apply: func(s *State, event store.Event, at time.Time) {
//			engine.Apply(s.State, event, at) // passes over events that are not its own
//			…
//		},
//	}
//
// In an Update, check tx.State or call engine.Decide, then tx.Emit the events.
package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"omx/runtimecore/table"
	"omx/shared/eventlog"
	"omx/shared/jsondoc"
	"omx/shared/safefile"
)

// Options say where in its folder a store lives, and how.
type Options struct {
	// Name gives the files NAME.jsonl, NAME.checkpoint and NAME.cache.
	Name string
	// NoCache makes every call check and replay the whole log.
	NoCache bool
	// Now is the clock; time.Now if nil.
	Now func() time.Time
}

// Store is a log and the machine that reads it. It keeps no file open.
type Store[S any] struct {
	dir     *safefile.Dir
	options Options
	log     *eventlog.Log
	machine Machine[S]
	types   Events
}

// Open names a store in dir, which the caller closes. It touches no file: a
// missing log is an empty one, and the first Update creates it.
func Open[S any](dir *safefile.Dir, machine Machine[S], options Options) *Store[S] {
	if options.Now == nil {
		options.Now = time.Now
	}
	return &Store[S]{dir, options, eventlog.Open(dir, options.Name+".jsonl"), machine, machine.Events.withOwn()}
}

// Path returns the path of the log, which changes size with each new event.
func (s *Store[S]) Path() string { return s.dir.Path(s.options.Name + ".jsonl") }

// Tx is the state at the end of the log. The one given to a View or Update is
// valid only during that call; rows taken from it may be kept.
type Tx[S any] struct {
	State S
	// Now is the time that emitted events get.
	Now time.Time
	// Head is the end of the log, without the events emitted here.
	Head eventlog.Position
	// Loss is set if the log ends before its checkpoint. The next Update that
	// emits anything records it.
	Loss *Loss

	machine Machine[S]
	types   Events
	tables  *table.Set
	emitted []Entry
	encoded []eventlog.Event
}

// Scratch returns an empty state that belongs to no log.
func Scratch[S any](machine Machine[S], now time.Time) *Tx[S] {
	return newTx(machine, machine.Events.withOwn(), nil, now)
}

func newTx[S any](machine Machine[S], types Events, source table.Source, now time.Time) *Tx[S] {
	tables := table.NewSet(source)
	return &Tx[S]{State: machine.New(tables), Now: asLogged(now), machine: machine, types: types, tables: tables}
}

// asLogged gives a time the zone and precision that it has after a replay.
func asLogged(t time.Time) time.Time { return t.UTC().Truncate(time.Millisecond) }

// Emit applies events to State at once, so that the next decision sees them. An
// Update records them when its work succeeds; anywhere else they are dropped.
func (tx *Tx[S]) Emit(events ...Event) error { return tx.EmitAt(tx.Now, events...) }

// EmitAt is Emit for events that happened at another time, as imported ones did.
func (tx *Tx[S]) EmitAt(at time.Time, events ...Event) error {
	at = asLogged(at)
	for _, event := range events {
		name := tx.types.NameOf(event)
		if name == "" {
			return fmt.Errorf("the machine does not list the event %T", event)
		}
		data, err := jsondoc.Marshal(event)
		if err != nil {
			return fmt.Errorf("encoding a %T event: %w", event, err)
		}
		// What is applied is what a replay will read, so the two cannot differ.
		event, err = tx.types.decode(name, data)
		if err != nil {
			return err
		}
		tx.machine.Apply(tx.State, event, at)
		seq := tx.Head.Seq + int64(len(tx.emitted)) + 1
		tx.emitted = append(tx.emitted, Entry{eventlog.Position{Seq: seq}, at, name, event})
		tx.encoded = append(tx.encoded, eventlog.Event{Type: name, Time: at, Data: event})
	}
	return nil
}

// Emitted returns the events emitted so far. They have no hash or offset yet.
func (tx *Tx[S]) Emitted() []Entry { return tx.emitted }

// View gives work the current state. It takes no lock on the log and writes
// nothing. If the cache proves damaged, work is called a second time.
func (s *Store[S]) View(work func(*Tx[S]) error) error {
	_, _, err := s.withState(work)
	return err
}

// Update gives work the current state while no one else can write, and records
// what it emits, unless it returns an error. It returns the new entries. If the
// cache proves damaged, work is called a second time, so it should only decide.
func (s *Store[S]) Update(ctx context.Context, work func(*Tx[S]) error) ([]Entry, error) {
	var entries []Entry
	err := s.log.Update(ctx, func(log *eventlog.Tx) error {
		tx, cached, err := s.withState(work)
		if err != nil {
			return err
		}
		entries, err = s.commit(log, tx)
		if err != nil {
			return err
		}
		if tx.Head.Seq-cached.Seq >= cacheEveryEvents || tx.Head.Offset-cached.Offset >= cacheEveryBytes {
			s.saveCache(tx, cached)
		}
		return nil
	})
	return entries, err
}

// Compact moves the log's records to an archive, where Replay, Verify and
// Entries still find them. It deletes none, and the state stays as it is.
func (s *Store[S]) Compact(ctx context.Context) error {
	return s.log.Update(ctx, func(log *eventlog.Tx) error {
		tx, cached, err := s.withState(func(*Tx[S]) error { return nil })
		if err != nil {
			return err
		}
		if tx.Loss != nil {
			return s.lossError(*tx.Loss)
		}
		tx.Head, err = log.Archive()
		if err != nil {
			return err
		}
		s.saveCheckpoint(tx.Head.Seq, tx.Head)
		s.saveCache(tx, cached)
		return nil
	})
}

func (s *Store[S]) commit(log *eventlog.Tx, tx *Tx[S]) ([]Entry, error) {
	if len(tx.encoded) == 0 {
		return nil, nil
	}
	events := tx.encoded
	if tx.Loss != nil {
		events = append([]eventlog.Event{{Type: lossType, Time: tx.Now, Data: tx.Loss}}, events...)
	}
	records, err := log.AppendGroup(events...)
	if err != nil {
		return nil, err
	}
	for i, record := range records[len(records)-len(tx.emitted):] {
		tx.emitted[i].Position = record.Position
	}
	tx.Head = records[len(records)-1].Position
	s.saveCheckpoint(records[0].Seq, tx.Head)
	return tx.emitted, nil
}

// withState runs work on the current state, and also returns the position of the
// cache that it stood on, which is zero if the whole log was replayed.
func (s *Store[S]) withState(work func(*Tx[S]) error) (*Tx[S], eventlog.Position, error) {
	if cache := s.openCache(); cache != nil {
		defer cache.close()
		var tx *Tx[S]
		err := catchSourceError(func() (err error) {
			tx, err = s.replay(cache, cache.at, nil)
			if errors.Is(err, eventlog.ErrStale) {
				return errBadCache
			} else if err != nil {
				return err
			}
			return s.run(tx, work)
		})
		if !errors.Is(err, errBadCache) {
			return tx, cache.at, err
		}
	}
	tx, err := s.replay(nil, eventlog.Position{}, nil)
	if err == nil {
		err = s.run(tx, work)
	}
	return tx, eventlog.Position{}, err
}

// run goes on after the loss of the last command, which is what a cut file looks
// like, and of the whole log, which is how a new history starts.
func (s *Store[S]) run(tx *Tx[S], work func(*Tx[S]) error) error {
	if tx.Loss != nil && !tx.Loss.lastOnly && tx.Head.Seq > 0 {
		return s.lossError(*tx.Loss)
	}
	return work(tx)
}
