package sieve

import (
	"strings"

	"omx/sparkshell/internal/digest/weight"
)

// stems are fragments of the words that announce trouble, in two sets of at
// most 64 bytes. They are matched as written, because "ERROR", "error:" and
// "error" are different signs.
var stems = [2]string{
	"rror|ror:|ror[|ror]|ERR|FAIL|ail|FATAL|atal|anic|xcept|ceback|CRIT|t ok|✗|✕",
	"annot|nable|enied|bort|fault|illed|ssert|imed o|such|found|fused|exit|arn|●",
}

const (
	tableBits = 15
	// mixer is an odd constant that spreads bits over a word.
	mixer = 0x9E3779B97F4A7C15
)

// meter rates blocks by the most unusual line in each. It sees every byte of a
// large output, so it does one pass with a few table look-ups per byte: a
// bit-parallel search for the stems, and a sum that stands for the line's
// wording whatever numbers and hexadecimal ids it holds.
type meter struct {
	bytes        [256]byteCode
	starts, ends [2]uint64 // the first and last bit of each stem

	wordings, signs counter
}

type byteCode struct {
	stems   [2]uint64 // the places where the byte occurs in the stems
	wording uint64
	_       uint64 // pads the entry to a power of two
}

func newMeter() *meter {
	m := &meter{}
	for set, list := range stems {
		bit := uint64(1)
		for stem := range strings.SplitSeq(list, "|") {
			m.starts[set] |= bit
			for _, c := range []byte(stem) {
				m.bytes[c].stems[set] |= bit
				bit <<= 1
			}
			m.ends[set] |= bit >> 1
		}
	}
	for c := range m.bytes {
		if strings.IndexByte("0123456789abcdef \t\n", byte(c)) < 0 {
			code := uint64(c+1) * mixer
			m.bytes[c].wording = (code ^ code>>29) * mixer
		}
	}
	return m
}

// interest rates a run of whole lines, and remembers them.
func (m *meter) interest(data []byte) float32 {
	var best float32
	previous := ^uint64(0)
	for len(data) > 0 {
		length, wording, signs := m.scan(data, previous)
		data = data[length:]
		previous = wording
		seen := m.wordings.add(wording)
		if signs == 0 {
			if seen <= 3 {
				best = max(best, weight.NewWording/float32(seen))
			}
			continue
		}
		// A rare mix of stems stands out even where every line is worded anew.
		best = max(best, 1/float32(seen)+weight.RareSigns/float32(weight.RareSignsDamping+m.signs.add(signs)))
	}
	return best
}

// scan reads to the end of the first line that is not worded like previous,
// and returns that line's wording and a code for the stems in it.
func (m *meter) scan(data []byte, previous uint64) (length int, wording, signs uint64) {
	var state0, state1, found0, found1 uint64
	start0, start1 := m.starts[0], m.starts[1]
	for i, c := range data {
		code := &m.bytes[c]
		state0 = (state0<<1 | start0) & code.stems[0]
		state1 = (state1<<1 | start1) & code.stems[1]
		found0 |= state0
		found1 |= state1
		wording += code.wording
		if c != '\n' {
			continue
		}
		if wording != previous {
			return i + 1, wording, found0&m.ends[0] + (found1&m.ends[1])*mixer
		}
		wording, found0, found1 = 0, 0, 0
	}
	return len(data), previous, 0
}

// counter counts keys in a fixed table. Keys that share a slot wear each other
// down, so frequent keys stay and rare ones are forgotten.
type counter [1 << tableBits]struct{ tag, count uint32 }

func (c *counter) add(key uint64) uint32 {
	key *= mixer
	slot, tag := &c[key>>(64-tableBits)], uint32(key>>16)
	switch {
	case slot.tag == tag:
		slot.count = min(slot.count+1, 1<<30)
		return slot.count
	case slot.count > 1:
		slot.count--
	default:
		slot.tag, slot.count = tag, 1
	}
	return 1
}
