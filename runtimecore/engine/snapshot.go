package engine

import (
	"fmt"
	"time"
)

// SchemaVersion is the version of the JSON of commands, events and snapshots.
const SchemaVersion = 1

// Snapshot is a summary of the state at one time.
type Snapshot struct {
	SchemaVersion int       `json:"schema_version"`
	Authority     Authority `json:"authority"`
	Backlog       Backlog   `json:"backlog"`
	Replay        Replay    `json:"replay"`
	Readiness     Readiness `json:"readiness"`
	Workers       []Worker  `json:"workers,omitempty"`
}

// Authority shows the lease. It is stale once it has expired.
type Authority struct {
	Owner       *string `json:"owner"`
	LeaseID     *string `json:"lease_id"`
	LeasedUntil *string `json:"leased_until"`
	Stale       bool    `json:"stale"`
	StaleReason *string `json:"stale_reason"`
}

// Replay shows the cursor of the last RequestReplay. The other fields are zero,
// since no event ever waits to be applied; upstream's readers expect them.
type Replay struct {
	Cursor                     *string `json:"cursor"`
	PendingEvents              int     `json:"pending_events"`
	LastReplayedEventID        *string `json:"last_replayed_event_id"`
	DeferredLeaderNotification bool    `json:"deferred_leader_notification"`
}

// Readiness says whether the runtime can take work, and if not, why.
type Readiness struct {
	Ready   bool     `json:"ready"`
	Reasons []string `json:"reasons"`
}

// Snapshot sums up the state as it stands at the time now, which decides only
// whether the lease has expired.
func (s *State) Snapshot(now time.Time) Snapshot {
	totals := s.totals.Get()
	snapshot := Snapshot{
		SchemaVersion: SchemaVersion,
		Backlog:       totals.Backlog,
		Replay:        Replay{Cursor: totals.Cursor},
		Readiness:     s.Readiness(now),
		Workers:       s.Workers(),
	}
	if lease := s.Lease(); lease != (Lease{}) {
		snapshot.Authority = Authority{Owner: &lease.Owner, LeaseID: &lease.LeaseID, LeasedUntil: &lease.LeasedUntil}
		if !lease.Live(now) {
			snapshot.Authority.Stale = true
			snapshot.Authority.StaleReason = new(lease.expiry())
		}
	}
	return snapshot
}

// Readiness is true while someone holds a live lease and no worker is stalled.
func (s *State) Readiness(now time.Time) Readiness {
	reasons := []string{}
	if lease := s.Lease(); lease == (Lease{}) {
		reasons = append(reasons, "authority lease not acquired")
	} else if !lease.Live(now) {
		reasons = append(reasons, "authority lease is stale: "+lease.expiry())
	}
	for _, worker := range s.workers.All() {
		if worker.State == Stalled {
			reasons = append(reasons, fmt.Sprintf("worker %s is stalled", worker.Name))
		}
	}
	return Readiness{Ready: len(reasons) == 0, Reasons: reasons}
}

// RequestReplay notes the cursor from which a consumer wants events again.
type RequestReplay struct {
	Cursor *string `json:"cursor"`
}

// CaptureSnapshot marks a place in the log, to ask for the snapshot at later.
type CaptureSnapshot struct{}

// The events of these two commands, with the same fields.
type (
	ReplayRequested  RequestReplay
	SnapshotCaptured CaptureSnapshot
)

func (c RequestReplay) decide(*State, time.Time) (event, error) {
	if c.Cursor != nil && *c.Cursor != "" {
		return ReplayRequested(c), checkID("cursor", *c.Cursor)
	}
	return ReplayRequested(c), nil
}

func (c CaptureSnapshot) decide(*State, time.Time) (event, error) { return SnapshotCaptured(c), nil }

func (e ReplayRequested) apply(s *State, _ time.Time) {
	totals := s.totals.Get()
	totals.Cursor = e.Cursor
	s.totals.Put(totals)
}

func (SnapshotCaptured) apply(*State, time.Time) {}
