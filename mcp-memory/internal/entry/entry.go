// Package entry defines the unit of memory: one note, directive, fact or passage
// of the notepad, whichever file it stands in.
package entry

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"omx/shared/eventlog"
	"omx/shared/fault"
	"omx/shared/page"
)

// MaxSize is the size of the largest entry that a tool stores, in bytes.
const MaxSize = 64 << 10

// Kind says what an entry is, and so where it stands.
type Kind string

// The first three kinds are in project-memory.json, and the others in notepad.md.
const (
	Fact      Kind = "fact" // any top-level key but the two lists
	Note      Kind = "note"
	Directive Kind = "directive"
	Priority  Kind = "priority"
	Working   Kind = "working"
	Manual    Kind = "manual"
	Passage   Kind = "passage" // a paragraph outside the notepad's three sections
)

// InNotepad reports whether entries of this kind stand in the notepad.
func (k Kind) InNotepad() bool { return k != Fact && k != Note && k != Directive }

// Entry is one thing that is remembered.
type Entry struct {
	Kind    Kind
	Label   string // a note's category, a directive's priority, a fact's key or a passage's heading
	Text    string
	Context string // why a directive was given
	Time    string // as the file spells it
	JSON    string // the value in project-memory.json, with any keys of a person's own
}

// Identity is what makes two entries the same.
type Identity struct {
	kind                       Kind
	label, text, context, time string
}

// Identity leaves out the time, except for a working note, which is a line in a log.
func (e *Entry) Identity() Identity {
	identity := Identity{kind: e.Kind, label: e.Label, text: e.Text, context: e.Context}
	if e.Kind == Working {
		identity.time = e.Time
	}
	return identity
}

// Without returns the entries that are not among others, each once.
func Without(entries, others []*Entry) []*Entry {
	texts := make(map[string]bool, len(entries))
	for _, e := range entries {
		texts[e.Text] = true
	}
	seen := make(map[Identity]bool)
	for _, e := range others {
		if texts[e.Text] { // quicker than to hash every identity, when there are few entries
			seen[e.Identity()] = true
		}
	}
	var rest []*Entry
	for _, e := range entries {
		if !seen[e.Identity()] {
			seen[e.Identity()] = true
			rest = append(rest, e)
		}
	}
	return rest
}

// Replaces reports whether the two cannot both stand: they are priority notes, or values of one fact.
func (e *Entry) Replaces(other *Entry) bool {
	return e.Kind == other.Kind && e.Label == other.Label && (e.Kind == Fact || e.Kind == Priority)
}

// ID names an entry by its content. It needs no room in the files, is the same in
// every clone, and cannot come to mean another entry when someone edits them.
func (e *Entry) ID() string {
	identity := e.Identity()
	parts := []string{string(e.Kind), e.Label, e.Text, e.Context, identity.time}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return string(e.Kind[:1]) + "-" + hex.EncodeToString(sum[:idBytes])
}

const idBytes = 6

// IsID reports whether text has the form of an id.
func IsID(text string) bool {
	if len(text) != 2+2*idBytes || strings.IndexByte("fndpwm", text[0]) < 0 || text[1] != '-' {
		return false
	}
	_, err := hex.DecodeString(text[2:])
	return err == nil
}

// HasID reports whether id names the entry.
func (e *Entry) HasID(id string) bool {
	return strings.HasPrefix(id, string(e.Kind[:1])) && e.ID() == id
}

// Check refuses a new entry that is empty or too large.
func (e *Entry) Check() error {
	if e.Kind != Priority && strings.TrimSpace(e.Text) == "" {
		return fault.New(fault.InvalidInput, "the text is empty; give what should be remembered")
	}
	return e.CheckSize()
}

// CheckSize refuses an entry whose text, or all else together, is over MaxSize.
func (e *Entry) CheckSize() error {
	if size := max(len(e.Text), len(e.Label)+len(e.Context)); size > MaxSize {
		return fault.New(fault.TooLarge, "a %s entry has %d bytes, and the limit is %d; "+
			"shorten it, or keep it in a file and note the path", e.Kind, size, MaxSize)
	}
	return nil
}

// ParseTime reads an ISO 8601 date or time. One without a zone is local.
func ParseTime(text string) (time.Time, bool) { return eventlog.ParseTime(text, time.Local) }

// Length counts characters, and takes a letter with its accent, or a Korean
// syllable, for one however it is encoded.
func Length(text string) int { return utf8.RuneCountInString(norm.NFC.String(text)) }

// Shorten cuts text to limit bytes, of which an ellipsis takes the last three.
func Shorten(text string, limit int) string {
	const ellipsis = "…"
	if len(text) <= limit {
		return text
	}
	return page.Clip(text, max(limit-len(ellipsis), 0)) + ellipsis
}
