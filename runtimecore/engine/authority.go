package engine

import (
	"cmp"
	"fmt"
	"time"

	"omx/shared/eventlog"
	"omx/shared/fault"
)

// Lease is the right to act as the authority until a time. The zero value says
// that no one has it.
type Lease struct {
	Owner       string `json:"owner"`
	LeaseID     string `json:"lease_id"`
	LeasedUntil string `json:"leased_until"` // RFC 3339, as its owner spelled it
}

// NewLease returns a lease that ends at until.
func NewLease(owner, id string, until time.Time) Lease {
	return Lease{owner, id, eventlog.FormatTime(until)}
}

// Live reports whether the lease is held and has not expired at the time now.
func (l Lease) Live(now time.Time) bool {
	until, err := time.Parse(time.RFC3339, l.LeasedUntil)
	return err == nil && now.Before(until)
}

// expiry says why a lease is not live. Only an imported one can have an end that is no time.
func (l Lease) expiry() string {
	if _, err := time.Parse(time.RFC3339, l.LeasedUntil); err != nil {
		return fmt.Sprintf("its end, %.80q, is not an RFC 3339 time", l.LeasedUntil)
	}
	return "it expired at " + l.LeasedUntil
}

func (l Lease) check(now time.Time) error {
	if err := cmp.Or(checkID("owner", l.Owner), checkID("lease_id", l.LeaseID)); err != nil {
		return err
	}
	if _, err := time.Parse(time.RFC3339, l.LeasedUntil); err != nil {
		return fault.New(fault.InvalidInput, "leased_until must be a time such as %s, not %.80q", eventlog.FormatTime(now), l.LeasedUntil)
	}
	if !l.Live(now) {
		return Refuse("leased_until %s has passed: it is %s now", l.LeasedUntil, eventlog.FormatTime(now))
	}
	return nil
}

// Lease returns the last lease that was not released. It may have expired.
func (s *State) Lease() Lease { return s.lease.Get() }

// Fence is an actor's claim to hold the lease. Since a lease id is never used
// twice, a former owner's claim fails for good, even under the same name.
type Fence struct {
	Owner   string `json:"owner"`
	LeaseID string `json:"lease_id"`
}

// CheckFence refuses unless fence names the lease that is live at the time now.
// Call it in the same store.Update as the work that it guards.
func (s *State) CheckFence(fence Fence, now time.Time) error {
	if err := s.checkHolder(fence); err != nil {
		return err
	}
	if lease := s.Lease(); !lease.Live(now) {
		return Refuse("lease %q is stale: %s; acquire a new one", lease.LeaseID, lease.expiry())
	}
	return nil
}

func (s *State) checkHolder(fence Fence) error {
	if err := cmp.Or(checkID("owner", fence.Owner), checkID("lease_id", fence.LeaseID)); err != nil {
		return err
	}
	lease := s.Lease()
	if lease == (Lease{}) {
		return Refuse("no one holds the authority; acquire it first")
	}
	if fence != (Fence{lease.Owner, lease.LeaseID}) {
		return Refuse("%q with lease %q is fenced off: the authority is with %q under another lease", fence.Owner, fence.LeaseID, lease.Owner)
	}
	return nil
}

// Fenced is a command that only the holder of the live lease may give.
type Fenced struct {
	Fence   Fence
	Command Command
}

// AcquireAuthority takes the lease if it is free, expired or the same owner's.
// The id must be new, or that of the owner's live lease.
type AcquireAuthority Lease

// RenewAuthority gives the live lease, named by its owner and id, another end.
type RenewAuthority Lease

// ReleaseAuthority gives up the lease, named by its owner and id, live or expired.
type ReleaseAuthority Fence

// The events of the authority commands, with the same fields.
type (
	AuthorityAcquired Lease
	AuthorityRenewed  Lease
	AuthorityReleased Fence
)

func (c Fenced) decide(s *State, now time.Time) (event, error) {
	if err := s.CheckFence(c.Fence, now); err != nil {
		return nil, err
	}
	return c.Command.decide(s, now)
}

func (c AcquireAuthority) decide(s *State, now time.Time) (event, error) {
	if err := Lease(c).check(now); err != nil {
		return nil, err
	}
	held := s.Lease()
	if held.Live(now) && held.Owner != c.Owner {
		return nil, Refuse("the authority is with %q until %s", held.Owner, held.LeasedUntil)
	}
	again := held.Live(now) && held.LeaseID == c.LeaseID
	if !again && s.leaseIDs.Has(c.LeaseID) {
		return nil, Refuse("the lease id %q was used before; choose a new one", c.LeaseID)
	}
	return AuthorityAcquired(c), nil
}

func (c RenewAuthority) decide(s *State, now time.Time) (event, error) {
	return AuthorityRenewed(c), cmp.Or(Lease(c).check(now), s.CheckFence(Fence{c.Owner, c.LeaseID}, now))
}

func (c ReleaseAuthority) decide(s *State, _ time.Time) (event, error) {
	return AuthorityReleased(c), s.checkHolder(Fence(c))
}

func (e AuthorityAcquired) apply(s *State, _ time.Time) {
	s.lease.Put(Lease(e))
	s.leaseIDs.Put(e.LeaseID, true)
}

// An imported renewal may bring a new id, so it counts as an acquisition.
func (e AuthorityRenewed) apply(s *State, at time.Time) { AuthorityAcquired(e).apply(s, at) }

func (AuthorityReleased) apply(s *State, _ time.Time) { s.lease.Put(Lease{}) }
