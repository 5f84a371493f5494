package search

import (
	"bytes"
	"slices"

	"omx/shared/outline"
)

// excerptLines is the most lines that are quoted of one file.
const excerptLines = 6

// hit chooses what to show of a file: the definition that the question names, or
// else the passage where its words come together.
func (s *searcher) hit(c *candidate) Hit {
	const telling = 0.4 // the fit from which a name is the answer by itself
	src := c.source
	lines := bytes.Split(bytes.TrimSuffix(src.content, []byte("\n")), []byte("\n"))
	h := Hit{Path: c.path, Start: 1, End: min(len(lines), passageLines)}
	shown, fit := s.bestSymbol(c)
	if fit < telling {
		shown, fit = s.bestName(src)
	}
	quoted := src.hits
	if fit < telling {
		quoted, _ = s.bestPassage(src.hits)
		shown = nil
		if len(quoted) > 0 {
			h.Start, h.End = quoted[0].line, quoted[len(quoted)-1].line
			shown = definitionAt(src, h.Start, h.End)
		}
	}
	var numbers []int
	if shown != nil {
		h.Definition = string(shown.Kind) + " " + outline.Qualify(shown.Container, shown.Name)
		if fit >= telling {
			h.Start, h.End = shown.Line, shown.EndLine
		}
		h.Start, h.End = min(h.Start, shown.Line), min(max(h.End, shown.EndLine), len(lines))
		numbers = append(numbers, shown.Line)
	}
	for _, hit := range quoted {
		if h.Start <= hit.line && hit.line <= h.End && len(numbers) < excerptLines && !slices.Contains(numbers, hit.line) {
			numbers = append(numbers, hit.line)
		}
	}
	slices.Sort(numbers)
	for _, number := range numbers {
		h.Excerpt = append(h.Excerpt, Line{number, string(bytes.TrimSpace(lines[number-1]))})
	}
	for i, t := range s.query.terms {
		if at(c.body.counts, i) > 0 {
			h.Words = append(h.Words, t.word)
		}
	}
	return h
}

// definitionAt returns the definition that most of a passage belongs to, counting
// the comment above it. One that is too long to read at once is no help.
func definitionAt(src *source, start, end int) (best *definition) {
	const longest, comment = 150, 4
	most := 0
	for i, d := range src.definitions {
		overlap := min(end, d.EndLine) - max(start, d.Line-comment) + 1
		if overlap > 0 && overlap >= most && d.EndLine-d.Line < longest && d.Kind != outline.Property {
			best, most = &src.definitions[i], overlap
		}
	}
	return best
}
