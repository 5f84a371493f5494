package why

import (
	"hash/maphash"
	"strings"
)

const (
	repeatLines = 8       // so many lines in a row make a re-read
	maxRuns     = 200_000 // more than any context holds
)

// repeats finds text that the context already has.
type repeats struct {
	seed maphash.Seed
	runs map[uint64]struct{} // the hash of each run of repeatLines lines
}

// add returns the share of text that repeats earlier texts.
func (r *repeats) add(text string) float64 {
	if r.runs == nil || len(r.runs) > maxRuns {
		r.seed, r.runs = maphash.MakeSeed(), make(map[uint64]struct{})
	}
	var hashes, fresh []uint64
	var ends []int
	repeated, counted, end := 0, 0, 0
	for line := range strings.Lines(text) {
		end += len(line)
		hashes, ends = append(hashes, maphash.String(r.seed, withoutNumber(line))), append(ends, end)
		first := len(hashes) - repeatLines
		if first < 0 {
			continue
		}
		run := maphash.Comparable(r.seed, [repeatLines]uint64(hashes[first:]))
		if _, known := r.runs[run]; !known {
			fresh = append(fresh, run)
			continue
		}
		if first > 0 {
			counted = max(counted, ends[first-1])
		}
		repeated, counted = repeated+end-counted, end
	}
	for _, run := range fresh {
		r.runs[run] = struct{}{}
	}
	return float64(repeated) / float64(max(1, len(text)))
}

// withoutNumber lets a line match the same line as nl or cat -n prints it.
func withoutNumber(line string) string {
	if rest, numbered := strings.CutPrefix(strings.TrimLeft(line, " 0123456789"), "\t"); numbered {
		line = rest
	}
	return strings.TrimSpace(line)
}
