package notepad

import (
	"slices"
	"strings"
	"time"

	"omx/mcp-memory/internal/entry"
)

// Clone returns a copy that can be edited on its own.
func (p *Pad) Clone() *Pad {
	clone := &Pad{newline: p.newline}
	for _, s := range p.sections {
		clone.sections = append(clone.sections, &section{s.kind, s.title, s.heading, slices.Clone(s.blocks)})
	}
	return clone
}

// Append puts an entry, whose text is clean, at the end of its section.
func (p *Pad) Append(e *entry.Entry) {
	s := p.sectionFor(e)
	added := block{text: Escape(e.Text) + "\n"}
	if e.Kind == entry.Passage && isTitle(e.Text) {
		added.text = added.text[1:] // a person's title comes back as one
	}
	if at, ok := entry.ParseTime(e.Time); ok && e.Kind == entry.Working {
		// Behind the stamp, the first line cannot be taken for structure.
		first, rest, _ := strings.Cut(e.Text+"\n", "\n")
		added = block{"[" + e.Time + "] " + first + "\n" + Escape(rest), e.Time, at}
	}
	if s != p.sections[len(p.sections)-1] {
		added.text += "\n"
	}
	if len(s.blocks) == 0 {
		s.heading = trim(s.heading)
		if s.heading != "" {
			s.heading += "\n"
		}
	}
	if e.Kind == entry.Working && added.stamp == "" {
		// Text without a stamp would join the note above it, so it goes first.
		added.text = strings.TrimRight(added.text, "\n") + "\n\n"
		s.blocks = slices.Insert(s.blocks, 0, added)
		return
	}
	if len(s.blocks) > 0 {
		s.endWithBlankLine()
	}
	s.blocks = append(s.blocks, added)
}

// Has reports whether the notepad has a section for e.
func (p *Pad) Has(e *entry.Entry) bool {
	return slices.ContainsFunc(p.sections, func(s *section) bool { return s.kind == e.Kind && s.title == e.Label })
}

// OpenOnTop puts an empty section of one of our kinds above the others. At the end of the
// file, a merge in git could put a teammate's new working note under its heading.
func (p *Pad) OpenOnTop(kind entry.Kind) {
	if len(p.sections) > 1 {
		p.sections[0].endWithBlankLine()
		p.sections = slices.Insert(p.sections, 1, &section{kind: kind, heading: headingOf(kind) + "\n"})
	}
}

// sectionFor returns the last section that e belongs in, and makes it if need be.
func (p *Pad) sectionFor(e *entry.Entry) *section {
	if len(p.sections) == 0 {
		p.sections = []*section{{kind: entry.Passage}}
	}
	for _, s := range slices.Backward(p.sections) {
		if s.kind == e.Kind && s.title == e.Label {
			return s
		}
	}
	p.sections[len(p.sections)-1].endWithBlankLine()
	s := &section{kind: e.Kind, title: e.Label, heading: headingOf(e.Kind) + "\n"}
	if e.Kind == entry.Passage {
		s.heading = "## " + e.Label + "\n"
	}
	p.sections = append(p.sections, s)
	return s
}

func (s *section) endWithBlankLine() {
	text := &s.heading
	if len(s.blocks) > 0 {
		text = &s.blocks[len(s.blocks)-1].text
	}
	if *text != "" && !strings.HasSuffix(*text, "\n\n") {
		*text += "\n"
	}
}

// Repeats reports whether adding e would say nothing new: it is the priority note,
// the latest working note, or stands in the manual section already.
func (p *Pad) Repeats(e *entry.Entry) bool {
	switch e.Kind {
	case entry.Priority:
		return p.Section(e.Kind) == e.Text
	case entry.Manual:
		return strings.Contains("\n\n"+p.Section(e.Kind)+"\n\n", "\n\n"+e.Text+"\n\n")
	}
	for _, s := range slices.Backward(p.sections) {
		if s.kind == e.Kind && len(s.blocks) > 0 {
			return s.entryOf(s.blocks[len(s.blocks)-1]).Text == e.Text
		}
	}
	return false
}

// Remove takes out the entries that match, and returns them.
func (p *Pad) Remove(match func(*entry.Entry) bool) []*entry.Entry {
	var e entry.Entry
	return p.removeBlocks(func(s *section, b block) bool {
		e = s.entryOf(b)
		return match(&e)
	})
}

// Clear takes out all entries of a kind, and returns them.
func (p *Pad) Clear(kind entry.Kind) []*entry.Entry {
	return p.removeBlocks(func(s *section, _ block) bool { return s.kind == kind })
}

// Prune takes out the working notes from cutoff or before, and returns them.
func (p *Pad) Prune(cutoff time.Time) []*entry.Entry {
	return p.removeBlocks(func(_ *section, b block) bool { return b.stamp != "" && !b.at.After(cutoff) })
}

func (p *Pad) removeBlocks(match func(*section, block) bool) []*entry.Entry {
	var removed []*entry.Entry
	for i, s := range p.sections {
		before := len(s.blocks)
		s.blocks = slices.DeleteFunc(s.blocks, func(b block) bool {
			if !match(s, b) {
				return false
			}
			removed = append(removed, new(s.entryOf(b)))
			return true
		})
		if len(s.blocks) < before && i < len(p.sections)-1 {
			s.endWithBlankLine()
		}
	}
	return removed
}
