package job

import (
	"strconv"

	"omx/mcp-team/internal/team"
	"omx/runtimecore/store"
	"omx/shared/eventlog"
	"omx/shared/fault"
)

// Cursor is a place in a job's log, from which its events can be read.
type Cursor struct {
	job *Job
	at  eventlog.Position
}

// Start returns the place before the first event.
func (j *Job) Start() *Cursor { return &Cursor{job: j} }

// After returns the place after the event with an id. For "" that is the log's end.
func (j *Job) After(eventID string) (*Cursor, error) {
	cursor := j.Start()
	err := j.Store.View(func(tx *team.Tx) error {
		cursor.at = tx.Head
		return nil
	})
	if eventID == "" || err != nil {
		return cursor, err
	}
	seq, err := strconv.ParseInt(eventID, 10, 64)
	if err != nil || seq < 0 || seq > cursor.at.Seq {
		return nil, fault.New(fault.InvalidInput, "after_event_id %.40q is no event of this team; pass the cursor of an earlier answer", eventID)
	}
	if seq < cursor.at.Seq {
		cursor.at = eventlog.Position{Seq: seq}
	}
	return cursor, nil
}

// String returns the id for After.
func (c *Cursor) String() string { return strconv.FormatInt(c.at.Seq, 10) }

// Read moves past at most limit events that match, and returns them.
func (c *Cursor) Read(limit int, match func(team.Event) bool) ([]team.Event, error) {
	var events []team.Event
	at, err := c.job.Store.Entries(c.at, func(entry store.Entry) error {
		if event, ok := team.EventOf(c.job.Name, entry); ok && match(event) {
			events = append(events, event)
			if len(events) == limit {
				return store.Stop
			}
		}
		return nil
	})
	c.at = at
	return events, err
}
