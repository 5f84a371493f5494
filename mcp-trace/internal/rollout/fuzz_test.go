package rollout

import (
	"os"
	"path/filepath"
	"testing"

	"omx/mcp-trace/internal/activity"
)

func FuzzRead(f *testing.F) {
	f.Add(`{"timestamp":"2027-01-02T10:00:00Z","type":"session_meta","payload":{"id":"a","cwd":"/p","forked_from_id":"b"}}
{"timestamp":"2027-01-02T10:00:01Z","type":"event_msg","payload":{"type":"user_message","message":"hi"}}
{"type":"function_call","name":"shell","arguments":"{\"command\":[\"ls\"]}","call_id":"c"}
{"type":"function_call_output","call_id":"c","output":"Exit code: 1\nOutput:\nno"}
{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"CommandExecution","command":["sh","-c","x"]}}}
{"type":"event_msg","payload":{"type":"token_count","info":{"total_token_usage":{"input_tokens":5}}}}`)
	file := File{Path: filepath.Join(f.TempDir(), "rollout.jsonl")}
	reader := new(Reader)
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(file.Path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		head, err := reader.Head(file)
		if err != nil {
			t.Fatal(err)
		}
		seen := make(map[activity.Key]activity.Type)
		sink := activity.Sink{Entry: func(entry activity.Entry) {
			if other, ok := seen[entry.Key]; ok {
				t.Errorf("a %s and a %s have one key, so a cursor could skip one", other, entry.Type)
			}
			seen[entry.Key] = entry.Type
		}}
		if _, err := reader.Read(file, head, sink, func(int) bool { return true }); err != nil {
			t.Fatal(err)
		}
	})
}
