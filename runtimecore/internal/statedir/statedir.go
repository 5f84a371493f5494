// Package statedir is the engine in a state folder: it runs commands against the
// log there, takes snapshots, and imports upstream's events.json.
package statedir

import (
	"cmp"
	"context"
	"time"

	"omx/runtimecore/engine"
	"omx/runtimecore/internal/journal"
	"omx/runtimecore/store"
	"omx/shared/fault"
)

type transaction = store.Tx[*engine.State]

// Dir is a state folder, which need not exist.
type Dir struct {
	journal.Journal[*engine.State]
}

// At names the state folder at a path.
func At(path string) Dir {
	return Dir{journal.Journal[*engine.State]{
		Base:    path,
		Machine: engine.Machine(),
		Options: store.Options{Name: "runtime/events"},
		Import:  importUpstream,
	}}
}

// Init makes the folder and records any import. It changes no existing log.
func (d Dir) Init(ctx context.Context) error {
	return d.Update(ctx, func(*transaction) error { return nil })
}

// Exec records and returns the events of a command, and any loss recorded with them.
func (d Dir) Exec(ctx context.Context, command engine.Command) (events []store.Event, loss *store.Loss, err error) {
	err = d.Update(ctx, func(tx *transaction) (err error) {
		loss = tx.Loss
		events, err = engine.Decide(tx.State, command, tx.Now)
		if err != nil {
			return err
		}
		return tx.Emit(events...)
	})
	return events, loss, err
}

// Snapshot sums up the whole log as of now, or as of the present if now is zero.
func (d Dir) Snapshot(now time.Time) (snapshot engine.Snapshot, loss *store.Loss, err error) {
	err = d.View(func(tx *transaction) error {
		snapshot, loss = tx.State.Snapshot(cmp.Or(now, tx.Now)), tx.Loss
		return nil
	})
	return snapshot, loss, err
}

// SnapshotAt sums up the log up to record seq as of now, or as of that record's
// time if now is zero. It reads no clock.
func (d Dir) SnapshotAt(seq int64, now time.Time) (engine.Snapshot, error) {
	state := store.Scratch(d.Machine, now).State
	var last store.Entry
	err := d.Entries(0, func(entry store.Entry) {
		if entry.Seq <= seq {
			engine.Apply(state, entry.Event, entry.Time)
			last = entry
		}
	})
	// Damage further on does not touch the records that were asked for.
	if last.Seq == seq {
		return state.Snapshot(cmp.Or(now, last.Time)), nil
	}
	if err == nil {
		err = fault.New(fault.NotFound, "there is no record %d: the log ends at record %d", seq, last.Seq)
	}
	return engine.Snapshot{}, err
}
