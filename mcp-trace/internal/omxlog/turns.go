// Package omxlog reads the activity that is recorded under a project's .omx
// folder: upstream's turn logs, workflow modes, and our own event streams.
package omxlog

import (
	"cmp"
	"errors"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"omx/mcp-trace/internal/activity"
	"omx/shared/jsonl"
	"omx/shared/safefile"
)

// TurnLine is a line of upstream's turn logs. There can be hundreds of thousands,
// so its fields are read only on request.
type TurnLine struct {
	TurnRef
	text string
	flat bool // see isFlat
}

// TurnRef is where a TurnLine can be read again.
type TurnRef struct {
	Key  activity.Key
	file *string
	size int
}

// Turns gives visit each turn in logs/turns-*.jsonl, and counts the damaged lines.
func Turns(data *safefile.Dir, visit func(TurnLine)) (damaged int, err error) {
	files, err := data.List("logs")
	var reader jsonl.Reader
	var clock activity.Clock
	for _, entry := range files {
		name := "logs/" + entry.Name()
		if !strings.HasPrefix(name, "logs/turns-") || !strings.HasSuffix(name, ".jsonl") {
			continue
		}
		file, openErr := data.OpenFile(name, os.O_RDONLY, 0)
		if openErr != nil {
			err = errors.Join(err, openErr)
			continue
		}
		source := activity.SourceOf(name)
		for line, readErr := range reader.Lines(file) {
			if readErr != nil {
				err = errors.Join(err, readErr)
				break
			}
			turn := turnLineOf(line.Text)
			if millis, ok := clock.Millis(turn.field("timestamp")); ok && (turn.flat || gjson.Valid(turn.text)) {
				turn.TurnRef = TurnRef{activity.Key{Millis: millis, Source: source, Offset: line.Offset}, &name, int(line.End - line.Offset)}
				visit(turn)
			} else {
				damaged++
			}
		}
		file.Close()
	}
	return damaged, err
}

func turnLineOf(line []byte) TurnLine {
	text := string(line)
	return TurnLine{text: text, flat: isFlat(text)}
}

// isFlat reports whether a line looks as upstream writes it: one compact object with
// no brace inside. That is far quicker than parsing, and a line fails it if it was cut
// short or has another joined to it.
func isFlat(line string) bool {
	return strings.HasPrefix(line, `{"`) && strings.HasSuffix(line, `"}`) && !strings.HasSuffix(line, `\"}`) &&
		!strings.Contains(line[1:], "{")
}

// Thread returns the id of the Codex thread that took the turn.
func (l TurnLine) Thread() string { return l.field("thread_id") }

// ID returns Codex's id of the turn.
func (l TurnLine) ID() string { return l.field("turn_id") }

// Type returns upstream's type of the turn.
func (l TurnLine) Type() string { return cmp.Or(l.field("type"), "unknown") }

// Input returns the start of the prompt.
func (l TurnLine) Input() string { return l.field("input_preview") }

// Output returns the start of the answer.
func (l TurnLine) Output() string { return l.field("output_preview") }

// Entry returns the turn, to keep.
func (l TurnLine) Entry() activity.Entry {
	return activity.Entry{
		Key: l.Key, Type: activity.Turn, TurnType: activity.Keep(l.Type()), Thread: activity.Keep(l.Thread()),
		Input: activity.Keep(l.Input()), Output: activity.Keep(l.Output()),
	}
}

// field cuts a string out of a flat line, where a name in quotes before a colon can
// only be a key, and parses only if it has to.
func (l TurnLine) field(name string) string {
	before, rest, found := strings.Cut(l.text, name+`":"`)
	isKey := found && (strings.HasSuffix(before, `,"`) || before == `{"`)
	if !l.flat || !isKey {
		return gjson.Get(l.text, name).Str
	}
	if value, _, _ := strings.Cut(rest, `"`); !strings.Contains(value, `\`) {
		return value
	}
	return gjson.Parse(l.text[len(l.text)-len(rest)-1:]).Str
}

// LoadTurns reads turns again.
func LoadTurns(data *safefile.Dir, refs []TurnRef, visit func(activity.Entry)) error {
	var file *os.File
	var name *string
	defer func() { file.Close() }()
	for _, ref := range refs {
		if ref.file != name {
			file.Close()
			var err error
			file, err = data.OpenFile(*ref.file, os.O_RDONLY, 0)
			if err != nil {
				return err
			}
			name = ref.file
		}
		text := make([]byte, ref.size)
		if _, err := file.ReadAt(text, ref.Key.Offset); err != nil {
			return err
		}
		turn := turnLineOf(jsonl.Trim(text))
		turn.TurnRef = ref
		visit(turn.Entry())
	}
	return nil
}
