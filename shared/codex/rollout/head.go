package rollout

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"omx/shared/codex"
	"omx/shared/jsonl"
)

// headLines is how far into a log the thread's folder is looked for.
const headLines = 20

// Head says whose a log is.
type Head struct {
	Thread     string
	Session    string // the thread at the root of a tree of subagents, in newer logs
	Parent     string // set for a subagent
	ForkedFrom string
	Dir        string // where the thread began; its commands may run elsewhere
	Began      time.Time
	Base       Base
	Repository string // the checkout's remote, as RepositoryName gives it
	Commit     string // that was checked out
	Branch     string // likewise; empty on a detached HEAD

	InstructionBytes int // of Codex's own instructions to the model

	paginated bool  // every finished command has an item
	firstOwn  int64 // the ordinal of the first record that a subagent did not copy
}

// Base is the start of another log, which a fork or a revert refers to and does not copy.
type Base struct {
	ID    string // for Find
	Bytes int64
}

// LogsExits reports whether the log gets an item as soon as a command exits.
func (h Head) LogsExits() bool { return h.paginated }

// SessionID returns the id that resumes the thread's session.
func (h Head) SessionID() string { return cmp.Or(h.Session, h.Parent, h.Thread) }

// Head decodes a KindHead record. A later one in a log may be the head of a copied history.
func (r *Record) Head() (head Head, ok bool) {
	if r.Kind != KindHead {
		return head, false
	}
	// The line is long, and is not checked: damage in it could only hide the later fields.
	fields, instructionBytes := withoutInstructions(r.rest)
	head = headOf(gjson.Parse(fields))
	head.InstructionBytes = instructionBytes
	if head.Began.IsZero() {
		head.Began = r.Time()
	}
	return head, true
}

// withoutInstructions takes the text of Codex's instructions, which is most of a head, out of its payload.
func withoutInstructions(payload []byte) (fields string, removed int) {
	const opening = `"base_instructions":{"text":"`
	before, text, found := bytes.Cut(payload, []byte(opening))
	for end := 0; found; end++ {
		length := bytes.IndexByte(text[end:], '"')
		if length < 0 {
			break
		}
		end += length
		backslashes := end - len(bytes.TrimRight(text[:end], `\`))
		if backslashes%2 == 0 {
			return string(before) + opening + string(text[end:]), end
		}
	}
	return string(payload), 0
}

// headOf clones the ids, so that a head does not keep its long line in memory.
func headOf(payload gjson.Result) (head Head) {
	for key, value := range payload.ForEach {
		switch key.Str {
		case "id":
			head.Thread = strings.Clone(value.Str)
		case "session_id":
			head.Session = strings.Clone(value.Str)
		case "parent_thread_id":
			head.Parent = strings.Clone(value.Str)
		case "source":
			head.Parent = cmp.Or(head.Parent, strings.Clone(value.Get("subagent.thread_spawn.parent_thread_id").Str))
		case "forked_from_id":
			head.ForkedFrom = strings.Clone(value.Str)
		case "cwd":
			head.Dir = strings.Clone(codex.PathOf(value.Str))
		case "timestamp":
			head.Began = value.Time()
		case "history_base":
			head.Base = Base{strings.Clone(value.Get("thread_id").Str), value.Get("end_byte_offset").Int()}
		case "history_mode":
			head.paginated = value.Str == "paginated"
		case "subagent_history_start_ordinal":
			head.firstOwn = value.Int()
		case "git":
			head.Repository, head.Commit = RepositoryName(value.Get("repository_url").Str), strings.Clone(value.Get("commit_hash").Str)
			head.Branch = strings.Clone(value.Get("branch").Str)
		}
	}
	return head
}

// RepositoryName returns "host/owner/name" for any spelling of a remote's URL, without its credentials.
func RepositoryName(remote string) string {
	if _, rest, hasScheme := strings.Cut(remote, "://"); hasScheme {
		remote = rest
	}
	remote = remote[strings.LastIndexByte(remote, '@')+1:]
	return strings.Clone(strings.TrimSuffix(strings.TrimSuffix(strings.Replace(remote, ":", "/", 1), "/"), ".git"))
}

// PeekHead is a quicker ReadHead, for looking through many logs. It may lack
// what Codex writes after its long instructions: Base, Repository, Commit and Branch.
func (r *Reader) PeekHead(path string) (Head, error) {
	file, err := os.Open(path)
	if err != nil {
		return Head{}, err
	}
	defer file.Close()
	text, err := r.textFrom(file, 0)
	if err != nil {
		return Head{}, err
	}
	var start [2 << 10]byte
	size, _ := io.ReadFull(text, start[:]) // ReadHead meets any error again
	line, _, cut := bytes.Cut(start[:size], []byte("\n"))
	if !cut {
		line, _, cut = bytes.Cut(line, []byte(`,"base_instructions":`))
		line = append(line, "}}"...)
	}
	var record Record
	record.set(jsonl.Line{Text: jsonl.Trim(line)})
	if head, ok := record.Head(); cut && ok && head.Dir != "" {
		return head, nil
	}
	return r.ReadHead(path)
}

// ReadHead reads the start of a log.
func ReadHead(path string) (Head, error) { return new(Reader).ReadHead(path) }

// ReadHead also serves the oldest logs, which give the folder only in their
// first message, and a log whose first line is damaged.
func (r *Reader) ReadHead(path string) (head Head, _ error) {
	lines := 0
	for record, err := range r.Forward(path, 0) {
		if err != nil {
			return head, err
		}
		if first, ok := record.Head(); ok && head.Thread == "" {
			head = first
		} else if settings, ok := record.Settings(); ok {
			head.Dir = strings.Clone(settings.Dir)
		} else if message, ok := record.Message(); ok && record.bare {
			_, rest, _ := strings.Cut(message.Text(), "<cwd>")
			dir, _, _ := strings.Cut(rest, "</cwd>")
			head.Dir = strings.Clone(dir)
		}
		lines++
		if head.Dir != "" || lines == headLines {
			break
		}
	}
	return head, nil
}
