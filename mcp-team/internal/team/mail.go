package team

import (
	"fmt"
	"strings"
	"time"

	"omx/runtimecore/engine"
	"omx/shared/fault"
)

// A dispatch asks for a notice in a worker's pane. That of a message has the
// message's id; the others offer work.
const (
	messagePrefix = "msg-"
	offerPrefix   = "offer-"
)

// Send puts a message in a mailbox, asks for a notice of it, and returns its id.
func Send(tx *Tx, from, to, body string) (string, error) {
	for _, name := range []string{from, to} {
		if _, err := tx.State.Member(name); err != nil && name != Leader {
			return "", err
		}
	}
	if err := checkText("body", body); err != nil {
		return "", err
	}
	if err := lookAgain(tx, to); err != nil {
		return "", err
	}
	id := fmt.Sprint(messagePrefix, tx.State.Facts().Serial+1)
	return id, Do(tx,
		engine.CreateMailboxMessage{MessageID: id, FromWorker: from, ToWorker: to, Body: body},
		engine.QueueDispatch{RequestID: id, Target: to})
}

// Received returns a message that was sent to a worker.
func (s *State) Received(worker, id string) (engine.Message, error) {
	message, found := s.Message(id)
	if !found || message.ToWorker != worker {
		return message, fault.New(fault.InvalidInput, "%s has no message %.80q", worker, id)
	}
	return message, nil
}

// Acknowledge makes a message delivered. It may repeat.
func Acknowledge(tx *Tx, worker, id string) error {
	message, err := tx.State.Received(worker, id)
	if err != nil || !message.DeliveredAt.IsZero() {
		return err
	}
	if err := Do(tx, engine.MarkMailboxDelivered{MessageID: id}); err != nil {
		return err
	}
	return closeDispatch(tx, id)
}

// closeDispatch ends a dispatch whose target has answered, with or without a notice.
func closeDispatch(tx *Tx, id string) error {
	switch dispatch, _ := tx.State.Dispatch(id); dispatch.Status {
	case engine.Pending:
		return Do(tx, engine.MarkNotified{RequestID: id, Channel: "mailbox"}, engine.MarkDelivered{RequestID: id})
	case engine.Notified:
		return Do(tx, engine.MarkDelivered{RequestID: id})
	}
	return nil
}

// Offer asks for a notice that there is work.
func Offer(tx *Tx, worker string) error {
	id := fmt.Sprint(offerPrefix, tx.State.Facts().Serial+1)
	if err := Do(tx, engine.QueueDispatch{RequestID: id, Target: worker}); err != nil {
		return err
	}
	return tx.Emit(WorkOffered{worker})
}

func answerOffers(tx *Tx, member Member) error {
	for _, id := range tx.State.openDispatches(member.Name) {
		if !strings.HasPrefix(id, offerPrefix) {
			continue
		}
		if err := closeDispatch(tx, id); err != nil {
			return err
		}
	}
	if member.Offers == 0 {
		return nil
	}
	return tx.Emit(WorkerAnswered{member.Name})
}

func (s *State) openDispatches(worker string) []string {
	var ids []string
	for _, dispatch := range s.OpenDispatches() {
		if dispatch.Target == worker {
			ids = append(ids, dispatch.RequestID)
		}
	}
	return ids
}

// Settle records how the notice for some dispatches ended. Only one that the pane
// was seen to accept makes a message notified. Dispatches that are no longer
// pending are passed over.
func Settle(tx *Tx, worker string, ids []string, accepted bool, detail string) error {
	var commands []engine.Command
	for _, id := range ids {
		if dispatch, _ := tx.State.Dispatch(id); dispatch.Status != engine.Pending {
			continue
		}
		if !accepted {
			commands = append(commands, engine.MarkFailed{RequestID: id, Reason: detail})
			continue
		}
		commands = append(commands, engine.MarkNotified{RequestID: id, Channel: detail})
		if strings.HasPrefix(id, messagePrefix) {
			commands = append(commands, engine.MarkMailboxNotified{MessageID: id})
		}
	}
	if err := Do(tx, commands...); err != nil || len(commands) == 0 {
		return err
	}
	if accepted {
		detail = ""
	}
	return Hold(tx, worker, detail)
}

// Hold records why a worker's pane has not taken a notice, if that is news.
func Hold(tx *Tx, worker, reason string) error {
	if member, err := tx.State.Member(worker); err != nil || member.Held == reason {
		return err
	}
	return tx.Emit(DeliveryHeld{worker, reason})
}

// lookAgain forgets what was in the way of an earlier notice. If it still is, the
// next attempt says so.
func lookAgain(tx *Tx, worker string) error {
	if worker == Leader {
		return nil
	}
	return Hold(tx, worker, "")
}

// The events of notices.
type (
	// WorkOffered counts a notice of work.
	WorkOffered WorkerLost
	// WorkerAnswered says that a worker asked for work after such a notice.
	WorkerAnswered WorkerLost
	// DeliveryHeld says what is in a notice's way. An empty reason says that nothing is.
	DeliveryHeld struct {
		Worker string `json:"worker"`
		Reason string `json:"reason"`
	}
)

func (e WorkOffered) apply(s *State, _ time.Time) {
	s.editMember(e.Worker, func(m *Member) { m.Offers++ })
}

func (e WorkerAnswered) apply(s *State, _ time.Time) {
	s.editMember(e.Worker, func(m *Member) { m.Offers = 0 })
}

func (e DeliveryHeld) apply(s *State, _ time.Time) {
	s.editMember(e.Worker, func(m *Member) { m.Held = e.Reason })
}
