// Package engine is the runtime's pure core: dispatches, mailboxes, the authority
// lease and workers. Decide turns a command into events if it is a legal
// transition, and Apply turns events into state. Neither reads a clock or a file,
// so the same events always give the same state.
//
// Package store makes it durable, and shows how to add events of your own.
package engine

import (
	"fmt"
	"strings"
	"time"

	"omx/runtimecore/store"
	"omx/runtimecore/table"
	"omx/shared/fault"
)

// Version names the layout of State's tables, for store.Machine.
const Version = "engine/1"

// MaxID is the length of the longest id or name, in bytes.
const MaxID = 512

// State is all that the events so far add up to. Only Apply changes it.
type State struct {
	dispatches     *table.Map[Dispatch] // every id ever used
	openDispatches *table.Map[string]   // the ids of the pending and notified, by number
	messages       *table.Map[Message]
	unread         *table.Map[string] // the ids of the undelivered, by recipient and number
	workers        *table.Map[Worker]
	lease          table.Cell[Lease]
	leaseIDs       *table.Map[bool] // every id ever used
	totals         table.Cell[totals]
}

type totals struct {
	Backlog    Backlog `json:"backlog"`
	Dispatches int64   `json:"dispatches"`
	Messages   int64   `json:"messages"`
	Cursor     *string `json:"cursor"`
}

// NewState declares the engine's tables in set; their names start with "engine.".
func NewState(set *table.Set) *State {
	return &State{
		dispatches:     table.NewMap[Dispatch](set, "engine.dispatches"),
		openDispatches: table.NewMap[string](set, "engine.open"),
		messages:       table.NewMap[Message](set, "engine.messages"),
		unread:         table.NewMap[string](set, "engine.unread"),
		workers:        table.NewMap[Worker](set, "engine.workers"),
		lease:          table.NewCell[Lease](set, "engine.lease"),
		leaseIDs:       table.NewMap[bool](set, "engine.leases"),
		totals:         table.NewCell[totals](set, "engine.totals"),
	}
}

// Machine returns the engine by itself, for store.Open.
func Machine() store.Machine[*State] {
	return store.Machine[*State]{Version: Version, Events: Events(), New: NewState, Apply: Apply}
}

// Command is a request for a transition: one of those in Transitions, or Fenced.
type Command interface {
	decide(s *State, now time.Time) (event, error)
}

type event interface {
	apply(s *State, at time.Time)
}

// Transition is a command and the event that it gives, as zero values, with the names
// that users type and that the log stores.
type Transition struct {
	CommandName string
	Command     Command
	EventName   string
	Event       store.Event
}

// Transitions returns every command with its event.
func Transitions() []Transition {
	return []Transition{
		{"AcquireAuthority", AcquireAuthority{}, "AuthorityAcquired", AuthorityAcquired{}},
		{"RenewAuthority", RenewAuthority{}, "AuthorityRenewed", AuthorityRenewed{}},
		{"ReleaseAuthority", ReleaseAuthority{}, "AuthorityReleased", AuthorityReleased{}},
		{"QueueDispatch", QueueDispatch{}, "DispatchQueued", DispatchQueued{}},
		{"MarkNotified", MarkNotified{}, "DispatchNotified", DispatchNotified{}},
		{"MarkDelivered", MarkDelivered{}, "DispatchDelivered", DispatchDelivered{}},
		{"MarkFailed", MarkFailed{}, "DispatchFailed", DispatchFailed{}},
		{"RemoveDispatchRecords", RemoveDispatchRecords{}, "DispatchRecordsRemoved", DispatchRecordsRemoved{}},
		{"RequestReplay", RequestReplay{}, "ReplayRequested", ReplayRequested{}},
		{"CaptureSnapshot", CaptureSnapshot{}, "SnapshotCaptured", SnapshotCaptured{}},
		{"CreateMailboxMessage", CreateMailboxMessage{}, "MailboxMessageCreated", MailboxMessageCreated{}},
		{"MarkMailboxNotified", MarkMailboxNotified{}, "MailboxNotified", MailboxNotified{}},
		{"MarkMailboxDelivered", MarkMailboxDelivered{}, "MailboxDelivered", MailboxDelivered{}},
		{"SetWorkerState", SetWorkerState{}, "WorkerStateChanged", WorkerStateChanged{}},
	}
}

// ImportEventName is the stored name of UpstreamImported, the one event without a command.
const ImportEventName = "UpstreamImported"

// Events returns the engine's events, by their stored names.
func Events() store.Events {
	events := store.Events{ImportEventName: UpstreamImported{}}
	for _, transition := range Transitions() {
		events[transition.EventName] = transition.Event
	}
	return events
}

// Decide returns the events that a command gives at the time now, and changes
// nothing. It refuses with an *InvalidTransition, or with fault.InvalidInput for
// a command that is legal in no state.
func Decide(s *State, command Command, now time.Time) ([]store.Event, error) {
	decided, err := command.decide(s, now)
	if err != nil {
		return nil, err
	}
	return []store.Event{decided}, nil
}

// Apply changes s by an event that happened at a time. It passes over events
// that are not the engine's.
func Apply(s *State, happened store.Event, at time.Time) {
	if own, ok := happened.(event); ok {
		own.apply(s, at)
	}
}

// CodeInvalidTransition is the fault code of an *InvalidTransition.
const CodeInvalidTransition fault.Code = "invalid_transition"

// InvalidTransition says why the state does not allow a command.
type InvalidTransition struct{ Reason string }

// Error implements error.
func (e *InvalidTransition) Error() string { return "InvalidTransition: " + e.Reason }

// Refuse returns an error that is an *InvalidTransition and has its fault code.
func Refuse(format string, args ...any) error {
	return fault.New(CodeInvalidTransition, "%w", &InvalidTransition{fmt.Sprintf(format, args...)})
}

// checkID refuses what is unfit to be an id or a name.
func checkID(field, id string) error {
	switch {
	case strings.TrimSpace(id) == "":
		return fault.New(fault.InvalidInput, "%s is missing or empty", field)
	case len(id) > MaxID:
		return fault.New(fault.InvalidInput, "%s has %d bytes, and the limit is %d", field, len(id), MaxID)
	case strings.ContainsRune(id, 0):
		return fault.New(fault.InvalidInput, "%s contains a NUL character", field)
	}
	return nil
}

// sortKey spells a number so that keys sort as the numbers do.
func sortKey(number int64) string { return fmt.Sprintf("%012d", number) }
