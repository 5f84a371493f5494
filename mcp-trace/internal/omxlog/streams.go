package omxlog

import (
	"errors"
	"io/fs"

	"github.com/tidwall/gjson"

	"omx/mcp-trace/internal/activity"
	"omx/shared/eventlog"
	"omx/shared/jsondoc"
	"omx/shared/safefile"
)

// streams are the other products' event streams, with the fields that say what
// an event is about. Memory has none, since its events hold the notes themselves.
var streams = []struct {
	name, file string
	subjects   []string
}{
	{"memory", "events/memory.jsonl", nil},
	{"goals", "goals/ledger.jsonl", []string{"id"}},
	{"runtime", "state/runtime/events.jsonl", []string{"request_id", "message_id", "worker", "owner"}},
}

// Events gives visit the records of the event streams.
func Events(data *safefile.Dir, visit func(activity.Entry)) (err error) {
	for _, stream := range streams {
		source := activity.SourceOf(stream.file)
		_, readErr := eventlog.Open(data, stream.file).Read(eventlog.Position{}, func(record eventlog.Record) error {
			if record.Data == nil {
				return nil // a purge has put a clean copy in its place
			}
			entry := activity.Entry{
				Key:  activity.Key{Millis: record.Time.UnixMilli(), Source: source, Offset: record.Seq},
				Type: activity.Event, Stream: stream.name, Event: record.Type,
			}
			for _, field := range stream.subjects {
				entry.Detail = activity.Keep(gjson.GetBytes(record.Data, field).Str)
				if entry.Detail != "" {
					break
				}
			}
			visit(entry)
			return nil
		})
		err = errors.Join(err, readErr)
	}
	return err
}

// Metrics returns upstream's metrics.json as it stands, or a note that says why not.
func Metrics(data *safefile.Dir) *jsondoc.Object {
	var metrics *jsondoc.Object
	err := fs.ErrNotExist
	if data != nil {
		metrics, err = jsondoc.Load(data, "metrics.json", 4000)
	}
	if err == nil {
		return metrics
	}
	note := new(jsondoc.Object)
	note.SetText("note", err.Error())
	if errors.Is(err, fs.ErrNotExist) {
		note.SetText("note", "there is no metrics.json")
	}
	return note
}
