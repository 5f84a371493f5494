package search

import (
	"bytes"
	"cmp"
	"math"
	"path"
	"slices"

	"omx/shared/files"
	"omx/shared/outline"
)

// An issue names what is public, and the fault is often behind it. So evidence flows
// from the best files to what they import, and from the best blocks to what they call.

const (
	leadingFiles  = 3
	leadingBlocks = 8
	maxNeighbours = 20
)

// place is a block, with its file.
type place struct {
	*block
	file *candidate
}

// neighbours returns source files that the best ones import or lie beside, and that
// have not been read closely. They need not have a word of the question.
func (s *searcher) neighbours(ranked, all []*candidate) []*candidate {
	named, folders := map[string]bool{}, map[string]bool{}
	for _, leader := range ranked[:min(len(ranked), leadingFiles)] {
		folders[path.Dir(leader.path)] = true
		for name := range leader.source.imports {
			named[name] = true
		}
	}
	var imports, beside []*candidate
	for _, c := range all {
		switch {
		case c.source != nil || c.role != files.Source:
		case named[moduleName(c.path)] || named[path.Base(path.Dir(c.path))+"/"]:
			imports = append(imports, c)
		case folders[path.Dir(c.path)]:
			beside = append(beside, c)
		}
	}
	s.sortByScore(imports)
	s.sortByScore(beside)
	imports = imports[:min(len(imports), max(maxNeighbours/2, maxNeighbours-len(beside)))]
	return withinBounds(append(imports, beside...), 0, maxNeighbours)
}

// importsOf returns the words on a file's lines that import. Go imports whole
// folders, which are returned with a closing slash.
func importsOf(file string, content []byte) map[string]bool {
	names := map[string]bool{}
	isGo := outline.Language(file) == "go"
	for line := range bytes.Lines(content) {
		line = bytes.TrimSpace(line)
		if isGo {
			if bytes.HasPrefix(line, []byte("func ")) {
				break
			}
			if folder, isPath := bytes.CutSuffix(line, []byte(`"`)); isPath {
				names[string(folder[bytes.LastIndexAny(folder, `/"`)+1:])+"/"] = true
			}
		} else if isImport(line) {
			for _, name := range bytes.FieldsFunc(line, func(r rune) bool { return !isNameRune(r) && r != '-' }) {
				names[string(name)] = true
			}
		}
	}
	return names
}

func isImport(line []byte) bool {
	for _, start := range [...]string{"import ", "from ", "} from ", "use ", "pub use ", "mod ", "pub mod ", "using ", "#include", "require", "alias "} {
		if bytes.HasPrefix(line, []byte(start)) {
			return true
		}
	}
	return bytes.Contains(line, []byte("require(")) || (bytes.HasPrefix(line, []byte("export ")) && bytes.Contains(line, []byte(" from ")))
}

// flowAlongImports passes evidence from the best files, the first most, to the modules that they import.
func flowAlongImports(ranked []*candidate) {
	for rank, leader := range ranked[:min(len(ranked), leadingFiles)] {
		for _, c := range ranked {
			if c != leader && leader.source.imports[moduleName(c.path)] {
				c.signals[imported] += 0.5 / float64(rank+1)
			}
		}
	}
}

// callGraph finds the definitions that a block uses, by their names.
type callGraph map[string][]place

// newCallGraph knows the functions and types of the likely files. It also returns them, best first.
func newCallGraph(ranked []*candidate) (callGraph, []place) {
	const unlikely = 0.6
	graph := callGraph{}
	var all []place
	for _, c := range ranked {
		for _, b := range c.source.blocks {
			isCallable := b.isFunction() || (b.definition != nil && b.Kind.HasMembers() && b.Kind != outline.Impl)
			if isCallable && c.prior > unlikely {
				graph[b.Name] = append(graph[b.Name], place{b, c})
				all = append(all, place{b, c})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b place) int { return cmp.Compare(b.score+b.file.score, a.score+a.file.score) })
	return graph, all
}

// usedBy returns, in order, the definitions that each name in a function may stand for.
func (g callGraph) usedBy(from place) (used [][]place) {
	const mostNamesakes = 4
	code := from.callingCode()
	seen := map[string]bool{}
	for _, name := range identifiers(code) {
		if g[string(name)] == nil || seen[string(name)] {
			continue
		}
		seen[string(name)] = true
		if string(name) == from.Name && !usesTwice(code, from.Name) {
			continue // only its own head
		}
		others := slices.DeleteFunc(slices.Clone(g[string(name)]), func(p place) bool { return p.block == from.block })
		if own := slices.DeleteFunc(slices.Clone(others), func(p place) bool { return p.file != from.file }); len(own) > 0 {
			others = own
		}
		if len(others) > 0 && len(others) <= mostNamesakes {
			used = append(used, others)
		}
	}
	return used
}

// callingCode returns the body of a function, or the head of a type, which says what it extends.
func (p place) callingCode() []byte {
	const mostLines, mostBytes = 500, 32 << 10 // a longer function is a table, or generated
	last := p.Line
	if p.isFunction() {
		last = min(p.end, p.Line+mostLines)
	}
	code := p.file.source.cut(p.file.source.code, p.Line, last)
	return code[:min(len(code), mostBytes)]
}

func usesTwice(code []byte, name string) bool {
	return len(slices.Collect(occurrences(code, name))) > 1
}

// flowAlongCalls passes evidence from the best blocks to what they use, and half of it one call further.
func flowAlongCalls(ranked []*candidate) {
	graph, all := newCallGraph(ranked)
	leaders := slices.DeleteFunc(slices.Clone(all), func(p place) bool { return !p.hasEvidence() })
	for rank, leader := range leaders[:min(len(leaders), leadingBlocks)] {
		graph.pass(leader, 1/float64(rank+1), 2)
	}
	for _, p := range all {
		p.signals[blockCalled] = saturate(p.signals[blockCalled])
	}
	for _, c := range ranked {
		c.signals[called] = saturate(c.signals[called])
	}
}

func (g callGraph) pass(from place, strength float64, calls int) {
	used := g.usedBy(from)
	for _, namesakes := range used {
		share := strength / math.Sqrt(float64(len(used))) / float64(len(namesakes))
		for _, p := range namesakes {
			p.signals[blockCalled] += share
			if p.file != from.file {
				p.file.signals[called] += share
			}
			if calls > 1 && p.isFunction() {
				g.pass(p, share/2, calls-1)
			}
		}
	}
}

// hasEvidence reports whether anything but its size speaks for a block.
func (b *block) hasEvidence() bool {
	return len(b.hits) > 0 || b.signals[blockPointedAt] > 0 || b.signals[blockCalled] > 0
}
