package search

import (
	"bytes"
	"slices"
)

// Call says that one function calls another. Names are compared as text.
type Call struct{ From, To Hit }

// calls returns what the best function among the hits calls, and then what those
// functions call. It leaves out a name that may stand for several functions.
func calls(ranked []*candidate, hits []Hit) (found []Call) {
	const mostCalls, mostFromOne = 12, 8
	i := slices.IndexFunc(hits, Hit.IsFunction)
	if i < 0 {
		return nil
	}
	file := ranked[slices.IndexFunc(ranked, func(c *candidate) bool { return c.path == hits[i].Path })]
	first := place{file.source.innermost(hits[i].Focus), file}
	if !first.isFunction() {
		return nil
	}
	graph, _ := newCallGraph(ranked)
	for reached, next := []place{first}, 0; next < len(reached) && len(found) < mostCalls; next++ {
		from, before := reached[next], len(found)
		for _, namesakes := range graph.usedBy(from) {
			to := namesakes[0]
			isNew := len(namesakes) == 1 && !slices.Contains(reached, to)
			if isNew && len(found)-before < mostFromOne && to.isFunction() && from.calls(to.Name) {
				reached = append(reached, to)
				found = append(found, Call{from.around(from.Line), to.around(to.Line)})
			}
		}
	}
	return found[:min(len(found), mostCalls)]
}

// calls tells a call from a variable of the same name. A method of what another
// call returns does not count, as nothing tells its type.
func (p place) calls(name string) bool {
	code := p.callingCode()
	for at := range occurrences(code, name) {
		if bytes.HasPrefix(code[at+len(name):], []byte("(")) && !bytes.HasSuffix(code[:at], []byte(").")) {
			return true
		}
	}
	return false
}
