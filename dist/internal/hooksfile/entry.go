package hooksfile

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode"

	"omx/dist/internal/hook"
	"omx/shared/cmdline"
	"omx/shared/jsondoc"
	"omx/shared/proc"
)

const (
	defaultTimeout = 10 * time.Second
	// codexTimeout is the seconds that Codex gives a handler that sets none.
	codexTimeout = 600
)

type group struct {
	Matcher string    `json:"matcher,omitzero"`
	Hooks   []handler `json:"hooks"`
}

type handler struct {
	Type          string `json:"type"`
	Command       string `json:"command"`
	Windows       string `json:"commandWindows,omitzero"`
	Timeout       int    `json:"timeout,omitzero"`
	Async         bool   `json:"async,omitzero"`
	StatusMessage string `json:"statusMessage,omitzero"`
	ContextLimit  int    `json:"additionalContextLimit,omitzero"`
}

// Entry is one of our hooks as the file has it.
type Entry struct {
	Program string // the omx that it runs
	Invalid error  // why Codex cannot read its settings

	event        string // as in Codex's keys, such as pre_tool_use
	group, index int
	matcher      string
	handler      handler
	node         jsondoc.Node
}

// handlerFor returns the handler that runs the hook with the omx at path.
func handlerFor(h hook.Hook, path string) handler {
	path = filepath.ToSlash(path)
	quoted := proc.Quote(path)
	ours := handler{
		Type:          "command",
		Command:       quoted + " hook " + h.Name,
		Timeout:       int(cmp.Or(h.Timeout, defaultTimeout).Seconds()),
		Async:         h.Async,
		StatusMessage: h.Status,
	}
	if quoted != path {
		// PowerShell takes a quoted first word for a string, unless "&" comes before it.
		ours.Windows = "& '" + strings.ReplaceAll(path, "'", "''") + "' hook " + h.Name
	}
	return ours
}

// command returns what Codex runs on this system.
func (h handler) command() string {
	if runtime.GOOS == "windows" {
		return cmp.Or(h.Windows, h.Command)
	}
	return h.Command
}

// snakeCase spells an event as Codex's keys do: PreToolUse becomes pre_tool_use.
func snakeCase(event string) string {
	var name strings.Builder
	for i, letter := range event {
		if i > 0 && unicode.IsUpper(letter) {
			name.WriteByte('_')
		}
		name.WriteRune(unicode.ToLower(letter))
	}
	return name.String()
}

// Find returns the first entry that runs the hook, whichever omx it names.
func (f *File) Find(h hook.Hook) (Entry, bool) {
	for i, g := range f.groups(h) {
		for j, n := range slices.Collect(g.Member("hooks").Children()) {
			e := Entry{event: snakeCase(h.Event), group: i, index: j, matcher: g.Member("matcher").Text(), node: n}
			argv, err := cmdline.Simple(n.Member("command").Text())
			if err == nil && strings.HasPrefix(cmdline.Program(argv[0]), "omx") && slices.Equal(argv[1:], []string{"hook", h.Name}) {
				e.Program = argv[0]
				if err := jsondoc.Unmarshal([]byte(n.Raw()), &e.handler); err != nil {
					e.Invalid = fmt.Errorf("a setting of our %s hook is not valid: %w", h.Event, err)
				}
				return e, true
			}
		}
	}
	return Entry{}, false
}

// Key returns the name under which Codex records its trust in the entry, given the file's path.
func (e Entry) Key(path string) string {
	return fmt.Sprintf("%s:%s:%d:%d", path, e.event, e.group, e.index)
}

// Hash returns what Codex records when the user trusts the entry as it now is: the hash of
// its definition with sorted keys. We only ever compare it.
func (e Entry) Hash() string {
	type sortedHandler struct {
		ContextLimit  int    `json:"additionalContextLimit,omitzero"`
		Async         bool   `json:"async"`
		Command       string `json:"command"`
		StatusMessage string `json:"statusMessage,omitzero"`
		Timeout       int    `json:"timeout"`
		Type          string `json:"type"`
	}
	h := e.handler
	definition := struct {
		Event   string          `json:"event_name"`
		Hooks   []sortedHandler `json:"hooks"`
		Matcher string          `json:"matcher,omitzero"`
	}{e.event, []sortedHandler{{h.ContextLimit, h.Async, h.command(), h.StatusMessage, cmp.Or(h.Timeout, codexTimeout), h.Type}}, e.matcher}
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(encode(definition))))
}
