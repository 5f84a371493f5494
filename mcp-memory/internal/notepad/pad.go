// Package notepad reads and edits notepad.md. An edit leaves a person's own
// sections, and all other text that it is not about, as they were.
package notepad

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"omx/mcp-memory/internal/entry"
)

// Pad is the content of notepad.md. The zero value is empty.
type Pad struct {
	sections []*section
	newline  string // the file's line end; the text in here has "\n"
}

// section is a heading and what stands under it. Its pieces, joined, are its text.
type section struct {
	kind    entry.Kind
	title   string
	heading string // with the blank lines after it; empty above the first heading
	blocks  []block
}

// block is an entry's lines, with the blank lines after them.
type block struct {
	text  string
	stamp string
	at    time.Time // zero if stamp is empty
}

// Parse reads a file's text. The error names the line and the cause.
func Parse(text string) (*Pad, error) {
	current := &section{kind: entry.Passage}
	pad := &Pad{sections: []*section{current}, newline: newlineOf(text)}
	if pad.newline == "\r" {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	var number, start, end int // start is that of the heading or block being read
	afterBlank := true
	for line := range strings.Lines(text) {
		number++
		if isConflict(line) {
			return nil, fmt.Errorf("line %d: it has a merge conflict marker", number)
		}
		blank := strings.TrimLeft(line, space) == ""
		if next := current.next(line, afterBlank); next != nil {
			current, start = next, end
			pad.sections = append(pad.sections, current)
		} else if !blank && current.startBlock(line, afterBlank) {
			start = end
		}
		end += len(line)
		if last := len(current.blocks) - 1; last >= 0 {
			current.blocks[last].text = text[start:end]
		} else {
			current.heading = text[start:end]
		}
		afterBlank = blank
	}
	return pad, nil
}

func newlineOf(text string) string {
	first, _, found := strings.Cut(text, "\n")
	switch {
	case found && strings.HasSuffix(first, "\r"):
		return "\r\n"
	case !found && strings.Contains(text, "\r"):
		return "\r"
	}
	return "\n"
}

// next returns the section that line starts, if it starts one.
func (s *section) next(line string, afterBlank bool) *section {
	if kind, title, ok := parseHeading(line); ok {
		return &section{kind: kind, title: title}
	}
	// A person's title must not be replaced along with the priority note above it.
	if s.kind == entry.Priority && afterBlank && isTitle(line) {
		return &section{kind: entry.Passage, title: strings.Trim(line, "#"+space)}
	}
	return nil
}

// startBlock adds a block if line starts one. A working note runs to the next time
// stamp or title, the priority note is one block, and all else goes by paragraphs.
func (s *section) startBlock(line string, afterBlank bool) bool {
	var next block
	starts := len(s.blocks) == 0
	switch s.kind {
	case entry.Priority:
	case entry.Working:
		if stamp, at, ok := parseStamp(line); ok {
			next, starts = block{stamp: stamp, at: at}, true
		}
		starts = starts || (afterBlank && isTitle(line))
	default:
		starts = starts || afterBlank
	}
	if starts {
		s.blocks = append(s.blocks, next)
	}
	return starts
}

func (s *section) entryOf(b block) entry.Entry {
	text := b.text
	if b.stamp != "" {
		_, text, _ = strings.Cut(text, "]")
		// The first line follows the stamp, so it has no escape.
		first, rest, more := strings.Cut(strings.TrimPrefix(text, " "), "\n")
		text = first
		if more && rest != "" && rest != "\n" {
			text += "\n" + unescape(rest)
		}
	} else {
		text = unescape(text)
	}
	return entry.Entry{Kind: s.kind, Label: s.title, Text: trim(text), Time: b.stamp}
}

// Entries returns all that the notepad holds, in its order.
func (p *Pad) Entries() []*entry.Entry {
	count := 0
	for _, s := range p.sections {
		count += len(s.blocks)
	}
	values, entries := make([]entry.Entry, count), make([]*entry.Entry, 0, count)
	for _, s := range p.sections {
		for _, b := range s.blocks {
			e := &values[len(entries)]
			*e = s.entryOf(b)
			entries = append(entries, e)
		}
	}
	return entries
}

// Text returns the notepad as it is stored.
func (p *Pad) Text() string {
	if p.newline == "" || p.newline == "\n" {
		return p.join(true, "")
	}
	return strings.ReplaceAll(p.join(true, ""), "\n", p.newline)
}

// Content returns the whole notepad, with notes as they were written.
func (p *Pad) Content() string { return unescape(p.join(true, "")) }

// Section returns what stands under one of our headings, with notes as they were
// written. A heading that occurs twice gives the text of both.
func (p *Pad) Section(kind entry.Kind) string { return trim(unescape(p.join(false, kind))) }

// join returns the text of the whole notepad, or the bodies of one kind of section.
func (p *Pad) join(whole bool, kind entry.Kind) string {
	var parts []string
	for _, s := range p.sections {
		if whole {
			parts = append(parts, s.heading)
		} else if s.kind != kind {
			continue
		}
		parts = slices.Grow(parts, len(s.blocks))
		for _, b := range s.blocks {
			parts = append(parts, b.text)
		}
	}
	return strings.Join(parts, "")
}

// Stamps returns how many working notes have a time, and the earliest and latest
// of those times as the file spells them.
func (p *Pad) Stamps() (count int, oldest, newest string) {
	var first, last block
	for _, s := range p.sections {
		for _, b := range s.blocks {
			if b.stamp == "" {
				continue
			}
			count++
			if count == 1 || b.at.Before(first.at) {
				first = b
			}
			if count == 1 || !b.at.Before(last.at) {
				last = b
			}
		}
	}
	return count, first.stamp, last.stamp
}
