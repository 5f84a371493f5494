package team

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omx/runtimecore/engine"
	"omx/runtimecore/store"
	"omx/shared/page"
)

// Event is an entry of the log in the form that callers get.
type Event struct {
	EventID     string         `json:"event_id,omitempty"`
	Team        string         `json:"team,omitempty"`
	Type        string         `json:"type"`
	Worker      string         `json:"worker"`
	TaskID      string         `json:"task_id,omitempty"`
	MessageID   string         `json:"message_id,omitempty"`
	ToWorker    string         `json:"to_worker,omitempty"`
	State       string         `json:"state,omitempty"`
	PrevState   string         `json:"prev_state,omitempty"`
	Reason      string         `json:"reason,omitempty"`
	WorkerCount int            `json:"worker_count,omitzero"`
	SourceType  string         `json:"source_type,omitempty"`
	Metadata    jsontext.Value `json:"metadata,omitzero"`
	Reported    bool           `json:"reported,omitzero"` // it rests on somebody's word
	CreatedAt   time.Time      `json:"created_at,omitzero"`
}

// NudgedType is the type of the event of a reminder.
const NudgedType = "worker_nudged"

// Wakes reports whether the event ends a wait for the next one.
func (e Event) Wakes() bool {
	return slices.Contains([]string{
		"task_completed", "task_failed", "worker_state_changed", "worker_stopped", "worker_trouble", "message_received",
		"leader_notification_deferred", "all_workers_idle", "team_leader_nudge",
	}, e.Type)
}

// EventOf returns the event for an entry, unless the entry is only bookkeeping.
func EventOf(team string, entry store.Entry) (Event, bool) {
	var event Event
	switch e := entry.Event.(type) {
	case Reported:
		event = e.Event
		event.Reported = true
	case TaskClaimed:
		event = Event{Type: "task_claimed", Worker: e.Claim.Owner, TaskID: e.ID}
	case ClaimEnded:
		event = Event{Type: "task_requeued", TaskID: e.ID, Reason: e.Reason}
	case CheckFailed:
		event = Event{Type: "check_failed", Worker: e.Worker, TaskID: e.ID}
	case MergeConflicted:
		event = Event{Type: "merge_conflict", Worker: e.Worker, TaskID: e.ID, Reason: page.Line(strings.Join(e.Files, ", "), 300)}
	case TaskRetried:
		event = Event{Type: "task_retried", TaskID: e.ID}
	case WorkerNudged:
		event = Event{Type: NudgedType, Worker: e.Worker}
	case WorkerAdded:
		event = Event{Type: "worker_added", Worker: e.Worker}
	case WorkerTroubled:
		event = Event{Type: "worker_trouble", Worker: e.Worker, State: string(e.Trouble.Kind), Reason: e.Trouble.Detail}
		if e.Trouble.Kind == "" {
			return event, false
		}
	case TaskCompleted:
		event = Event{Type: "task_completed", Worker: e.Worker, TaskID: e.ID}
	case TaskFailed:
		event = Event{Type: "task_failed", Worker: e.Worker, TaskID: e.ID, Reason: page.Line(e.Outcome.Error, 300)}
	case TeamIntegrated:
		event = Event{Type: "team_integrated", Reason: e.Head}
	case SupervisorStarted:
		event = Event{Type: "supervisor_started"}
	case engine.WorkerStateChanged:
		event = Event{Type: "worker_state_changed", Worker: e.Worker, State: string(e.State), Reason: e.Reason}
		if e.State == engine.Stopped {
			event.Type = "worker_stopped"
		}
	case engine.MailboxMessageCreated:
		event = Event{Type: "message_received", Worker: e.FromWorker, ToWorker: e.ToWorker, MessageID: e.MessageID}
	case engine.MailboxNotified:
		event = Event{Type: "message_notified", MessageID: e.MessageID}
	case engine.MailboxDelivered:
		event = Event{Type: "message_delivered", MessageID: e.MessageID}
	default:
		return event, false
	}
	event.EventID, event.Team, event.CreatedAt = strconv.FormatInt(entry.Seq, 10), team, entry.Time
	event.Worker = cmp.Or(event.Worker, Leader)
	return event, true
}
