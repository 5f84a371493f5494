package rollout

import (
	"cmp"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/tidwall/gjson"

	"omx/mcp-trace/internal/activity"
	"omx/mcp-trace/internal/jsonl"
	"omx/shared/codex"
)

// Reader reads one log after another. It is for one goroutine.
type Reader struct {
	lines jsonl.Reader
	zstd  *zstd.Decoder
	start [2 << 10]byte
}

// Head says whose a log is.
type Head struct {
	Thread  string
	Session string // the thread at the root of a tree of subagents, in newer logs
	Parent  string // set for a subagent
	Dir     string // where the session ran; empty if the log does not say
}

// SessionID returns the id that resumes the thread's session.
func (h Head) SessionID() string { return cmp.Or(h.Session, h.Parent, h.Thread) }

// Contents is what reading a log found out besides its activity.
type Contents struct {
	Began, Ended int64    // Unix milliseconds
	Damaged      int      // lines
	Turns        []string // ids; older logs have none
}

// Head reads the start of a log. The fields that it needs stand before the long
// instructions in the first line, so a small read is nearly always enough.
func (r *Reader) Head(file File) (head Head, err error) {
	err = r.open(file, func(in io.Reader) error {
		n, err := io.ReadFull(in, r.start[:])
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			err = nil
		}
		start := string(r.start[:n])
		if first, _, whole := strings.Cut(start, "\n"); whole || strings.Contains(first, `instructions":`) {
			head = headOf(first)
		}
		if err != nil || head.Thread != "" && head.Dir != "" {
			return err
		}
		head, err = r.headFromLines(io.MultiReader(strings.NewReader(start), in))
		return err
	})
	return head, err
}

// headFromLines also serves the oldest logs, which give the folder only in the
// first message, and a log whose first line is damaged.
func (r *Reader) headFromLines(in io.Reader) (head Head, err error) {
	left := 20
	err = r.lines.Each(in, func(line jsonl.Line) bool {
		if head.Thread == "" {
			head = headOf(line.Text)
		}
		if head.Dir == "" {
			_, rest, _ := strings.Cut(gjson.Get(line.Text, "content.0.text").Str, "<cwd>")
			dir, _, _ := strings.Cut(rest, "</cwd>")
			head.Dir = strings.Clone(cmp.Or(dir, gjson.Get(line.Text, "payload.cwd").Str))
		}
		left--
		return head.Dir == "" && left > 0
	})
	return head, err
}

func headOf(line string) Head {
	record := envelopeOf(line)
	if record.kind != "session_meta" {
		return Head{}
	}
	var head Head
	gjson.Parse(record.payload).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "id":
			head.Thread = strings.Clone(value.Str)
		case "session_id":
			head.Session = strings.Clone(value.Str)
		case "cwd":
			head.Dir = strings.Clone(codex.PathOf(value.Str))
		case "parent_thread_id":
			head.Parent = strings.Clone(value.Str)
		case "source":
			head.Parent = cmp.Or(head.Parent, strings.Clone(value.Get("subagent.thread_spawn.parent_thread_id").Str))
		}
		return true
	})
	return head
}

// Read gives sink what the thread itself did, and not what it copied from the
// thread that it was forked from. progress is told how many bytes were read.
func (r *Reader) Read(file File, head Head, sink activity.Sink, progress func(bytes int) bool) (Contents, error) {
	t := &thread{head: head, sink: sink, now: activity.Key{Source: activity.SourceOf(file.Name)}}
	err := r.open(file, func(in io.Reader) error {
		return r.lines.Objects(in, progress, func(line jsonl.Line) {
			t.now.Offset = line.Offset
			if line.Text != "" {
				t.read(envelopeOf(line.Text))
			} else {
				t.contents.Damaged++
			}
		})
	})
	t.now.Offset++
	t.dropTurn()
	t.contents.Began, t.contents.Ended = t.ancestry.began, t.now.Millis
	return t.contents, err
}

// Close releases the decompressor.
func (r *Reader) Close() {
	if r.zstd != nil {
		r.zstd.Close()
	}
}

func (r *Reader) open(file File, read func(io.Reader) error) error {
	in, err := os.Open(file.Path)
	if err != nil {
		return err
	}
	defer in.Close()
	if !strings.HasSuffix(file.Path, ".zst") {
		return read(in)
	}
	if r.zstd == nil {
		if r.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20)); err != nil {
			return err
		}
	}
	if err := r.zstd.Reset(in); err != nil {
		return err
	}
	return read(r.zstd)
}

// envelope is a line's outer part. Its strings point into the line.
type envelope struct {
	timestamp string
	ordinal   int64
	kind      string
	payload   string // JSON, which more of the line may follow
	bare      bool   // from before Codex wrapped its records
}

// usualEnvelope reads a line that starts just as Codex writes it. It stops at the
// payload, since finding that one's end would mean reading all of it.
func usualEnvelope(line string) (record envelope, ok bool) {
	record.ordinal = -1
	if record.timestamp, line, ok = cutString(line, `{"timestamp":"`); !ok {
		return record, false
	}
	if rest, ok := strings.CutPrefix(line, `,"ordinal":`); ok {
		digits, _, _ := strings.Cut(rest, ",")
		record.ordinal, line = gjson.Parse(digits).Int(), rest[len(digits):]
	}
	record.kind, line, _ = cutString(line, `,"type":"`)
	record.payload, ok = strings.CutPrefix(line, `,"payload":`)
	return record, ok
}

// cutString takes start off text, and then the rest of a JSON string without escapes.
func cutString(text, start string) (value, rest string, ok bool) {
	if text, ok = strings.CutPrefix(text, start); ok {
		if end := strings.IndexByte(text, '"'); end >= 0 && strings.IndexByte(text[:end], '\\') < 0 {
			return text[:end], text[end+1:], true
		}
	}
	return "", "", false
}

func envelopeOf(line string) envelope {
	if record, ok := usualEnvelope(line); ok {
		return record
	}
	record, hasID := envelope{ordinal: -1}, false
	gjson.Parse(line).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "timestamp":
			record.timestamp = value.Str
		case "ordinal":
			record.ordinal = value.Int()
		case "type":
			record.kind = value.Str
		case "payload":
			record.payload = value.Raw
		case "id":
			hasID = true
		}
		return true
	})
	switch {
	case record.payload != "":
	case record.kind != "":
		record.kind, record.payload, record.bare = "response_item", line, true
	case hasID:
		record.kind, record.payload, record.bare = "session_meta", line, true
	}
	return record
}
