package store_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"omx/runtimecore/engine"
	"omx/runtimecore/store"
	"omx/runtimecore/table"
	"omx/shared/eventlog"
	"omx/shared/safefile"
)

// The tests use the engine with one event added, as another product would.
type (
	state struct {
		*engine.State
		tasks *table.Map[string]
	}
	TaskClaimed struct{ Task, Worker string }
)

func machine() store.Machine[state] {
	return store.Machine[state]{
		Version: engine.Version + "+tasks/1",
		Events:  engine.Events().With(store.Events{"TaskClaimed": TaskClaimed{}}),
		New: func(set *table.Set) state {
			return state{engine.NewState(set), table.NewMap[string](set, "tasks")}
		},
		Apply: func(s state, event store.Event, at time.Time) {
			engine.Apply(s.State, event, at)
			if claim, ok := event.(TaskClaimed); ok {
				s.tasks.Put(claim.Task, claim.Worker)
			}
		},
	}
}

type fixture struct {
	*store.Store[state]
	t   *testing.T
	dir *safefile.Dir
}

// newFixture claims the tasks "0" to count-1, each in an Update of two events.
func newFixture(t *testing.T, count int) fixture {
	dir, err := safefile.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { dir.Close() })
	f := fixture{store.Open(dir, machine(), store.Options{Name: "events"}), t, dir}
	for i := range count {
		f.must(f.claim(fmt.Sprint(i)))
	}
	return f
}

func (f fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f fixture) claim(task string) error {
	_, err := f.Update(f.t.Context(), func(tx *store.Tx[state]) error {
		f.must(tx.Emit(TaskClaimed{task, "w"}))
		events, err := engine.Decide(tx.State.State, engine.QueueDispatch{RequestID: task, Target: "w"}, tx.Now)
		if err != nil {
			return err
		}
		return tx.Emit(events...)
	})
	return err
}

// want checks the number of claims, through the cache and by a verified replay.
func (f fixture) want(claims int) store.Report {
	f.t.Helper()
	check := func(tx *store.Tx[state]) error {
		tasks := 0
		for range tx.State.tasks.All() {
			tasks++
		}
		if open := len(tx.State.OpenDispatches()); tasks != claims || open != claims {
			return fmt.Errorf("got %d tasks and %d dispatches, want %d of each", tasks, open, claims)
		}
		return nil
	}
	f.must(f.View(check))
	tx, report, err := f.Verify()
	f.must(err)
	f.must(check(tx))
	return report
}

func (f fixture) read(name string) []byte {
	content, err := os.ReadFile(f.dir.Path(name))
	f.must(err)
	return content
}

func (f fixture) write(name string, content []byte) {
	f.must(os.WriteFile(f.dir.Path(name), content, 0o600))
}

func (f fixture) dropLines(count int) {
	lines := bytes.SplitAfter(f.read("events.jsonl"), []byte("\n"))
	f.write("events.jsonl", bytes.Join(lines[:len(lines)-1-count], nil))
}

func wantDamage(t *testing.T, err error, seq int64) {
	t.Helper()
	if damage, ok := errors.AsType[*eventlog.DamageError](err); !ok || damage.Seq != seq {
		t.Errorf("got %v, want damage at record %d", err, seq)
	}
}

func TestARefusedUpdateRecordsNothing(t *testing.T) {
	f := newFixture(t, 40)
	before := f.read("events.jsonl")
	if _, ok := errors.AsType[*engine.InvalidTransition](f.claim("0")); !ok {
		t.Error("an id that only the cache knows was used again")
	}
	if !bytes.Equal(before, f.read("events.jsonl")) {
		t.Error("the log changed")
	}
	f.want(40)
}

func TestACutAtAnyByteOfTheLastUpdateLeavesNoHalf(t *testing.T) {
	f := newFixture(t, 15)
	start := len(f.read("events.jsonl"))
	f.must(f.claim("last")) // this one also saves the cache
	log, checkpoint, cache := f.read("events.jsonl"), f.read("events.checkpoint"), f.read("events.cache")
	for end := start + 1; end < len(log)-1; end += 7 {
		f.write("events.jsonl", log[:end])
		f.write("events.checkpoint", checkpoint)
		f.write("events.cache", cache)
		if log[end-1] != '\n' {
			f.want(15)
		}
		f.must(f.claim("last"))
		if report := f.want(16); len(report.Losses) != 1 || report.Torn {
			t.Fatalf("cut at %d: got %+v, want the loss on record", end, report)
		}
	}
}

func TestALostTailShowsAgainstTheCheckpoint(t *testing.T) {
	f := newFixture(t, 5)
	for range 2 {
		f.dropLines(1)
		_, _, err := f.Verify()
		wantDamage(t, err, 9)
	}
	f.dropLines(2)
	wantDamage(t, f.claim("more"), 7)
	f.must(f.dir.Remove("events.checkpoint"))
	f.want(3)
}

func TestAnotherHistoryShowsAgainstTheCheckpoint(t *testing.T) {
	f := newFixture(t, 2)
	f.write("events.jsonl", newFixture(t, 3).read("events.jsonl"))
	wantDamage(t, f.claim("more"), 4)
}

func TestADamagedCacheIsRebuilt(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"empty":     func([]byte) []byte { return nil },
		"text":      func([]byte) []byte { return bytes.Repeat([]byte("text\n"), 9000) },
		"cut":       func(b []byte) []byte { return b[:3*os.Getpagesize()] },
		"zeroed":    func(b []byte) []byte { clear(b[2*os.Getpagesize():]); return b },
		"bad row":   func(b []byte) []byte { return bytes.ReplaceAll(b, []byte(`{"backlog"`), []byte(`["backlog"`)) },
		"other log": func([]byte) []byte { return newFixture(t, 20).read("events.cache") },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 48)
			f.write("events.cache", damage(f.read("events.cache")))
			if f.claim("0") == nil {
				t.Error("an id was used again")
			}
			f.must(f.claim("new"))
			f.want(49)
		})
	}
}

func TestVerifyFindsAnEditedCache(t *testing.T) {
	f := newFixture(t, 16)
	f.write("events.cache", bytes.ReplaceAll(f.read("events.cache"), []byte(`"pending":16`), []byte(`"pending":61`)))
	if _, _, err := f.Verify(); err == nil || !strings.Contains(err.Error(), "differs from a replay") {
		t.Errorf("got %v", err)
	}
}

func TestEntriesGoOnAcrossACompaction(t *testing.T) {
	f := newFixture(t, 1)
	var types []string
	collect := func(entry store.Entry) error { types = append(types, entry.Type); return nil }
	at, err := f.Entries(eventlog.Position{}, collect)
	f.must(errors.Join(err, f.Compact(t.Context()), f.claim("next")))
	_, err = f.Entries(at, collect)
	f.must(err)
	if want := []string{"TaskClaimed", "DispatchQueued", "archive", "TaskClaimed", "DispatchQueued"}; !slices.Equal(types, want) {
		t.Errorf("got %v, want %v", types, want)
	}
	f.want(2)
}
