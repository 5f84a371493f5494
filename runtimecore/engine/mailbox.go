package engine

import (
	"cmp"
	"slices"
	"time"
)

// Message is a text from one worker to another.
type Message struct {
	MessageID   string    `json:"message_id"`
	Number      int64     `json:"number"` // 1 for the first one created
	FromWorker  string    `json:"from_worker"`
	ToWorker    string    `json:"to_worker"`
	Body        string    `json:"body"`
	CreatedAt   time.Time `json:"created_at"`
	NotifiedAt  time.Time `json:"notified_at,omitzero"`
	DeliveredAt time.Time `json:"delivered_at,omitzero"`
}

// Message returns the message with an id.
func (s *State) Message(id string) (Message, bool) { return s.messages.Get(id) }

// Unread returns a worker's undelivered messages, oldest first.
func (s *State) Unread(worker string) []Message {
	var unread []Message
	for _, id := range s.unread.Prefixed(worker + "\x00") {
		message, _ := s.messages.Get(id)
		unread = append(unread, message)
	}
	return unread
}

// Mailbox returns all messages to a worker, oldest first. Unlike Unread, it reads
// every message there is.
func (s *State) Mailbox(worker string) []Message {
	var mailbox []Message
	for _, message := range s.messages.All() {
		if message.ToWorker == worker {
			mailbox = append(mailbox, message)
		}
	}
	slices.SortFunc(mailbox, func(a, b Message) int { return cmp.Compare(a.Number, b.Number) })
	return mailbox
}

// CreateMailboxMessage puts a message in a mailbox. An id can never be used again.
type CreateMailboxMessage struct {
	MessageID  string `json:"message_id"`
	FromWorker string `json:"from_worker"`
	ToWorker   string `json:"to_worker"`
	Body       string `json:"body"`
}

// MarkMailboxNotified says that the recipient of an undelivered message was told
// of it. It may repeat.
type MarkMailboxNotified struct {
	MessageID string `json:"message_id"`
}

// MarkMailboxDelivered says that the recipient acknowledged a message, whether or
// not it was told of it.
type MarkMailboxDelivered struct {
	MessageID string `json:"message_id"`
}

// The events of the mailbox commands, with the same fields.
type (
	MailboxMessageCreated CreateMailboxMessage
	MailboxNotified       MarkMailboxNotified
	MailboxDelivered      MarkMailboxDelivered
)

func (c CreateMailboxMessage) decide(s *State, _ time.Time) (event, error) {
	err := cmp.Or(checkID("message_id", c.MessageID), checkID("from_worker", c.FromWorker), checkID("to_worker", c.ToWorker))
	if err != nil {
		return nil, err
	}
	if s.messages.Has(c.MessageID) {
		return nil, Refuse("the message id %q was used before; choose a new one", c.MessageID)
	}
	return MailboxMessageCreated(c), nil
}

func (c MarkMailboxNotified) decide(s *State, _ time.Time) (event, error) {
	return MailboxNotified(c), s.checkUndelivered(c.MessageID)
}

func (c MarkMailboxDelivered) decide(s *State, _ time.Time) (event, error) {
	return MailboxDelivered(c), s.checkUndelivered(c.MessageID)
}

func (s *State) checkUndelivered(id string) error {
	if err := checkID("message_id", id); err != nil {
		return err
	}
	message, found := s.messages.Get(id)
	if !found {
		return Refuse("there is no message %q", id)
	}
	if !message.DeliveredAt.IsZero() {
		return Refuse("message %q is already delivered", id)
	}
	return nil
}

func (e MailboxMessageCreated) apply(s *State, at time.Time) {
	totals := s.totals.Get()
	totals.Messages++
	s.totals.Put(totals)
	message := Message{
		MessageID: e.MessageID, Number: totals.Messages, FromWorker: e.FromWorker, ToWorker: e.ToWorker,
		Body: e.Body, CreatedAt: at,
	}
	s.messages.Put(e.MessageID, message)
	s.unread.Put(message.unreadKey(), e.MessageID)
}

func (e MailboxNotified) apply(s *State, at time.Time) {
	message, _ := s.messages.Get(e.MessageID)
	message.NotifiedAt = at
	s.messages.Put(e.MessageID, message)
}

func (e MailboxDelivered) apply(s *State, at time.Time) {
	message, _ := s.messages.Get(e.MessageID)
	message.DeliveredAt = at
	s.messages.Put(e.MessageID, message)
	s.unread.Delete(message.unreadKey())
}

func (m Message) unreadKey() string { return m.ToWorker + "\x00" + sortKey(m.Number) }
