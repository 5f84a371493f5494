package api

import (
	"time"

	"omx/mcp-team/internal/team"
	"omx/runtimecore/engine"
	"omx/shared/fault"
)

type message struct {
	engine.Message
	Number int64 `json:"number,omitzero"` // hides the engine's own
}

func messagesOf(stored []engine.Message) []message {
	messages := make([]message, len(stored))
	for i, m := range stored {
		messages[i].Message = m
	}
	return messages
}

type messageList struct {
	Worker   string    `json:"worker,omitempty"`
	Count    int       `json:"count"`
	Messages []message `json:"messages"`
}

func (c *Call) send(to string) (message, error) {
	id, err := team.Send(c.Tx, c.FromWorker, to, c.Body)
	sent, _ := c.Tx.State.Message(id)
	return message{Message: sent}, err
}

func sendMessage(c *Call) (any, error) {
	sent, err := c.send(c.ToWorker)
	return struct {
		Message message `json:"message"`
	}{sent}, err
}

func broadcast(c *Call) (any, error) {
	var list messageList
	for _, member := range c.Tx.State.Members() {
		if member.Name == c.FromWorker {
			continue
		}
		sent, err := c.send(member.Name)
		if err != nil {
			return nil, err
		}
		list.Count, list.Messages = list.Count+1, append(list.Messages, sent)
	}
	return list, nil
}

func listMailbox(c *Call) (any, error) {
	if _, err := c.Tx.State.Member(c.Worker); err != nil && c.Worker != team.Leader {
		return nil, err
	}
	read := c.Tx.State.Mailbox
	if !valueOr(c.IncludeDelivered, true) {
		read = c.Tx.State.Unread
	}
	messages := messagesOf(read(c.Worker))
	return messageList{c.Worker, len(messages), messages}, nil
}

type marked struct {
	Worker    string `json:"worker"`
	MessageID string `json:"message_id"`
	Updated   bool   `json:"updated,omitzero"`
	Notified  bool   `json:"notified,omitzero"`
}

// ownMailbox keeps the leader's word from passing for a worker's.
func (c *Call) ownMailbox() error {
	if c.Worker != c.Actor {
		return fault.New(fault.NotAllowed, "only %.80s itself can say that a message has reached it", c.Worker)
	}
	return nil
}

func markDelivered(c *Call) (any, error) {
	if err := c.ownMailbox(); err != nil {
		return nil, err
	}
	return marked{Worker: c.Worker, MessageID: c.MessageID, Updated: true}, team.Acknowledge(c.Tx, c.Worker, c.MessageID)
}

func markNotified(c *Call) (any, error) {
	if err := c.ownMailbox(); err != nil {
		return nil, err
	}
	received, err := c.Tx.State.Received(c.Worker, c.MessageID)
	if err == nil && received.DeliveredAt.IsZero() {
		err = team.Do(c.Tx, engine.MarkMailboxNotified{MessageID: c.MessageID})
	}
	return marked{Worker: c.Worker, MessageID: c.MessageID, Notified: true}, err
}

func writeInbox(c *Call) (any, error) {
	_, err := team.Send(c.Tx, team.Leader, c.Worker, c.Content)
	return named{c.Worker}, err
}

func requestShutdown(c *Call) (any, error) {
	return named{c.Worker}, team.RequestStop(c.Tx, c.Worker, team.Leader)
}

func readShutdownAck(c *Call) (any, error) {
	type ack struct {
		Status    string    `json:"status"`
		UpdatedAt time.Time `json:"updated_at"`
	}
	answer := struct {
		named
		Ack *ack `json:"ack"`
	}{named: named{c.Worker}}
	var earliest time.Time
	if c.MinUpdatedAt != "" && earliest.UnmarshalText([]byte(c.MinUpdatedAt)) != nil {
		return nil, fault.New(fault.InvalidInput, "min_updated_at must be a time such as 2026-01-31T12:00:00Z")
	}
	member, err := c.Tx.State.Member(c.Worker)
	if at := c.Tx.State.Describe(member).StopAckAt; !at.IsZero() && !at.Before(earliest) {
		answer.Ack = &ack{"accept", at}
	}
	return answer, err
}
