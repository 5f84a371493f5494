package search

import (
	"bytes"
	"slices"
	"strings"

	"omx/shared/outline"
	"omx/shared/redact"
)

const (
	// excerptLines is the most lines that are quoted of one file.
	excerptLines = 6
	// commentLines is how far above a definition a line is taken for its comment.
	commentLines = 4
)

// hit chooses what to show of a file: the definition that the question names, or
// else the passage where its words come together. numbers are the lines to quote.
func (s *searcher) hit(c *candidate) (h Hit, numbers []int) {
	const telling = 0.4 // the fit from which a name is the answer by itself
	src := c.source
	lines := 1 + bytes.Count(bytes.TrimSuffix(src.content, []byte("\n")), []byte("\n"))
	h = Hit{Path: c.path, Start: 1, End: min(lines, passageLines)}
	shown, fit := s.bestSymbol(c)
	if fit < telling {
		shown, fit = s.bestName(src)
	}
	var passage []lineHit
	if fit < telling {
		shown = nil
		if passage, _ = s.bestPassage(src.hits); len(passage) > 0 {
			h.Start, h.End = passage[0].line, passage[len(passage)-1].line
			shown = definitionOf(src, passage)
		}
	}
	if shown != nil {
		h.Definition = string(shown.Kind) + " " + outline.Qualify(shown.Container, shown.Name)
		h.Start, h.End = shown.Line, min(shown.EndLine, lines)
		passage = slices.DeleteFunc(slices.Clone(passage), func(hit lineHit) bool { return !shown.holds(hit.line) })
		if len(passage) > 0 {
			h.Start = min(h.Start, passage[0].line)
		}
		numbers = append(numbers, shown.Line)
	}
	for i, t := range s.query.terms {
		if at(c.body.counts, i) > 0 {
			h.Words = append(h.Words, t.word)
		}
	}
	return h, linesToQuote(numbers, passage, h)
}

// linesToQuote adds the lines of the passage, and then fills up from the start of the range.
func linesToQuote(numbers []int, passage []lineHit, h Hit) []int {
	add := func(number int) {
		if len(numbers) < excerptLines && !slices.Contains(numbers, number) {
			numbers = append(numbers, number)
		}
	}
	for _, hit := range passage {
		add(hit.line)
	}
	for number := h.Start; number <= min(h.End, h.Start+excerptLines); number++ {
		add(number)
	}
	slices.Sort(numbers)
	return numbers
}

// excerpt masks more than the lines that it quotes, since a private key is known by its first line.
func excerpt(content []byte, numbers []int) (quoted []Line) {
	const longestKey = 100 // lines
	if len(numbers) == 0 {
		return nil
	}
	lines := strings.Split(string(content), "\n")
	first, last := max(0, numbers[0]-longestKey), min(len(lines), numbers[len(numbers)-1]+longestKey)
	masked, _ := redact.Text(strings.Join(lines[first:last], "\n"))
	lines = strings.Split(masked, "\n")
	for _, number := range numbers {
		if text := strings.TrimSpace(lines[number-1-first]); text != "" {
			quoted = append(quoted, Line{number, text})
		}
	}
	return quoted
}

// definitionOf returns the innermost definition that holds most of a passage.
// One that is too long to read at once is no help.
func definitionOf(src *source, passage []lineHit) (best *definition) {
	const longest = 150
	most := (len(passage) + 2) / 3
	for i, d := range src.definitions {
		apart := d.EndLine < passage[0].line || d.Line-commentLines > passage[len(passage)-1].line
		if apart || d.EndLine-d.Line >= longest || d.Kind == outline.Property {
			continue
		}
		held := 0
		for _, hit := range passage {
			if d.holds(hit.line) {
				held++
			}
		}
		if held > most || (held == most && (best == nil || d.EndLine <= best.EndLine)) {
			best, most = &src.definitions[i], held
		}
	}
	return best
}

func (d *definition) holds(line int) bool { return d.Line-commentLines <= line && line <= d.EndLine }
