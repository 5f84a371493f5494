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

type broadcastInput struct {
	FromWorker string `json:"from_worker" required:"true" self:"true"`
	Body       string `json:"body" required:"true"`
}

type sendInput struct {
	broadcastInput
	ToWorker string `json:"to_worker" required:"true"`
}

func (c *Call) send(in broadcastInput, to string) (message, error) {
	id, err := team.Send(c.Tx, in.FromWorker, to, in.Body)
	sent, _ := c.Tx.State.Message(id)
	return message{Message: sent}, err
}

func sendMessage(c *Call, in sendInput) (any, error) {
	sent, err := c.send(in.broadcastInput, in.ToWorker)
	return struct {
		Message message `json:"message"`
	}{sent}, err
}

func broadcast(c *Call, in broadcastInput) (any, error) {
	var list messageList
	for _, member := range c.Tx.State.Members() {
		if member.Name == in.FromWorker {
			continue
		}
		sent, err := c.send(in, member.Name)
		if err != nil {
			return nil, err
		}
		list.Count, list.Messages = list.Count+1, append(list.Messages, sent)
	}
	return list, nil
}

type mailboxInput struct {
	selfInput
	IncludeDelivered *bool `json:"include_delivered"`
}

func listMailbox(c *Call, in mailboxInput) (any, error) {
	if _, err := c.Tx.State.Member(in.Worker); err != nil && in.Worker != team.Leader {
		return nil, err
	}
	read := c.Tx.State.Mailbox
	if !valueOr(in.IncludeDelivered, true) {
		read = c.Tx.State.Unread
	}
	messages := messagesOf(read(in.Worker))
	return messageList{in.Worker, len(messages), messages}, nil
}

type markInput struct {
	selfInput
	MessageID string `json:"message_id" required:"true"`
}

type marked struct {
	Worker    string `json:"worker"`
	MessageID string `json:"message_id"`
	Updated   bool   `json:"updated,omitzero"`
	Notified  bool   `json:"notified,omitzero"`
}

// ownMailbox keeps the leader's word from passing for a worker's.
func (c *Call) ownMailbox(worker string) error {
	if worker != c.Actor {
		return fault.New(fault.NotAllowed, "only %.80s itself can say that a message has reached it", worker)
	}
	return nil
}

func markDelivered(c *Call, in markInput) (any, error) {
	if err := c.ownMailbox(in.Worker); err != nil {
		return nil, err
	}
	return marked{Worker: in.Worker, MessageID: in.MessageID, Updated: true}, team.Acknowledge(c.Tx, in.Worker, in.MessageID)
}

func markNotified(c *Call, in markInput) (any, error) {
	if err := c.ownMailbox(in.Worker); err != nil {
		return nil, err
	}
	received, err := c.Tx.State.Received(in.Worker, in.MessageID)
	if err == nil && received.DeliveredAt.IsZero() {
		err = team.Do(c.Tx, engine.MarkMailboxNotified{MessageID: in.MessageID})
	}
	return marked{Worker: in.Worker, MessageID: in.MessageID, Notified: true}, err
}

type inboxInput struct {
	workerInput
	Content string `json:"content" required:"true"`
}

func writeInbox(c *Call, in inboxInput) (any, error) {
	_, err := team.Send(c.Tx, team.Leader, in.Worker, in.Content)
	return named{in.Worker}, err
}

type shutdownInput struct {
	workerInput
	RequestedBy string `json:"requested_by" required:"true"`
}

func requestShutdown(c *Call, in shutdownInput) (any, error) {
	return named{in.Worker}, team.RequestStop(c.Tx, in.Worker, team.Leader)
}

type ackInput struct {
	workerInput
	MinUpdatedAt string `json:"min_updated_at"`
}

func readShutdownAck(c *Call, in ackInput) (any, error) {
	type ack struct {
		Status    string    `json:"status"`
		UpdatedAt time.Time `json:"updated_at"`
	}
	answer := struct {
		named
		Ack *ack `json:"ack"`
	}{named: named{in.Worker}}
	var earliest time.Time
	if in.MinUpdatedAt != "" && earliest.UnmarshalText([]byte(in.MinUpdatedAt)) != nil {
		return nil, fault.New(fault.InvalidInput, "min_updated_at must be a time such as 2026-01-31T12:00:00Z")
	}
	member, err := c.Tx.State.Member(in.Worker)
	if at := c.Tx.State.Describe(member).StopAckAt; !at.IsZero() && !at.Before(earliest) {
		answer.Ack = &ack{"accept", at}
	}
	return answer, err
}
