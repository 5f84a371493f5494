package tools

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"omx/mcp-codeintel/internal/navigate"
	"omx/shared/jsondoc"
	"omx/shared/page"
)

// shortList is the size, in bytes, below which a list keeps the names of functions whatever ripgrep would print.
const shortList = 300

// line is one line of source in a plain reply.
type line struct {
	file   string
	number int
	text   string
	within string // the enclosing function
	length int    // of the whole line in its file
}

// renderLines writes "path:line: text". A line that goes on in the same file leaves out
// the path, and the first line in each function ends with that function's name.
func renderLines(lines []line, withNames bool) string {
	var text strings.Builder
	var previous line
	for _, l := range lines {
		if !withNames {
			l.within = ""
		}
		isNewFile := l.file != previous.file
		if !isNewFile && l.number == previous.number && l.within == previous.within {
			continue
		}
		leavesFunction := l.within == "" && previous.within != ""
		if isNewFile || leavesFunction {
			text.WriteString(l.file + ":")
		}
		text.WriteString(strings.TrimRight(strconv.Itoa(l.number)+": "+l.text, " "))
		if l.within != "" && (isNewFile || l.within != previous.within) {
			text.WriteString(" [" + l.within + "]")
		}
		text.WriteByte('\n')
		previous = l
	}
	return text.String()
}

// renderPlaces is renderLines, with as much of the functions' names as keeps the reply within the size of ripgrep's.
func renderPlaces(lines []line) string {
	ripgrepSize := 0
	for i, l := range lines {
		if i == 0 || l.file != lines[i-1].file || l.number != lines[i-1].number {
			ripgrepSize += len(l.file) + len(strconv.Itoa(l.number)) + l.length + len("::\n")
		}
	}
	room := max(ripgrepSize-len(verdict(navigate.Origin{Exact: true})), shortList)
	if text := renderLines(lines, true); len(text) <= room {
		return text
	}
	lines = slices.Clone(lines)
	for i, l := range lines {
		lines[i].within = l.within[strings.LastIndexByte(l.within, '.')+1:]
	}
	if text := renderLines(lines, true); len(text) <= room {
		return text
	}
	return renderLines(lines, false)
}

// footer is the end of a reply that lists things: where the list goes on, and where it comes from.
type footer struct {
	page.More
	offsetWord string // as the caller types it
}

// print writes a plain reply: the body, or if that is empty, what to say in its place.
func (f footer) print(w io.Writer, body, empty string, origin navigate.Origin) error {
	if body == "" {
		body = empty + "\n"
	}
	_, err := io.WriteString(w, body+f.continuation()+verdict(origin))
	return err
}

func (f footer) continuation() string {
	if f.NextOffset == 0 {
		return ""
	}
	return fmt.Sprintf("%d more: ask again with %s %d\n", f.Total-f.NextOffset, f.offsetWord, f.NextOffset)
}

func verdict(origin navigate.Origin) string {
	switch {
	case origin.Exact && origin.Note == "":
		return "exact\n"
	case origin.Exact:
		return "exact; " + origin.Note + "\n"
	case strings.HasPrefix(origin.Note, "approximate"):
		return origin.Note + "\n"
	default:
		return "not exact: " + cmp.Or(origin.Note, "read by "+origin.Backend) + "\n"
	}
}

// plainSizer is an item of a list that knows about how many bytes it has as plain text.
type plainSizer interface{ plainSize() int }

// pageOf cuts a list of total items to a budget, and makes only those that the page needs.
// The first is always taken, so that paging makes progress.
func pageOf[T any](s *session, total, offset, budget int, item func(i int) T) ([]T, footer) {
	offset = min(max(offset, 0), total)
	items := []T{}
	for offset+len(items) < total {
		next := item(offset + len(items))
		if sizer, ok := any(next).(plainSizer); ok && s.plain {
			budget -= sizer.plainSize()
		} else {
			encoded, _ := jsondoc.Marshal(next) // the reply reports what does not encode
			budget -= len(encoded) + len(",")
		}
		if budget < 0 && len(items) > 0 {
			break
		}
		items = append(items, next)
	}
	f := footer{offsetWord: s.Workspace.SpellParam("offset")}
	if len(items) < total {
		f.Total = total
	}
	if offset+len(items) < total {
		f.NextOffset = offset + len(items)
	}
	return items, f
}
