// Package activity is the one model that every kind of log is read into.
package activity

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"strings"
	"time"

	"omx/shared/codex/rollout"
	"omx/shared/eventlog"
	"omx/shared/page"
	"omx/shared/redact"
)

// Type is the kind of an entry.
type Type string

// The kinds of entry.
const (
	Turn       Type = "turn"
	Tool       Type = "tool"
	ModeStart  Type = "mode_start"
	ModePhase  Type = "mode_phase"
	ModeEnd    Type = "mode_end"
	Compaction Type = "compaction"
	Event      Type = "event"
)

// How a turn ended. The first is upstream's name.
const (
	TurnComplete   = "agent-turn-complete"
	TurnAborted    = "agent-turn-aborted"
	TurnFailed     = "agent-turn-failed"
	TurnUnfinished = "agent-turn-unfinished"
)

// Key orders records by time, and records of one time the same way in every call.
type Key struct {
	Millis int64
	Source uint32 // see SourceOf
	Offset int64
}

// SourceOf returns the Key.Source of a file.
func SourceOf(name string) uint32 {
	hash := fnv.New32a()
	hash.Write([]byte(name))
	return hash.Sum32()
}

// Compare returns a negative number if k is the older.
func (k Key) Compare(other Key) int {
	if k.Millis != other.Millis {
		return cmp.Compare(k.Millis, other.Millis)
	}
	return cmp.Or(cmp.Compare(k.Source, other.Source), cmp.Compare(k.Offset, other.Offset))
}

// Time returns the record's time in UTC.
func (k Key) Time() time.Time { return time.UnixMilli(k.Millis).UTC() }

// Millis reads an ISO 8601 time. One without a zone is taken for UTC.
func Millis(text string) (int64, bool) {
	at, ok := eventlog.ParseTime(text, time.UTC)
	return at.UnixMilli(), ok
}

// Entry is one thing that happened, at the time when it ended. Its texts are as
// Keep left them, and are masked only when Presented.
type Entry struct {
	Key       Key    `json:"-"`
	Timestamp string `json:"timestamp"`
	Type      Type   `json:"type"`

	TurnType   string         `json:"turn_type,omitempty"`
	Thread     string         `json:"thread_id,omitempty"`
	Input      string         `json:"input_preview,omitempty"`
	Output     string         `json:"output_preview,omitempty"`
	DurationMs int64          `json:"duration_ms,omitzero"`
	Tokens     rollout.Tokens `json:"tokens,omitzero"`

	Tool         string `json:"tool,omitempty"`
	Detail       string `json:"detail,omitempty"`
	ExitCode     int    `json:"exit_code,omitzero"`
	Failed       bool   `json:"failed,omitzero"`
	OutputTokens int64  `json:"output_tokens,omitzero"`

	Mode    string `json:"mode,omitempty"`
	Phase   string `json:"phase,omitempty"`
	Active  *bool  `json:"active,omitzero"`
	Scope   string `json:"scope,omitempty"`
	Session string `json:"session_id,omitempty"`
	Path    string `json:"path,omitempty"`

	Stream string `json:"stream,omitempty"`
	Event  string `json:"event,omitempty"`
}

// IsMode reports whether the entry is about a workflow mode.
func (e *Entry) IsMode() bool { return e.Mode != "" }

// Presented returns the entry as it is shown: with its time, and short, masked texts.
func (e Entry) Presented() Entry {
	e.Timestamp = eventlog.FormatTime(e.Key.Time())
	for _, text := range []*string{&e.Input, &e.Output, &e.Detail, &e.Phase} {
		*text = Preview(*text)
	}
	return e
}

const previewBytes = 200

// Keep copies the start of a text: more than a preview shows, so that a secret
// at the preview's end is still recognised.
func Keep(text string) string { return strings.Clone(page.Clip(text, 3*previewBytes)) }

// Span words a duration in its two largest units: "4m 10s", "3h 5m", "62d 7h".
func Span(millis int64) string {
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	switch seconds := millis / 1000; {
	case seconds >= day:
		return fmt.Sprintf("%dd %dh", seconds/day, seconds%day/hour)
	case seconds >= hour:
		return fmt.Sprintf("%dh %dm", seconds/hour, seconds%hour/minute)
	default:
		return fmt.Sprintf("%dm %ds", seconds/minute, seconds%minute)
	}
}

// Preview masks secrets in a text and makes one short line of it.
func Preview(text string) string {
	masked, _ := redact.Text(text)
	return page.Line(masked, previewBytes)
}

// Usage is what one model response cost.
type Usage struct {
	Key    Key
	Model  string
	Tokens rollout.Tokens
}

// Text is a whole prompt, answer or command.
type Text struct {
	Key     Key
	Kind    string // "prompt", "answer" or "command"
	Session string
	Body    string
}

// Sink takes what a log holds. A reader skips the work for a nil field.
type Sink struct {
	Entry func(Entry)
	Usage func(Usage)
	Text  func(Text)
}
