package store

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"omx/mcp-memory/internal/entry"
)

// Git merges two additions to a list cleanly only if they are at different places. So in
// a tracked project-memory.json, each branch of each clone keeps a run of its own entries,
// and adds to the end of that. One person on one branch has one run: the whole list.

// mostRuns is how many runs the index remembers. A branch whose run is forgotten starts another.
const mostRuns = 100

// run is the stretch of a list that one branch has added.
type run struct {
	Branch string     `json:"branch"`
	Kind   entry.Kind `json:"kind"`
	After  *string    `json:"after,omitzero"` // if it chose a place: the id of the entry before, or "" at the top
	Last   string     `json:"last"`           // the id of its last entry
	Time   string     `json:"time"`           // that entry's, which finds it without hashing the others
}

// place returns the index at which a new entry goes into its list in a document.
func (s *Store) place(x *index, d document, list []*entry.Entry, e *entry.Entry) int {
	branch := cmp.Or(d.checkout().Mark().Branch, d.project.Root)
	at, own := -1, run{Branch: branch, Kind: e.Kind}
	if i := slices.IndexFunc(x.Runs, func(r run) bool { return r.Branch == branch && r.Kind == e.Kind }); i >= 0 {
		at, own = x.Runs[i].end(list), x.Runs[i]
		x.Runs = slices.Delete(x.Runs, i, i+1)
	}
	if at < 0 {
		at, own.After = len(list), nil
		if at > 0 && s.isTracked(d) {
			at = x.freePlace(list, e.Kind)
			own.After = new(idBefore(list, at))
		}
	}
	own.Last, own.Time = e.ID(), e.Time
	x.Runs = append(x.Runs[max(len(x.Runs)-mostRuns+1, 0):], own)
	return at
}

// freePlace picks a place where no other branch of this clone adds. It avoids the end,
// where the last entry's author does, unless there is no other.
func (x *index) freePlace(list []*entry.Entry, kind entry.Kind) int {
	start := rand.IntN(len(list))
	for step := range list {
		at := (start + step) % len(list)
		id := idBefore(list, at)
		addsHere := func(r run) bool { return r.Kind == kind && (r.Last == id || (r.After != nil && *r.After == id)) }
		if !slices.ContainsFunc(x.Runs, addsHere) {
			return at
		}
	}
	return len(list)
}

// end returns the index after the run, or -1 if its last entry is gone.
func (r run) end(list []*entry.Entry) int {
	for i, e := range slices.Backward(list) {
		if e.Time == r.Time && e.HasID(r.Last) {
			return i + 1
		}
	}
	return -1
}

func idBefore(list []*entry.Entry, at int) string {
	if at == 0 {
		return ""
	}
	return list[at-1].ID()
}
