package search

import (
	"bytes"
	"context"
	"slices"
	"sort"

	"omx/shared/files"
	"omx/shared/outline"
	"omx/shared/textfile"
)

// Use is a line of code that has a name.
type Use struct {
	Path   string
	Line   int
	In     string // the name of the function or type around it, if there is one
	InTest bool
}

// Having returns the part of a tree that has a name as a whole word, which is far quicker to find than a ranking.
func Having(ctx context.Context, tree files.Tree, name string) (files.Tree, error) {
	has := make([]bool, len(tree.Files))
	unread, err := tree.Read(ctx, MaxFileSize, func() files.Visitor {
		return func(index int, content []byte) {
			has[index] = mentions(bytes.TrimPrefix(content, []byte(textfile.BOM)), name)
		}
	})
	part := files.Tree{Root: tree.Root, Unreadable: slices.Concat(tree.Unreadable, unread)}
	for i, file := range tree.Files {
		if has[i] {
			part.Files = append(part.Files, file)
		}
	}
	return part, err
}

// Uses returns the lines of code that have one of the names, in order of path and line. It
// passes over comments, strings, imports and definitions, and knows nothing of types.
func Uses(ctx context.Context, tree files.Tree, names ...string) ([]Use, error) {
	tree.Files = slices.DeleteFunc(slices.Clone(tree.Files), func(file string) bool { return !files.IsCode(file) })
	byFile := make([][]Use, len(tree.Files))
	_, err := tree.Read(ctx, MaxFileSize, func() files.Visitor {
		return func(index int, content []byte) {
			if slices.ContainsFunc(names, func(name string) bool { return mentions(content, name) }) {
				byFile[index] = usesIn(tree.Files[index], readBlocks(tree.Files[index], content), names)
			}
		}
	})
	return slices.Concat(byFile...), err
}

func usesIn(file string, src *source, names []string) (uses []Use) {
	var lines []int
	for _, name := range names {
		for at := range occurrences(src.code, name) {
			lines = append(lines, sort.SearchInts(src.lineStarts, at+1))
		}
	}
	slices.Sort(lines)
	passedOver := map[int]bool{}
	var tests outline.Definition
	for _, d := range src.definitions {
		if slices.Contains(names, d.Name) {
			passedOver[d.Line] = true
		}
		if isTest(d.Definition) {
			tests = d.Definition
		}
	}
	isTestFile := files.RoleOf(file) == files.Test
	for _, line := range slices.Compact(lines) {
		if passedOver[line] || isImport(bytes.TrimSpace(src.cut(src.code, line, line))) {
			continue
		}
		use := Use{Path: file, Line: line, InTest: isTestFile || (tests.Line <= line && line <= tests.EndLine)}
		if b := src.innermost(line); b.definition != nil {
			use.In = b.Name
		}
		uses = append(uses, use)
	}
	return uses
}

// HitsAt returns a hit for each use: the definition around it, with its line as the focus.
// A use in a file that is not in the tree, or that has changed since, is left out.
func HitsAt(ctx context.Context, tree files.Tree, uses []Use) ([]Hit, error) {
	tree.Files = slices.DeleteFunc(slices.Clone(tree.Files), func(file string) bool {
		return !slices.ContainsFunc(uses, func(use Use) bool { return use.Path == file })
	})
	hits := make([]Hit, len(uses))
	_, err := tree.Read(ctx, MaxFileSize, func() files.Visitor {
		return func(index int, content []byte) {
			c := &candidate{path: tree.Files[index]}
			c.source = readBlocks(c.path, content)
			for i, use := range uses {
				if b := c.source.innermost(use.Line); b != nil && use.Path == c.path {
					hits[i] = place{b, c}.around(use.Line)
					hits[i].IsUse = true
					hits[i].Excerpt = c.source.excerpt(hits[i].Start, hits[i].End)
				}
			}
		}
	})
	return slices.DeleteFunc(hits, func(h Hit) bool { return h.Path == "" }), err
}

// readBlocks splits a file into blocks, with no question in mind.
func readBlocks(file string, content []byte) *source {
	src := newSource(file, textfile.Decode(content))
	for _, d := range outline.File(file, src.content) {
		src.definitions = append(src.definitions, definition{Definition: d})
	}
	src.splitBlocks()
	return src
}
