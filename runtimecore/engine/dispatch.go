package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omx/shared/fault"
)

// Status is how far a dispatch has come.
type Status string

// A dispatch goes from pending to notified to delivered, or from either of the
// first two to failed.
const (
	Pending   Status = "pending"
	Notified  Status = "notified"
	Delivered Status = "delivered"
	Failed    Status = "failed"

	removed Status = "removed" // only its id is remembered
)

// Dispatch is a request to get a target's attention.
type Dispatch struct {
	RequestID   string         `json:"request_id"`
	Number      int64          `json:"number"` // 1 for the first one queued
	Target      string         `json:"target"`
	Status      Status         `json:"status"`
	CreatedAt   time.Time      `json:"created_at,omitzero"`
	NotifiedAt  time.Time      `json:"notified_at,omitzero"`
	DeliveredAt time.Time      `json:"delivered_at,omitzero"`
	FailedAt    time.Time      `json:"failed_at,omitzero"`
	Channel     string         `json:"channel,omitzero"`
	Reason      string         `json:"reason,omitzero"`
	Metadata    jsontext.Value `json:"metadata,omitzero"`
}

// Backlog counts the dispatches by status.
type Backlog struct {
	Pending   int64 `json:"pending"`
	Notified  int64 `json:"notified"`
	Delivered int64 `json:"delivered"`
	Failed    int64 `json:"failed"`
}

func (b *Backlog) add(status Status, count int64) {
	switch status {
	case Pending:
		b.Pending += count
	case Notified:
		b.Notified += count
	case Delivered:
		b.Delivered += count
	case Failed:
		b.Failed += count
	}
}

// Dispatch returns the dispatch with an id, unless it was removed.
func (s *State) Dispatch(id string) (Dispatch, bool) {
	dispatch, found := s.dispatches.Get(id)
	return dispatch, found && dispatch.Status != removed
}

// OpenDispatches returns those that are pending or notified, oldest first.
func (s *State) OpenDispatches() []Dispatch {
	var open []Dispatch
	for _, id := range s.openDispatches.All() {
		dispatch, _ := s.dispatches.Get(id)
		open = append(open, dispatch)
	}
	return open
}

// QueueDispatch adds a pending dispatch. An id can never be used again.
type QueueDispatch struct {
	RequestID string         `json:"request_id"`
	Target    string         `json:"target"`
	Metadata  jsontext.Value `json:"metadata"`
}

// MarkNotified says that a pending dispatch's target was told, and through what.
type MarkNotified struct {
	RequestID string `json:"request_id"`
	Channel   string `json:"channel"`
}

// MarkDelivered says that a notified dispatch's target acknowledged it.
type MarkDelivered struct {
	RequestID string `json:"request_id"`
}

// MarkFailed gives up on a pending or notified dispatch.
type MarkFailed struct {
	RequestID string `json:"request_id"`
	Reason    string `json:"reason"`
}

// RemoveDispatchRecords takes dispatches out of the state and the backlog. Their
// events stay in the log, and their ids stay used.
type RemoveDispatchRecords struct {
	RequestIDs []string `json:"request_ids"`
}

// The events of the dispatch commands, with the same fields.
type (
	DispatchQueued         QueueDispatch
	DispatchNotified       MarkNotified
	DispatchDelivered      MarkDelivered
	DispatchFailed         MarkFailed
	DispatchRecordsRemoved RemoveDispatchRecords
)

// UpstreamImported ends the events that were taken from upstream's files. It keeps
// the ids used whose events upstream had deleted.
type UpstreamImported struct {
	RetiredRequestIDs []string `json:"retired_request_ids"`
}

func (c QueueDispatch) decide(s *State, _ time.Time) (event, error) {
	if err := cmp.Or(checkID("request_id", c.RequestID), checkID("target", c.Target)); err != nil {
		return nil, err
	}
	if s.dispatches.Has(c.RequestID) {
		return nil, Refuse("the request id %q was used before; choose a new one", c.RequestID)
	}
	return DispatchQueued(c), nil
}

func (c MarkNotified) decide(s *State, _ time.Time) (event, error) {
	return DispatchNotified(c), cmp.Or(checkID("channel", c.Channel), s.canMove(c.RequestID, Notified, Pending))
}

func (c MarkDelivered) decide(s *State, _ time.Time) (event, error) {
	return DispatchDelivered(c), s.canMove(c.RequestID, Delivered, Notified)
}

func (c MarkFailed) decide(s *State, _ time.Time) (event, error) {
	if c.Reason == "" {
		return nil, fault.New(fault.InvalidInput, "reason is missing or empty")
	}
	return DispatchFailed(c), s.canMove(c.RequestID, Failed, Pending, Notified)
}

func (c RemoveDispatchRecords) decide(s *State, _ time.Time) (event, error) {
	distinct := slices.Compact(slices.Sorted(slices.Values(c.RequestIDs)))
	if len(distinct) == 0 || len(distinct) < len(c.RequestIDs) {
		return nil, fault.New(fault.InvalidInput, "request_ids must name at least one dispatch, and each only once")
	}
	for _, id := range c.RequestIDs {
		if err := s.canMove(id, removed, Pending, Notified, Delivered, Failed); err != nil {
			return nil, err
		}
	}
	return DispatchRecordsRemoved(c), nil
}

func (s *State) canMove(id string, to Status, from ...Status) error {
	if err := checkID("request_id", id); err != nil {
		return err
	}
	dispatch, found := s.Dispatch(id)
	if !found {
		return Refuse("there is no dispatch %q", id)
	}
	if !slices.Contains(from, dispatch.Status) {
		return Refuse("dispatch %q is %s, and cannot become %s", id, dispatch.Status, to)
	}
	return nil
}

func (e DispatchQueued) apply(s *State, at time.Time) {
	totals := s.totals.Get()
	totals.Dispatches++
	totals.Backlog.Pending++
	s.totals.Put(totals)
	dispatch := Dispatch{RequestID: e.RequestID, Number: totals.Dispatches, Target: e.Target, Status: Pending, CreatedAt: at}
	if e.Metadata.Kind() != 'n' {
		dispatch.Metadata = e.Metadata
	}
	s.dispatches.Put(e.RequestID, dispatch)
	s.openDispatches.Put(sortKey(dispatch.Number), e.RequestID)
}

func (e DispatchNotified) apply(s *State, at time.Time) {
	dispatch := s.move(e.RequestID, Notified)
	dispatch.NotifiedAt, dispatch.Channel = at, e.Channel
	s.dispatches.Put(e.RequestID, dispatch)
}

func (e DispatchDelivered) apply(s *State, at time.Time) {
	dispatch := s.move(e.RequestID, Delivered)
	dispatch.DeliveredAt = at
	s.dispatches.Put(e.RequestID, dispatch)
}

func (e DispatchFailed) apply(s *State, at time.Time) {
	dispatch := s.move(e.RequestID, Failed)
	dispatch.FailedAt, dispatch.Reason = at, e.Reason
	s.dispatches.Put(e.RequestID, dispatch)
}

func (e DispatchRecordsRemoved) apply(s *State, _ time.Time) {
	for _, id := range e.RequestIDs {
		s.move(id, removed)
		s.dispatches.Put(id, Dispatch{RequestID: id, Status: removed})
	}
}

func (e UpstreamImported) apply(s *State, at time.Time) {
	DispatchRecordsRemoved{e.RetiredRequestIDs}.apply(s, at)
}

// move updates the backlog and the open list, and returns the dispatch to put back.
func (s *State) move(id string, to Status) Dispatch {
	dispatch, _ := s.dispatches.Get(id)
	totals := s.totals.Get()
	totals.Backlog.add(dispatch.Status, -1)
	totals.Backlog.add(to, 1)
	s.totals.Put(totals)
	if to != Notified {
		s.openDispatches.Delete(sortKey(dispatch.Number))
	}
	dispatch.Status = to
	return dispatch
}
