package memoryfile

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-memory/internal/entry"
)

// style lays new values out like the file's own.
type style struct {
	newline string
	indent  string
}

// copy returns a file to edit, and its style. A file that is all on one line is
// laid out anew, since each change would otherwise be a diff of the whole.
func (f *File) copy() (*File, style) {
	next := &File{members: slices.Clone(f.members), tail: f.tail}
	s := style{newline: "\n", indent: "  "}
	if len(f.members) > 0 {
		gap, _, _ := strings.Cut(f.members[0].lead, `"`)
		if i := strings.LastIndexByte(gap, '\n'); i >= 0 {
			s.indent = gap[i+1 : min(len(gap), i+9)]
			if strings.HasSuffix(gap[:i], "\r") {
				s.newline = "\r\n"
			}
			return next, s
		}
	}
	for i := range next.members {
		m := &next.members[i]
		m.lead = s.line(1) + strings.Trim(m.lead, " \t\r\n:") + ": "
		_ = m.setValue(s.format(m.value, 1)) // the same value was read before
	}
	next.tail = "\n}\n"
	return next, s
}

// line returns the start of a line at a depth of nesting.
func (s style) line(depth int) string { return s.newline + strings.Repeat(s.indent, depth) }

// member returns a top-level key that has no value yet.
func (s style) member(name string) member {
	key, _ := jsontext.AppendQuote(nil, name) // bad UTF-8 becomes U+FFFD
	return member{name: name, lead: s.line(1) + string(key) + ": "}
}

// format lays out valid JSON that will stand at a depth of nesting.
func (s style) format(value string, depth int) string {
	text := jsontext.Value(value)
	_ = text.Indent(jsontext.WithIndent(s.indent))
	return strings.ReplaceAll(string(text), "\n", s.line(depth))
}

// list returns a list of entries that are laid out already.
func (s style) list(entries []*entry.Entry) string {
	if len(entries) == 0 {
		return "[]"
	}
	values := make([]string, len(entries))
	for i := range entries {
		values[i] = entries[i].JSON
	}
	return "[" + s.line(2) + strings.Join(values, ","+s.line(2)) + s.line(1) + "]"
}
