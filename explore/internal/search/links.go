package search

import (
	"cmp"
	"path"
	"slices"

	"omx/shared/outline"
)

// Link says that the code of one file uses names that another defines. Names
// are compared as text, so it is a strong hint and no proof.
type Link struct {
	From, To string
	Names    []string
}

// links finds which of the best files refer to which.
func links(ranked []*candidate) []Link {
	const files, mostLinks = 5, 5
	ranked = ranked[:min(len(ranked), files)]
	definers := map[string]int{}
	for _, c := range ranked {
		for _, name := range distinctNames(c.source.definitions) {
			definers[name]++
		}
	}
	var found []Link
	// The links among the very best files come first.
	for i, worse := range ranked {
		for _, better := range ranked[:i] {
			found = append(found, link(better, worse, definers), link(worse, better, definers))
		}
	}
	found = slices.DeleteFunc(found, func(l Link) bool { return l.Names == nil })
	return found[:min(len(found), mostLinks)]
}

func link(from, to *candidate, definers map[string]int) Link {
	const mostNames, mostTried = 3, 200
	l := Link{From: from.path, To: to.path}
	if outline.Language(from.path) == "" || !mayImport(from, to) {
		return l
	}
	offered := slices.DeleteFunc(slices.Clone(to.source.definitions), func(d definition) bool {
		return definers[d.Name] > 1 || !isTelling(d.Definition)
	})
	slices.SortStableFunc(offered, func(a, b definition) int {
		return cmp.Compare(b.covered+importance(b.Definition), a.covered+importance(a.Definition))
	})
	for _, name := range distinctNames(offered[:min(len(offered), mostTried)]) {
		if len(l.Names) < mostNames && mentions(from.source.code, name) {
			l.Names = append(l.Names, name)
		}
	}
	return l
}

// mayImport holds if one file is beside the other, or names its module or its folder.
func mayImport(from, to *candidate) bool {
	folder := path.Dir(to.path)
	return path.Dir(from.path) == folder || mentions(from.source.content, moduleName(to.path)) ||
		mentions(from.source.content, path.Base(folder))
}

// isTelling leaves out the names that any file might use for something of its own.
func isTelling(d outline.Definition) bool {
	switch d.Kind {
	case outline.Property, outline.Impl, outline.Module:
		return false
	case outline.Method, outline.Variable:
		return len(d.Name) >= 10
	default:
		return len(d.Name) >= 4
	}
}

func distinctNames(definitions []definition) (names []string) {
	seen := map[string]bool{}
	for _, d := range definitions {
		if !seen[d.Name] && d.Kind != outline.Impl {
			seen[d.Name] = true
			names = append(names, d.Name)
		}
	}
	return names
}
