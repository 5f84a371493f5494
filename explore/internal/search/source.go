package search

import (
	"bytes"
	"context"
	"slices"

	"omx/shared/files"
	"omx/shared/outline"
	"omx/shared/textfile"
)

// maxLineHits bounds the occurrences that are kept of one file. Only data has more.
const maxLineHits = 50_000

// source is a shortlisted file, read closely.
type source struct {
	content     []byte
	code        []byte // content without comments and strings
	lineStarts  []int  // the offset of each line, and then the length of content
	definitions []definition
	blocks      []*block
	owners      []*block // by line
	imports     map[string]bool
	hits        []lineHit // in order
	names       field     // of the definitions
	docs        field     // the comments at the top of the file and at the head of each definition
}

// definition is a definition, and how its name compares with the question.
type definition struct {
	outline.Definition
	share   float64 // of the question, in the name
	covered float64 // of the name, in the question
}

// lineHit is an occurrence, and its line.
type lineHit struct {
	occurrence
	line int
}

// study is the second pass. It drops a file that can no longer be read.
func (s *searcher) study(ctx context.Context, shortlist []*candidate) ([]*candidate, error) {
	tree := files.Tree{Root: s.tree.Root}
	for _, c := range shortlist {
		tree.Files = append(tree.Files, c.path)
	}
	_, err := tree.Read(ctx, MaxFileSize, func() files.Visitor {
		m := newMatcher(s.query)
		return func(index int, content []byte) {
			c := shortlist[index]
			c.source = s.readSource(m, c, textfile.Decode(content))
			s.weighBlocks(m, c)
		}
	})
	return slices.DeleteFunc(shortlist, func(c *candidate) bool { return c.source == nil }), err
}

func (s *searcher) readSource(m *matcher, c *candidate, content []byte) *source {
	withTests := s.query.asksFor("test")
	src := newSource(c.path, content)
	src.imports = importsOf(c.path, content)
	heads := []int{1}
	var tests outline.Definition
	inTests := func(line int) bool { return !withTests && tests.Line <= line && line <= tests.EndLine }
	for _, d := range append(outline.File(c.path, content), s.beyondOutline(c, src.code)...) {
		if isTest(d) {
			tests = d
		}
		if inTests(d.Line) {
			continue
		}
		strengths, covered := m.name(d.Name)
		src.definitions = append(src.definitions, definition{d, s.share(strengths), covered})
		heads = append(heads, d.Line)
		src.names.length += importance(d)
		for i, strength := range strengths {
			src.names.add(match{i, strength * importance(d)}, len(m.terms))
		}
	}
	slices.Sort(heads)
	line := 1
	m.scan(content, func(o occurrence) {
		for o.offset >= src.lineStarts[line] {
			line++
		}
		if inTests(line) {
			return
		}
		if len(src.hits) < maxLineHits {
			src.hits = append(src.hits, lineHit{o, line})
		}
		if !src.isCodeAt(o.offset) && isDocumenting(heads, line) {
			src.docs.add(o.match, len(m.terms))
		}
	})
	return src
}

func newSource(file string, content []byte) *source {
	return &source{content: content, code: outline.Code(file, content), lineStarts: lineStarts(content), docs: field{length: 1}}
}

func lineStarts(content []byte) []int {
	starts := []int{0}
	for line := range bytes.Lines(content) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	if len(content) == 0 {
		return []int{0, 0}
	}
	return starts
}

func (src *source) lines() int { return len(src.lineStarts) - 1 }

// cut returns the lines from first to last of the content, or of the code.
func (src *source) cut(text []byte, first, last int) []byte {
	return text[src.lineStarts[first-1]:src.lineStarts[last]]
}

func (src *source) isCodeAt(offset int) bool { return src.code[offset] == src.content[offset] }

// isDocumenting reports whether a comment is close above one of the sorted lines,
// or just below it as a docstring is.
func isDocumenting(heads []int, line int) bool {
	const above, below = 8, 4
	i, _ := slices.BinarySearch(heads, line-below)
	return i < len(heads) && heads[i] <= line+above
}

// importance says how much a definition's name tells about its file.
func importance(d outline.Definition) float64 {
	switch d.Kind {
	case outline.Class, outline.Struct, outline.Interface, outline.Trait, outline.Enum:
		return 1
	case outline.Function, outline.Type:
		return 0.8
	case outline.Method:
		return 0.6
	case outline.Module, outline.Variable, reexport:
		return 0.5
	default:
		return 0.3
	}
}
