// Package guidance keeps the marked block in AGENTS.md that tells the model when to use each
// product. The block has one line a product, and text outside it is never changed.
package guidance

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"omx/dist/internal/lines"
)

const (
	startMarker = "<!-- omx-go:start -->"
	endMarker   = "<!-- omx-go:end -->"
)

// CutOffFix is the remedy for a block that lies beyond what Codex reads of the file.
const CutOffFix = "move the omx-go block nearer the top, or raise project_doc_max_bytes in config.toml"

// Document is an instructions file under edit.
type Document struct {
	text       string
	found      bool
	start, end int      // where the two markers' lines begin
	body       []string // the lines between them
	changed    bool
}

// Parse finds the block in text, if there is one.
func Parse(text string) (*Document, error) {
	var starts, ends []int
	for at := lines.Start(text, 0); at < len(text); at = lines.End(text, at) {
		switch line := text[at:lines.End(text, at)]; {
		case spells(line, startMarker):
			starts = append(starts, at)
		case spells(line, endMarker):
			ends = append(ends, at)
		case slices.ContainsFunc(strings.Split(line, "\r"), func(part string) bool { return spells(part, startMarker) }):
			return nil, errors.New("its lines end in a bare CR: save it with LF or CRLF line ends")
		}
	}
	if len(starts)+len(ends) == 0 {
		return &Document{text: text}, nil
	}
	if len(starts) != 1 || len(ends) != 1 || ends[0] < starts[0] {
		return nil, fmt.Errorf("it needs one %s line and then one %s line: mend or delete the block", startMarker, endMarker)
	}
	d := &Document{text: text, found: true, start: starts[0], end: ends[0]}
	for line := range strings.Lines(text[lines.End(text, d.start):d.end]) {
		d.body = append(d.body, strings.TrimRight(line, "\r\n"))
	}
	return d, nil
}

// spells reports whether a line is the marker, in any letter case and spacing.
func spells(line, marker string) bool {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	return strings.Contains(line, "<!--") && strings.EqualFold(squeeze(line), squeeze(marker))
}

// End returns the offset at which the block's lines end in the text as edited, or -1 if it has none.
func (d *Document) End() int {
	if edited, err := Parse(d.String()); err == nil && edited.found {
		return edited.end
	}
	return -1
}

// Has reports whether the block has a line for the product.
func (d *Document) Has(product string) bool {
	return d.find(product) >= 0
}

// Advice returns what the product's line says, or "" if there is none.
func (d *Document) Advice(product string) string {
	i := d.find(product)
	if i < 0 {
		return ""
	}
	_, advice, _ := strings.Cut(d.body[i], ":")
	return strings.TrimSpace(advice)
}

// Set adds or replaces the product's line, and reports whether that changed anything.
func (d *Document) Set(product, advice string) bool {
	if d.Advice(product) == advice {
		return false
	}
	line := "- " + product + ": " + advice
	if i := d.find(product); i >= 0 {
		d.body[i] = line
	} else {
		d.body = append(d.body, line)
	}
	d.changed = true
	return true
}

// Delete removes the product's line, and reports whether there was one.
func (d *Document) Delete(product string) bool {
	i := d.find(product)
	if i < 0 {
		return false
	}
	d.body = slices.Delete(d.body, i, i+1)
	d.changed = true
	return true
}

// String returns the text as edited so far. A block with no lines left is dropped.
func (d *Document) String() string {
	switch {
	case !d.changed:
		return d.text
	case strings.TrimSpace(strings.Join(d.body, "")) == "":
		if !d.found {
			return d.text
		}
		return lines.RemoveParagraph(d.text, d.start, d.end)
	case !d.found:
		return lines.AppendParagraph(d.text, slices.Concat([]string{startMarker}, d.body, []string{endMarker})...)
	}
	inside := lines.End(d.text, d.start)
	return lines.Insert(d.text[:inside]+d.text[d.end:], inside, d.body...)
}

// find allows for a Markdown formatter having changed the bullet or the spacing.
func (d *Document) find(product string) int {
	return slices.IndexFunc(d.body, func(line string) bool {
		return strings.HasPrefix(strings.TrimLeft(line, "-*+ \t"), product+":")
	})
}
