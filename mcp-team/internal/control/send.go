package control

import (
	"context"
	"time"

	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/team"
	"omx/mcp-team/internal/watch"
	"omx/runtimecore/engine"
)

// Sent says how far a message has come.
type Sent struct {
	MessageID string `json:"message_id"`
	To        string `json:"to_worker"`
	// State is "delivered" once the worker has acknowledged it, "notified" once its
	// pane was seen to accept the notice, and until then "pending".
	State  string `json:"state"`
	Reason string `json:"reason,omitempty"` // why it is pending
}

// Everyone addresses all workers.
const Everyone = "all"

// Send puts a message from the leader in mailboxes, and waits a moment for the notices.
func Send(ctx context.Context, caller Caller, j *job.Job, to, body string) ([]Sent, error) {
	if err := caller.mayDirect(j, "omx_run_team_send"); err != nil {
		return nil, err
	}
	if err := keepOpen(ctx, j); err != nil {
		return nil, err
	}
	changes := watch.New(j.Store.Path())
	defer changes.Close()
	var sent []Sent
	err := j.Update(ctx, func(tx *team.Tx) error {
		if _, err := tx.State.Member(to); err != nil && to != Everyone {
			return err
		}
		sent = nil
		for _, member := range tx.State.Members() {
			if to != Everyone && to != member.Name {
				continue
			}
			id, err := team.Send(tx, team.Leader, member.Name, body)
			if err != nil {
				return err
			}
			sent = append(sent, Sent{MessageID: id, To: member.Name})
		}
		return nil
	})
	for deadline := time.Now().Add(8 * time.Second); err == nil; err = changes.Wait(ctx, time.Until(deadline)) {
		settled := true
		err := j.Store.View(func(tx *team.Tx) error {
			for i := range sent {
				settled = sent[i].update(tx.State) && settled
			}
			return nil
		})
		if err != nil || settled || time.Now().After(deadline) {
			return sent, err
		}
	}
	return sent, err
}

// update reports whether the message has come as far as it soon will.
func (s *Sent) update(state *team.State) (settled bool) {
	message, _ := state.Message(s.MessageID)
	dispatch, _ := state.Dispatch(s.MessageID)
	member, _ := state.Member(s.To)
	s.State, s.Reason = "pending", ""
	switch {
	case !message.DeliveredAt.IsZero():
		s.State = "delivered"
	case !message.NotifiedAt.IsZero():
		s.State = "notified"
	case dispatch.Status == engine.Failed:
		s.Reason = dispatch.Reason
	case state.Describe(member).State == engine.Stopped:
		s.Reason = "the worker has stopped"
	case member.Held != "":
		s.Reason = member.Held
	default:
		s.Reason = "its pane has not been seen to accept the notice yet"
		return false
	}
	return true
}
