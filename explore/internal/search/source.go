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
	definitions []definition
	hits        []lineHit // in order
	names       field     // of the definitions
	docs        field     // the comments at the top of the file and at the head of each definition
}

// definition is a definition, and how its name compares with the question.
type definition struct {
	outline.Definition
	strengths []float64
	covered   float64
}

// lineHit is one occurrence of a term.
type lineHit struct {
	match
	line, offset int
}

// study is the second pass. It drops a file that can no longer be read.
func (s *searcher) study(ctx context.Context, shortlist []*candidate) ([]*candidate, error) {
	tree := files.Tree{Root: s.root}
	for _, c := range shortlist {
		tree.Files = append(tree.Files, c.path)
	}
	_, err := tree.Read(ctx, MaxFileSize, func() files.Visitor {
		m := newMatcher(s.query)
		return func(index int, content []byte) {
			content = textfile.Decode(content)
			shortlist[index].source = s.readSource(m, tree.Files[index], content)
		}
	})
	return slices.DeleteFunc(shortlist, func(c *candidate) bool { return c.source == nil }), err
}

func (s *searcher) readSource(m *matcher, file string, content []byte) *source {
	withTests := s.query.has("test")
	src := &source{content: content, code: outline.Code(file, content), docs: field{length: 1}}
	heads := []int{1}
	var tests outline.Definition
	inTests := func(line int) bool { return !withTests && tests.Line <= line && line <= tests.EndLine }
	for _, d := range append(outline.File(file, content), s.beyondOutline(file, src.code)...) {
		if isTest(d) {
			tests = d
		}
		if inTests(d.Line) {
			continue
		}
		strengths, covered := m.name(d.Name)
		src.definitions = append(src.definitions, definition{d, strengths, covered})
		heads = append(heads, d.Line)
		src.names.length += importance(d)
		for i, strength := range strengths {
			src.names.add(match{i, strength * importance(d)}, len(m.terms))
		}
	}
	slices.Sort(heads)
	line, counted := 1, 0
	m.scan(content, func(offset int, hit match) {
		line += bytes.Count(content[counted:offset], []byte("\n"))
		counted = offset
		if inTests(line) {
			return
		}
		if len(src.hits) < maxLineHits {
			src.hits = append(src.hits, lineHit{hit, line, offset})
		}
		if src.code[offset] != content[offset] && isDocumenting(heads, line) {
			src.docs.add(hit, len(m.terms))
		}
	})
	return src
}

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
