package statedir

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omx/runtimecore/engine"
	"omx/runtimecore/internal/journal"
	"omx/runtimecore/internal/wire"
	"omx/shared/eventlog"
	"omx/shared/safefile"
)

// importUpstream starts an empty log with upstream's events. They carry no time,
// so they get that of their file, or the one that mailbox.json has for them.
func importUpstream(base *safefile.Dir, tx *transaction) error {
	if tx.Head.Seq > 0 {
		return nil
	}
	info, err := base.Root().Stat("events.json")
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var (
		events  []jsontext.Value
		mailbox struct {
			Records []engine.Message `json:"records"`
		}
		seen struct {
			RequestIDs []string `json:"request_ids"`
		}
	)
	err = cmp.Or(
		journal.ReadUpstream(base, "events.json", &events),
		journal.ReadUpstream(base, "mailbox.json", &mailbox),
		journal.ReadUpstream(base, "dispatch-seen.json", &seen),
	)
	if err != nil {
		return err
	}

	in := importer{tx: tx, at: info.ModTime(), mailbox: make(map[string]engine.Message)}
	for _, message := range slices.Backward(mailbox.Records) {
		if !eventlog.CanFormat(message.CreatedAt) || !eventlog.CanFormat(message.NotifiedAt) || !eventlog.CanFormat(message.DeliveredAt) {
			return journal.Unimportable(base, "mailbox.json", fmt.Errorf("message %.80q has a time outside the years 0 to 9999", message.MessageID))
		}
		in.mailbox[message.MessageID] = message
	}
	for i, text := range events {
		if err := in.event(i+1, text); err != nil {
			return journal.Unimportable(base, "events.json", fmt.Errorf("event %d: %w", i+1, err))
		}
	}
	for _, message := range mailbox.Records {
		if err := in.message(message); err != nil {
			return err
		}
	}
	retired := slices.DeleteFunc(seen.RequestIDs, func(id string) bool {
		_, found := tx.State.Dispatch(id)
		return found
	})
	return tx.EmitAt(in.at, engine.UpstreamImported{RetiredRequestIDs: retired})
}

type importer struct {
	tx      *transaction
	at      time.Time
	mailbox map[string]engine.Message
}

func (in importer) event(number int, text jsontext.Value) error {
	event, command, err := wire.ParseEvent(text)
	if err != nil {
		return err
	}
	var at time.Time
	switch e := event.(type) {
	case engine.AuthorityAcquired, engine.AuthorityRenewed:
		return in.tx.EmitAt(in.at, event) // upstream's leases follow looser rules
	case engine.MailboxMessageCreated:
		if _, taken := in.tx.State.Message(e.MessageID); taken {
			e.MessageID = fmt.Sprint(e.MessageID, "#", number) // upstream allows an id twice
			return in.tx.EmitAt(in.at, e)
		}
		e.Body = cmp.Or(e.Body, in.mailbox[e.MessageID].Body)
		event, at = e, in.mailbox[e.MessageID].CreatedAt
	case engine.MailboxNotified:
		at = in.mailbox[e.MessageID].NotifiedAt
	case engine.MailboxDelivered:
		at = in.mailbox[e.MessageID].DeliveredAt
	}
	// An empty field was legal upstream, and an illegal transition was not.
	_, err = engine.Decide(in.tx.State, command, in.at)
	if _, illegal := errors.AsType[*engine.InvalidTransition](err); illegal {
		return err
	}
	return in.tx.EmitAt(cmp.Or(at, in.at), event)
}

// message adds what mailbox.json, which upstream believes over its events, knows
// beyond them.
func (in importer) message(want engine.Message) (err error) {
	id := want.MessageID
	have, found := in.tx.State.Message(id)
	if !found {
		created := engine.MailboxMessageCreated{MessageID: id, FromWorker: want.FromWorker, ToWorker: want.ToWorker, Body: want.Body}
		err = in.tx.EmitAt(cmp.Or(want.CreatedAt, in.at), created)
	}
	if err != nil || !have.DeliveredAt.IsZero() {
		return err
	}
	if have.NotifiedAt.IsZero() && !want.NotifiedAt.IsZero() {
		err = in.tx.EmitAt(want.NotifiedAt, engine.MailboxNotified{MessageID: id})
	}
	if err == nil && !want.DeliveredAt.IsZero() {
		err = in.tx.EmitAt(want.DeliveredAt, engine.MailboxDelivered{MessageID: id})
	}
	return err
}
