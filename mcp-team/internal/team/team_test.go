package team

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"omx/runtimecore/engine"
	"omx/runtimecore/store"
)

// world is a team whose log is a slice. Each step starts from a replay of it.
type world struct {
	log    []store.Entry
	now    time.Time
	claims []Holding // all that were ever granted
}

func (w *world) replay() *Tx {
	tx := store.Scratch(Machine(), w.now)
	for _, entry := range w.log {
		apply(tx.State, entry.Event, entry.Time)
	}
	return tx
}

// do keeps a step's events unless it is refused.
func (w *world) do(t rapid.TB, step func(*Tx) error) error {
	tx := w.replay()
	if err := step(tx); err != nil {
		return err
	}
	for _, entry := range tx.Emitted() {
		if claimed, ok := entry.Event.(TaskClaimed); ok {
			w.claims = append(w.claims, Holding{claimed.ID, claimed.Claim.Token, claimed.Claim.Owner})
		}
	}
	w.log = append(w.log, tx.Emitted()...)
	if !reflect.DeepEqual(tx.State.Board(), w.replay().State.Board()) {
		t.Fatalf("a replay differs from the state")
	}
	return nil
}

func newWorld(t rapid.TB, plans ...Plan) *world {
	w := &world{now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	created := TeamCreated{[]string{"a", "a", "a"}, Limits{Attempts: 2, Restarts: 1, ClaimSeconds: 60}, "base"}
	if err := w.do(t, func(tx *Tx) error { return Create(tx, created, plans) }); err != nil {
		t.Fatalf("%v", err)
	}
	return w
}

func TestAnyOrderOfStepsKeepsThePromises(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plain := Plan{Subject: "s", Description: "d"}
		w := newWorld(t, plain, plain, Plan{Subject: "s", Description: "d", BlockedBy: []string{"1"}, Check: "c"})
		worker := rapid.Map(rapid.IntRange(0, 2), WorkerName)
		id := rapid.Map(rapid.IntRange(1, 6), strconv.Itoa)
		holding := func(t *rapid.T) Holding {
			return rapid.SampledFrom(append([]Holding{{"1", "forged", ""}}, w.claims[max(0, len(w.claims)-4):]...)).Draw(t, "claim")
		}
		plan := func(t *rapid.T) Plan {
			return Plan{Subject: "s", Description: "d", BlockedBy: rapid.SliceOfN(id, 0, 2).Draw(t, "after"),
				Assignee: rapid.SampledFrom([]string{"", "worker-2"}).Draw(t, "for")}
		}
		steps := map[string]func(*rapid.T, *Tx) error{
			"add":     func(t *rapid.T, tx *Tx) error { _, err := AddTasks(tx, plan(t)); return err },
			"update":  func(t *rapid.T, tx *Tx) error { return UpdateTask(tx, id.Draw(t, "id"), plan(t)) },
			"claim":   func(t *rapid.T, tx *Tx) error { return ClaimTask(tx, id.Draw(t, "id"), worker.Draw(t, "by"), 0) },
			"next":    func(t *rapid.T, tx *Tx) error { _, err := NextTask(tx, worker.Draw(t, "by")); return err },
			"release": func(t *rapid.T, tx *Tx) error { return Release(tx, holding(t)) },
			"fail":    func(t *rapid.T, tx *Tx) error { return Fail(tx, holding(t), Outcome{Error: "no"}) },
			"lose":    func(t *rapid.T, tx *Tx) error { return Lose(tx, worker.Draw(t, "who"), "killed") },
			"stop":    func(t *rapid.T, tx *Tx) error { return RequestStop(tx, worker.Draw(t, "who"), Leader) },
			"offer":   func(t *rapid.T, tx *Tx) error { return Offer(tx, worker.Draw(t, "who")) },
			"reboot":  func(t *rapid.T, tx *Tx) error { return Interrupt(tx, worker.Draw(t, "who")) },
			"cancel":  func(t *rapid.T, tx *Tx) error { _, err := Cancel(tx, id.Draw(t, "id")); return err },
			"retry": func(t *rapid.T, tx *Tx) error {
				_, err := Retry(tx, rapid.OneOf(id, rapid.Just("")).Draw(t, "id"))
				return err
			},
			"hire": func(_ *rapid.T, tx *Tx) error { _, err := AddWorker(tx, "a", nil); return err },
			"prepare": func(t *rapid.T, tx *Tx) error {
				task, err := Held(tx, holding(t))
				return cmp.Or(err, tx.Emit(ClaimPrepared{task.ID}))
			},
			"start": func(t *rapid.T, tx *Tx) error {
				return Do(tx, engine.SetWorkerState{Worker: worker.Draw(t, "who"), State: engine.Starting})
			},
			"time": func(t *rapid.T, tx *Tx) error {
				w.now = w.now.Add(40 * time.Second)
				return KeepClaim(tx, id.Draw(t, "id"), tx.Now.Add(-time.Duration(rapid.IntRange(0, 1).Draw(t, "silent"))*time.Hour))
			},
			"complete": func(t *rapid.T, tx *Tx) error {
				evidence := Evidence{Work: Work{Commit: "work"}, Head: fmt.Sprint("head", len(w.log))}
				switch rapid.IntRange(0, 5).Draw(t, "found") {
				case 0: // no check has run
				case 1:
					evidence.Head, evidence.Conflicts, evidence.Unresolved = "", []string{"file"}, rapid.Bool().Draw(t, "again")
				case 2:
					evidence.Passed, evidence.Failure = []string{"c"}, "the team's check failed"
				default:
					evidence.Passed = []string{"c"}
				}
				h := holding(t)
				before, _ := tx.State.Task(h.TaskID)
				_, err := Complete(tx, h, "done", evidence)
				green := (evidence.Passed != nil || before.Check == "") && evidence.Failure == "" && evidence.Conflicts == nil
				proven := green && before.Claim.Token == h.Token && tx.Now.Before(before.Claim.LeasedUntil)
				if after, _ := tx.State.Task(h.TaskID); proven != (after.Status == Completed && before.Status != Completed) {
					t.Fatalf("%+v became %s on %+v", before, after.Status, evidence)
				}
				return err
			},
		}
		actions := map[string]func(*rapid.T){"": w.check}
		for name, step := range steps {
			actions[name] = func(t *rapid.T) { _ = w.do(t, func(tx *Tx) error { return step(t, tx) }) }
		}
		t.Repeat(actions)
		if err := w.do(t, Close); err != nil || w.replay().State.Board().Status() == Running {
			t.Fatalf("the team could not be closed: %v", err)
		}
		w.check(t)
	})
}

func (w *world) check(t *rapid.T) {
	ended, head := make(map[string]int), "base"
	for _, entry := range w.log {
		switch e := entry.Event.(type) {
		case TaskCompleted:
			ended[e.ID], head = ended[e.ID]+1, e.Head
		case TaskFailed:
			ended[e.ID]++
		case TaskRetried:
			ended[e.ID]--
		}
	}
	state := w.replay().State
	board := state.Board()
	for _, task := range board.Tasks {
		folder, _ := state.Member(task.Folder)
		holder, _ := state.Member(task.Claim.Owner)
		switch {
		case ended[task.ID] > 1 || task.Status.Ended() != (ended[task.ID] == 1):
			t.Fatalf("%+v ended %d times", task, ended[task.ID])
		case (task.Status == InProgress) != (holder.Task == task.ID):
			t.Fatalf("%+v does not agree with %+v", task, holder)
		case (task.Status == InProgress || task.Status == Completed) && state.unmet(task) != nil:
			t.Fatalf("%+v went ahead of its prerequisites", task)
		case task.Folder != "" && folder.Folder != task.ID:
			t.Fatalf("the files of %+v are not with %+v", task, folder)
		case task.LostClaims >= board.Limits.Attempts, !task.Status.Ended() && task.FailedChecks+task.FailedMerges >= board.Limits.Attempts:
			t.Fatalf("%+v is tried too often", task)
		}
	}
	if board.Head != head {
		t.Fatalf("the head is %s, and the last completed task gave %s", board.Head, head)
	}
	if counts := board.Counts(); board.Status() == Running && counts.Pending+counts.InProgress == 0 {
		t.Fatalf("the open tasks wait for ever: %+v", board.Tasks)
	}
	for _, worker := range board.Workers {
		if worker.Task != "" && !slices.ContainsFunc(board.Tasks, func(task Task) bool { return task.Claim.Owner == worker.Name }) {
			t.Fatalf("%+v holds no claim", worker)
		}
	}
}

func TestABlockerNamesTheLatestQuestion(t *testing.T) {
	w := newWorld(t, Plan{Subject: "s", Description: "d"})
	_ = w.do(t, func(tx *Tx) error { return Do(tx, engine.SetWorkerState{Worker: "worker-1", State: engine.Starting}) })
	for _, question := range []string{"Trust?", "Update?"} {
		err := w.do(t, func(tx *Tx) error { return Observe(tx, "worker-1", engine.Blocked, question) })
		if got := w.replay().State.Board().Blockers(); err != nil || !slices.Equal(got, []string{"worker-1 waits for a person: " + question}) {
			t.Errorf("the blockers are %q (%v)", got, err)
		}
	}
}

func TestAClaimLastsWhileItsHolderShowsLife(t *testing.T) {
	w := newWorld(t, Plan{Subject: "s", Description: "d"})
	_ = w.do(t, func(tx *Tx) error { return ClaimTask(tx, "1", "worker-1", 0) })
	var lastSeen time.Time
	for i, want := range []Status{InProgress, InProgress, InProgress, Pending} {
		w.now = w.now.Add(40 * time.Second)
		if i < 2 {
			lastSeen = w.now
		}
		_ = w.do(t, func(tx *Tx) error { return KeepClaim(tx, "1", lastSeen) })
		if task, _ := w.replay().State.Task("1"); task.Status != want {
			t.Fatalf("after step %d the task is %s", i, task.Status)
		}
	}
}

func TestAConflictWithALaterHeadCostsNoAttempt(t *testing.T) {
	w := newWorld(t, Plan{Subject: "s", Description: "d"})
	_ = w.do(t, func(tx *Tx) error { return ClaimTask(tx, "1", "worker-1", 0) })
	for i, want := range []Status{InProgress, InProgress, InProgress, Failed} {
		_ = w.do(t, func(tx *Tx) error {
			_, err := Complete(tx, w.claims[0], "", Evidence{Work: Work{Commit: "work", Branch: "kept"}, Conflicts: []string{"log"}, ConflictWith: fmt.Sprint("head", min(i, 2))})
			return err
		})
		if task, _ := w.replay().State.Task("1"); task.Status != want || task.Branch != "kept" {
			t.Fatalf("after conflict %d the task is %+v", i+1, task)
		}
	}
}
