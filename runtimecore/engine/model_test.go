package engine_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"omx/runtimecore/engine"
	"omx/runtimecore/store"
	"omx/shared/jsondoc"
	"omx/shared/safefile"
)

// model is the rules once more, as plainly as they can be said.
type model struct {
	now        time.Time
	dispatches map[string]string
	delivered  map[string]bool // by message id
	workers    map[string]string
	usedLeases map[string]bool
	holder     engine.Fence
	until      time.Time
}

const workerMoves = ` >starting stopped>starting stalled>recovered stalled>stopped
	starting>idle starting>working starting>blocked starting>stalled starting>stopped
	recovered>idle recovered>working recovered>blocked recovered>stalled recovered>stopped
	idle>working idle>blocked idle>stalled idle>stopped working>idle working>blocked working>stalled working>stopped
	blocked>idle blocked>working blocked>stalled blocked>stopped`

func (m *model) live() bool { return m.holder != engine.Fence{} && m.now.Before(m.until) }

func (m *model) moveDispatch(id, to string, from ...string) bool {
	legal := slices.Contains(from, m.dispatches[id])
	if legal {
		m.dispatches[id] = to
	}
	return legal
}

func (m *model) lease(lease engine.Lease, legal bool) bool {
	until, _ := time.Parse(time.RFC3339, lease.LeasedUntil)
	legal = legal && until.After(m.now)
	if legal {
		m.holder, m.until, m.usedLeases[lease.LeaseID] = engine.Fence{Owner: lease.Owner, LeaseID: lease.LeaseID}, until, true
	}
	return legal
}

// do reports whether a command is legal, and if so carries it out.
func (m *model) do(command engine.Command) (legal bool) {
	switch c := command.(type) {
	case engine.Fenced:
		return m.live() && m.holder == c.Fence && m.do(c.Command)
	case engine.QueueDispatch:
		return m.moveDispatch(c.RequestID, "pending", "")
	case engine.MarkNotified:
		return m.moveDispatch(c.RequestID, "notified", "pending")
	case engine.MarkDelivered:
		return m.moveDispatch(c.RequestID, "delivered", "notified")
	case engine.MarkFailed:
		return m.moveDispatch(c.RequestID, "failed", "pending", "notified")
	case engine.RemoveDispatchRecords:
		return m.moveDispatch(c.RequestIDs[0], "removed", "pending", "notified", "delivered", "failed")
	case engine.CreateMailboxMessage:
		if _, exists := m.delivered[c.MessageID]; !exists {
			m.delivered[c.MessageID], legal = false, true
		}
	case engine.MarkMailboxNotified:
		delivered, exists := m.delivered[c.MessageID]
		return exists && !delivered
	case engine.MarkMailboxDelivered:
		if delivered, exists := m.delivered[c.MessageID]; exists && !delivered {
			m.delivered[c.MessageID], legal = true, true
		}
	case engine.SetWorkerState:
		legal = slices.Contains(strings.Fields(workerMoves), m.workers[c.Worker]+">"+string(c.State))
		if legal {
			m.workers[c.Worker] = string(c.State)
		}
	case engine.AcquireAuthority:
		own := m.live() && m.holder.Owner == c.Owner
		free := !m.live() || own
		freshID := !m.usedLeases[c.LeaseID] || (own && m.holder.LeaseID == c.LeaseID)
		return m.lease(engine.Lease(c), free && freshID)
	case engine.RenewAuthority:
		return m.lease(engine.Lease(c), m.live() && m.holder == engine.Fence{Owner: c.Owner, LeaseID: c.LeaseID})
	case engine.ReleaseAuthority:
		legal = m.holder == engine.Fence(c)
		if legal {
			m.holder = engine.Fence{}
		}
	}
	return legal
}

func (m *model) summary() string {
	count, unread, ready := make(map[string]int), 0, m.live()
	for _, status := range m.dispatches {
		count[status]++
	}
	for _, delivered := range m.delivered {
		if !delivered {
			unread++
		}
	}
	for _, state := range m.workers {
		ready = ready && state != "stalled"
	}
	backlog := struct{ p, n, d, f int }{count["pending"], count["notified"], count["delivered"], count["failed"]}
	return fmt.Sprint(backlog, backlog.p+backlog.n, unread, len(m.workers), ready)
}

func summary(s *engine.State, now time.Time) string {
	snapshot := s.Snapshot(now)
	return fmt.Sprint(snapshot.Backlog, len(s.OpenDispatches()), len(s.Unread("b")), len(snapshot.Workers), snapshot.Readiness.Ready)
}

func drawCommand(r *rapid.T, m *model) engine.Command {
	id := fmt.Sprint("id", rapid.IntRange(0, 12).Draw(r, "id"))
	name := rapid.SampledFrom([]string{"a", "b"}).Draw(r, "name")
	fence := engine.Fence{Owner: name, LeaseID: id}
	if m.holder.Owner != "" && rapid.Bool().Draw(r, "as the holder") {
		fence = m.holder
	}
	lease := engine.NewLease(fence.Owner, fence.LeaseID, m.now.Add(time.Duration(rapid.IntRange(-1, 20).Draw(r, "term"))*time.Second))
	return rapid.SampledFrom([]engine.Command{
		engine.QueueDispatch{RequestID: id, Target: name},
		engine.MarkNotified{RequestID: id, Channel: "tmux"},
		engine.MarkDelivered{RequestID: id},
		engine.MarkFailed{RequestID: id, Reason: "gone"},
		engine.RemoveDispatchRecords{RequestIDs: []string{id}},
		engine.CreateMailboxMessage{MessageID: id, FromWorker: "a", ToWorker: "b", Body: rapid.String().Draw(r, "body")},
		engine.MarkMailboxNotified{MessageID: id},
		engine.MarkMailboxDelivered{MessageID: id},
		engine.SetWorkerState{Worker: name, State: rapid.SampledFrom(engine.WorkerStates()).Draw(r, "state")},
		engine.AcquireAuthority(lease), engine.RenewAuthority(lease), engine.ReleaseAuthority(fence),
		engine.Fenced{Fence: fence, Command: engine.QueueDispatch{RequestID: id, Target: name}},
	}).Draw(r, "command")
}

func TestOnlyLegalTransitionsAreLoggedAndReplayEqualsTheLiveState(t *testing.T) {
	type transaction = store.Tx[*engine.State]
	rapid.Check(t, func(r *rapid.T) {
		must := func(err error) {
			if err != nil {
				r.Fatal(err)
			}
		}
		dir, err := safefile.Open(t.TempDir())
		must(err)
		defer dir.Close()
		m := &model{
			now:        time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC),
			dispatches: map[string]string{}, delivered: map[string]bool{}, workers: map[string]string{}, usedLeases: map[string]bool{},
		}
		log := store.Open(dir, engine.Machine(), store.Options{Name: "events", Now: func() time.Time { return m.now }})
		for step := range rapid.IntRange(10, 100).Draw(r, "steps") {
			m.now = m.now.Add(time.Second)
			command := drawCommand(r, m)
			entries, err := log.Update(t.Context(), func(tx *transaction) error {
				if got, want := summary(tx.State, tx.Now), m.summary(); got != want {
					r.Fatalf("the state is %s, and the model's is %s", got, want)
				}
				events, err := engine.Decide(tx.State, command, tx.Now)
				return errors.Join(err, tx.Emit(events...))
			})
			_, refused := errors.AsType[*engine.InvalidTransition](err)
			if legal := m.do(command); legal == refused || legal != (len(entries) == 1) {
				r.Fatalf("%#v is legal: %t; it gave %d events and %v", command, legal, len(entries), err)
			}
			if step%25 == 24 {
				must(log.Compact(t.Context())) // which also saves the cache
			}
		}

		var live []byte
		must(log.View(func(tx *transaction) (err error) {
			live, err = jsondoc.Marshal([]any{tx.State.Snapshot(m.now), tx.State.Mailbox("b"), tx.State.OpenDispatches()})
			return err
		}))
		tx, _, err := log.Verify()
		must(err)
		replayed, err := jsondoc.Marshal([]any{tx.State.Snapshot(m.now), tx.State.Mailbox("b"), tx.State.OpenDispatches()})
		must(err)
		if string(replayed) != string(live) {
			r.Fatalf("replay gives %s\nlive state is %s", replayed, live)
		}
	})
}
