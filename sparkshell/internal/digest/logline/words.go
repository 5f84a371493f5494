package logline

import (
	"math/bits"
	"strings"
	"unicode/utf8"

	"omx/sparkshell/internal/digest/has"
	"omx/sparkshell/internal/digest/weight"
)

// wordReader reads the wording of lines, and counts the words of a whole log.
type wordReader struct {
	roles  map[string]role
	counts []uint16 // lines per word, by hash
	key    []byte
}

func newWordReader(lines int) *wordReader {
	return &wordReader{roles: loadVocabulary(), counts: make([]uint16, 1<<min(18, 6+bits.Len(uint(lines))))}
}

// wording is what the words of one line say.
type wording struct {
	level   role // warns or informs, if the line has such a level before any error label
	words   int
	tallies int // pairs such as "3 passed" and "Failures: 0"
	excused bool
	passes  bool // has a verdict such as PASSED
	busy    bool // starts with a word such as "Downloading"
}

// word is a run of letters, at text[start:end].
type word struct {
	start, end int
	hash       uint64
}

const (
	hashPrime = 0x100000001b3
	// readLimit is how much of each end of a long line is read.
	readLimit = 600
)

// nextWord returns the first word at or after from; its start is len(s) if there is none.
func nextWord(s string, from int) word {
	for from < len(s) && letterLength(s, from) == 0 {
		from++
	}
	w := word{start: from, end: from}
	for w.end < len(s) {
		size := letterLength(s, w.end)
		if size == 0 {
			break
		}
		w.hash = (w.hash ^ uint64(s[w.end+size-1]|0x20) ^ uint64(s[w.end])<<8&0x8000) * hashPrime
		w.end += size
	}
	return w
}

// letterLength is the size of the letter at s[i], or 0. Outside ASCII all but
// the blocks of punctuation and symbols count as letters.
func letterLength(s string, i int) int {
	if c := s[i]; c < utf8.RuneSelf {
		if isLetter(c) {
			return 1
		}
		return 0
	}
	r, size := utf8.DecodeRuneInString(s[i:])
	if r < 0xD8 || (r >= 0x2000 && r < 0x3040) || r >= 0xFE00 {
		return 0
	}
	return size
}

func (r *wordReader) count(hash uint64) *uint16 {
	return &r.counts[(hash^hash>>23)&uint64(len(r.counts)-1)]
}

// read sets the line's Alarm, Compares and Shape, and returns the rest of what its words say.
func (r *wordReader) read(l *Line) wording {
	var found wording
	var previous word
	var previousRole role
	text, bodyAt := l.Text, len(l.Text)-len(l.Body)
	for w := nextWord(text, 0); w.start < len(text); w = nextWord(text, w.end) {
		if w.start > readLimit && w.end < len(text)-readLimit {
			w.end = len(text) - readLimit
			continue
		}
		if n := r.count(w.hash); *n < 1<<15 {
			*n++
		}
		if partOfName(text, w) {
			if namesException(text, w) {
				l.raiseAlarm(found, exceptionAlarm(text, w), w)
			}
			previousRole = 0
			continue
		}
		if !isQuoted(text, w) {
			l.Shape = (l.Shape ^ w.hash) * hashPrime
		}
		wordRole := r.roleOf(text[w.start:w.end])
		if previousRole&leads != 0 && w.start == previous.end+1 {
			wordRole |= r.roleOf(text[previous.start:w.end])
		}
		if w.start >= bodyAt {
			found.words++
		}
		found.take(l, w, previous, wordRole)
		previous, previousRole = w, wordRole
	}
	return found
}

// roleOf looks up a word, or two words with one character between them.
func (r *wordReader) roleOf(s string) role {
	if len(s) < 2 || len(s) > 20 {
		return 0
	}
	r.key = append(r.key[:0], s...)
	for i, c := range r.key {
		if isUpper(c) {
			r.key[i] = c | 0x20
		} else if c < 'A' {
			r.key[i] = '_'
		}
	}
	return r.roles[string(r.key)]
}

// take records what one word says about its line.
func (found *wording) take(l *Line, w, previous word, r role) {
	if r == 0 {
		found.takeCompound(l, w)
		return
	}
	u := use{text: l.Text, word: w, previous: previous, role: r, isFirst: found.words <= 1}
	isLevel := has.Suffix(l.Text[previous.start:previous.end], "level", "severity", "lvl", "Level")
	u.setOff = isLevel || isSetOff(l.Text, w)
	u.digit, u.hasNumber = numberBeside(l.Text, w)

	found.takeRoles(u)
	l.Compares = l.Compares || u.compares()
	if u.namesLevel() && found.level != warns && l.Alarm < weight.Loud {
		found.level = r & (warns | informs)
		l.Timed = l.Timed || isLevel
	}
	if alarm := u.alarm(); alarm > 0 {
		l.raiseAlarm(*found, alarm, w)
	}
}

func (found *wording) takeRoles(u use) {
	if u.hasNumber && u.is(counted) {
		found.tallies++
	}
	isVerdict := u.is(passes) && !u.hasNumber && isCapitals(u.text[u.start:u.end])
	found.passes = found.passes || isVerdict
	found.excused = found.excused || u.is(excuses)
	found.busy = found.busy || (u.isFirst && u.is(busy))
}

// use is a word of the vocabulary, and how it stands in its line.
type use struct {
	word
	text     string
	previous word
	role     role
	isFirst  bool
	setOff   bool
	// digit is the first of the count beside the word, if hasNumber is set.
	digit     byte
	hasNumber bool
}

func (u use) is(roles role) bool { return u.role&roles != 0 }

func (u use) namesLevel() bool { return u.is(warns|informs) && u.setOff && !u.hasNumber }

// compares reports whether the word introduces an expected or an actual value.
func (u use) compares() bool {
	if !u.is(compares) || strings.HasSuffix(u.text[:u.start], "you ") {
		return false
	}
	return u.isFirst || u.setOff || !has.Prefix(u.text[u.start:], "left", "right")
}

// alarm is how much the word says that something failed.
func (u use) alarm() float32 {
	countsNone := u.hasNumber && u.digit == 0 && u.is(label|counted)
	if !u.is(label|trouble|complains) || countsNone || isDenied(u.text, u.word, u.previous) {
		return 0
	}
	return u.alarmByPosition()
}

func (u use) alarmByPosition() float32 {
	standsOut := u.setOff || (u.isFirst && isUpper(u.text[u.start]))
	switch {
	case u.is(grave) && u.setOff:
		return weight.Grave
	case u.is(label) && standsOut:
		return weight.Loud
	case u.is(complains), u.is(label) && (u.hasNumber || endsClause(u.text, u.word)):
		return weight.Complaint
	case standsOut:
		return weight.Clear
	}
	return weight.Faint
}

// takeCompound handles names such as TypeError and DeprecationWarning.
func (found *wording) takeCompound(l *Line, w word) {
	switch {
	case w.end-w.start < 7:
	case namesException(l.Text, w):
		l.raiseAlarm(*found, exceptionAlarm(l.Text, w), w)
	case strings.HasSuffix(l.Text[:w.end], "Warning") && strings.HasPrefix(l.Text[w.end:], ":") && l.Alarm < weight.Loud:
		found.level = warns
	}
}

// raiseAlarm lifts the line's alarm. A harmless log level speaks against the
// words that follow it, unless they are shouted.
func (l *Line) raiseAlarm(found wording, alarm float32, w word) {
	if found.level != 0 && (alarm < weight.Loud || !isCapitals(l.Text[w.start:w.end])) {
		alarm *= weight.UnderInfoFactor
	}
	if alarm > l.Alarm {
		l.Alarm, l.alarmAt = alarm, int32(w.start)
	} else if l.Alarm < weight.Clear {
		l.Alarm += weight.FurtherWord
	}
}
