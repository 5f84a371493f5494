package logline

import "omx/sparkshell/internal/digest/weight"

const (
	// A line is crowded if crowdSize of the lines within crowdReach of it share its layout.
	// Fewer will do for indented entries with a source position, which runners set apart with blank lines.
	crowdReach = 12
	crowdSize  = 8
	// rareCount is how often a word may occur in a log and still be rare.
	rareCount = 2
)

// layoutOf hashes the line's indentation and punctuation.
func layoutOf(l *Line) uint32 {
	hash := uint32(l.Indent) + 1
	var last byte
	for _, c := range []byte(l.Body[:min(len(l.Body), readLimit)]) {
		inWord := isAlphanumeric(c) || c == '_' || c == '-' || c >= 0x80
		if inWord || c == ' ' || c == last {
			continue
		}
		hash, last = hash*31+uint32(c), c
	}
	return hash
}

// markCrowds finds the lines that are items of long lists.
func markCrowds(lines []Line) {
	for i := range lines {
		l := &lines[i]
		if l.Kind == Blank {
			continue
		}
		alike, all := 0, 0
		for j := max(0, i-crowdReach); j < min(len(lines), i+crowdReach+1); j++ {
			other := &lines[j]
			if other.Kind == Blank {
				continue
			}
			all++
			if other.Layout == l.Layout || (other.Shape == l.Shape && l.Shape != 0) {
				alike++
			}
		}
		isSparseList := alike > crowdSize/2 && 5*alike >= 2*all && l.Indent > 0
		l.Crowded = alike > crowdSize || (isSparseList && l.Place() != "")
	}
}

// markOddness compares each line's share of rare words with that of its
// neighbours, so that one line in another voice stands out without any keyword.
func (r *wordReader) markOddness(lines []Line) {
	novelty := make([]float32, len(lines))
	for i := range lines {
		novelty[i] = r.novelty(lines[i].Body)
	}
	for i := range lines {
		if novelty[i] == 0 || lines[i].Kind != Plain {
			continue
		}
		var sum, count float32
		for j := max(0, i-crowdReach); j < min(len(lines), i+crowdReach+1); j++ {
			if j != i && lines[j].Kind != Blank {
				sum += novelty[j]
				count++
			}
		}
		lines[i].Oddness = max(0, novelty[i]-weight.NeighbourNoveltyFactor*sum/max(count, 1))
	}
}

// novelty grows from 0 to 1 with the number of rare words in a line, leaving
// aside names and ids.
func (r *wordReader) novelty(body string) float32 {
	body = body[:min(len(body), readLimit)]
	var rare float32
	for w := nextWord(body, 0); w.start < len(body); w = nextWord(body, w.end) {
		if *r.count(w.hash) <= rareCount && w.end-w.start > 1 && !partOfName(body, w) {
			rare++
		}
	}
	return rare * rare / (rare*rare + weight.RareWordsForHalf*weight.RareWordsForHalf)
}
