package search

import (
	"bytes"
	"slices"
)

// Call says that one function calls another. Names are compared as text.
type Call struct{ From, To Hit }

// calls returns what the best hit calls, and then what those functions call.
// It leaves out a name that may stand for several functions.
func (s *searcher) calls(ranked []*candidate) (found []Call) {
	const mostCalls, mostFromOne = 12, 8
	if len(ranked) == 0 {
		return nil
	}
	first := place{s.sortedBlocks(ranked[0].source)[0], ranked[0]}
	if !first.isFunction() {
		return nil
	}
	graph, _ := newCallGraph(ranked)
	for reached, next := []place{first}, 0; next < len(reached) && len(found) < mostCalls; next++ {
		from, before := reached[next], len(found)
		for _, namesakes := range graph.usedBy(from) {
			to := namesakes[0]
			isNew := len(namesakes) == 1 && !slices.Contains(reached, to)
			if isNew && to.isFunction() && from.calls(to.Name) && len(found)-before < mostFromOne {
				reached = append(reached, to)
				found = append(found, Call{from.around(from.Line), to.around(to.Line)})
			}
		}
	}
	return found[:min(len(found), mostCalls)]
}

// calls tells a call from a variable of the same name.
func (p place) calls(name string) bool {
	code := p.file.source.cut(p.file.source.code, p.Line, p.end)
	for at := range occurrences(code, name) {
		if bytes.HasPrefix(code[at+len(name):], []byte("(")) {
			return true
		}
	}
	return false
}
