package supervisor

import (
	"maps"
	"slices"
	"sync"
	"time"

	"omx/mcp-team/internal/activity"
	"omx/mcp-team/internal/agent"
	"omx/mcp-team/internal/delivery"
	"omx/mcp-team/internal/outbox"
)

// maxServing is how many requests of one outbox are answered at a time.
const maxServing = 8

// seat is what the supervisor knows of a worker, or of the leader, beyond the log.
type seat struct {
	name string
	box  outbox.Box
	// drawsInput is for delivery.Read.
	drawsInput bool

	mu       sync.Mutex
	serving  map[string]bool // the ids of the requests being answered
	askedAt  time.Time       // when a request last came or was answered
	starting bool
	typing   bool
	settled  time.Time // when it last stopped starting or typing

	// Only the loop that watches the panes uses these.
	view     delivery.View
	viewedAt time.Time
	outputAt time.Time // when its pane last had output
	busyAt   time.Time // the last sign of life on its screen
	report   activity.Report
	reportOf time.Time // the modification time of the rollout that report is of
}

// seat returns the seat with a name, or nil.
func (s *supervisor) seat(name string) *seat {
	s.seating.RLock()
	defer s.seating.RUnlock()
	return s.seats[name]
}

func (s *supervisor) allSeats() []*seat {
	s.seating.RLock()
	defer s.seating.RUnlock()
	return slices.Collect(maps.Values(s.seats))
}

// addSeat makes a seat unless there is one, and starts to watch its outbox.
func (s *supervisor) addSeat(name, agentType string) error {
	s.seating.Lock()
	defer s.seating.Unlock()
	if s.seats[name] != nil {
		return nil
	}
	box, err := outbox.Open(s.job.Outbox(name))
	if err != nil {
		return err
	}
	s.requests.Add(s.job.Outbox(name))
	s.seats[name] = &seat{name: name, box: box, drawsInput: agent.DrawsInput(agentType), serving: make(map[string]bool), busyAt: time.Now()}
	return nil
}

// begin sets one of a seat's flags and reports true, unless the seat is starting
// or typing, or was so after the time from which the caller's knowledge dates.
func (st *seat) begin(flag *bool, knownAt time.Time) bool {
	st.mu.Lock()
	defer st.mu.Unlock()
	if st.starting || st.typing || st.settled.After(knownAt) {
		return false
	}
	*flag = true
	return true
}

func (st *seat) end(flag *bool) {
	st.mu.Lock()
	defer st.mu.Unlock()
	*flag, st.settled = false, time.Now()
}

// lastAsked returns when the worker last had a request open.
func (st *seat) lastAsked() time.Time {
	st.mu.Lock()
	defer st.mu.Unlock()
	if len(st.serving) > 0 {
		return time.Now()
	}
	return st.askedAt
}

func (st *seat) admit(id string) bool {
	st.mu.Lock()
	defer st.mu.Unlock()
	if st.serving[id] || len(st.serving) >= maxServing {
		return false
	}
	st.serving[id] = true
	return true
}

func (st *seat) dismiss(id string) {
	st.mu.Lock()
	defer st.mu.Unlock()
	delete(st.serving, id)
	st.askedAt = time.Now()
}
