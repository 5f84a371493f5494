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
	if r < 0xD8 || r >= 0x2000 && r < 0x3040 || r >= 0xFE00 {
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
	text := l.Text
	if r == 0 {
		found.takeCompound(l, w)
		return
	}
	isFirst := found.words <= 1
	isLevel := has.Suffix(text[previous.start:previous.end], "level", "severity", "lvl", "Level")
	setOff := isLevel || isSetOff(text, w)
	number, hasNumber := numberBeside(text, w)
	if hasNumber && r&counted != 0 {
		found.tallies++
	}
	found.excused = found.excused || r&excuses != 0
	found.busy = found.busy || isFirst && r&busy != 0
	found.passes = found.passes || r&passes != 0 && !hasNumber && isCapitals(text[w.start:w.end])
	if r&compares != 0 && !strings.HasSuffix(text[:w.start], "you ") {
		l.Compares = l.Compares || isFirst || setOff || !has.Prefix(text[w.start:], "left", "right")
	}

	if r&(warns|informs) != 0 && setOff && !hasNumber && found.level != warns && l.Alarm < weight.Loud {
		found.level = r & (warns | informs)
		l.Timed = l.Timed || isLevel
	}
	switch {
	case r&(label|trouble|complains) == 0:
	case hasNumber && number == 0 && r&(label|counted) != 0, isDenied(text, w, previous):
	case r&grave != 0 && setOff:
		l.raiseAlarm(*found, weight.Grave, w)
	case r&label != 0 && (setOff || isFirst && isUpper(text[w.start])):
		l.raiseAlarm(*found, weight.Loud, w)
	case r&complains != 0, r&label != 0 && (hasNumber || isVerdict(text, w)):
		l.raiseAlarm(*found, weight.Complaint, w)
	case setOff || isFirst && isUpper(text[w.start]):
		l.raiseAlarm(*found, weight.Clear, w)
	default:
		l.raiseAlarm(*found, weight.Faint, w)
	}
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

// partOfName reports whether the word is a piece of a path, flag or identifier.
func partOfName(s string, w word) bool {
	if w.start > 0 {
		switch c := s[w.start-1]; {
		case c == '/' || c == '\\' || c == '_' || c == '@' || c == '$' || isDigit(c):
			return true
		case (c == '.' || c == '-' || c == ':') && w.start > 1:
			before := s[w.start-2]
			if c == ':' && before == ':' && w.start > 2 || c != ':' && (isLetter(before) || isDigit(before)) || c == '-' && before == ' ' {
				return !strings.HasSuffix(s[:w.start], "on-")
			}
		}
	}
	if w.end == len(s) {
		return false
	}
	c := s[w.end]
	joined := w.end+1 < len(s) && isLetter(s[w.end+1])
	return c == '_' || c == '\\' || isDigit(c) || joined && (c == '.' || c == '/' && s[w.start:w.end] != "Failure")
}

// isQuoted reports whether the word stands alone between quotation marks.
func isQuoted(s string, w word) bool {
	return has.Suffix(s[:w.start], `"`, "'", "`", "‘") && has.Prefix(s[w.end:], `"`, "'", "`", "’") && !has.Prefix(s[w.end:], `":`, `",`)
}

func namesException(s string, w word) bool {
	name := s[w.start:w.end]
	return len(name) > len("Error") && isUpper(name[0]) && has.Suffix(name, "Error", "Exception", "Failure") &&
		!has.Prefix(name, "Test", "Should")
}

func exceptionAlarm(s string, w word) float32 {
	switch rest := s[w.end:]; {
	case has.Prefix(rest, ": ", " [") || rest == ":":
		return weight.Loud
	case rest == "" || rest == ")":
		return weight.Exception
	case rest[0] == ' ':
		return weight.Faint
	}
	return 0
}

// isSetOff reports whether the word is a label: in capitals, in brackets, in a
// column of its own, or before a colon or an error code.
func isSetOff(s string, w word) bool {
	before, after := s[:w.start], s[w.end:]
	switch {
	case isCapitals(s[w.start:w.end]):
		return true
	case strings.HasPrefix(after, ":"):
		return !strings.HasPrefix(after, "::") || strings.HasSuffix(before, "::")
	case has.Prefix(after, "]", "[", "!", "："):
		return true
	case strings.HasSuffix(before, "  ") && strings.HasPrefix(after, "  "), has.Suffix(before, "***", "npm "):
		return true
	}
	// "error TS2339:", "warning C4996:"
	code, _, ok := strings.Cut(after[:min(len(after), 14)], ":")
	return ok && len(code) > 3 && code[0] == ' ' && isUpper(code[1]) && isDigit(code[len(code)-1])
}

// isVerdict reports whether "failed" ends a clause, as in "the build failed."
func isVerdict(s string, w word) bool {
	after := s[w.end:]
	return strings.HasSuffix(s[:w.end], "ailed") && (after == "" || has.Prefix(after, ".", ",", " (", " in ", " after", " at ", " on ", " for ", " due", " while"))
}

func isCapitals(word string) bool {
	return len(word) > 1 && isUpper(word[0]) && isUpper(word[1]) && isUpper(word[len(word)-1])
}

// numberBeside returns the first digit of the count in "failed: 3" or "3 failed".
func numberBeside(s string, w word) (digit byte, ok bool) {
	after := s[w.end:]
	value := strings.TrimLeft(after, `:= "`)
	labelled := has.Prefix(after, ":", "=", `":`)
	rest := strings.TrimLeft(value, "0123456789")
	follows := len(rest) < len(value) && len(value) < len(after) && !has.Prefix(rest, ":", "x") && !fits(rest, ".0")
	if follows && labelled && (rest == "" || !isLetter(rest[0])) && (value[0] == '0' || len(rest) < 2 || rest[0] != ' ' || rest[1] == ' ' || has.Prefix(rest, " fail", " pass", " total") || strings.HasPrefix(after, "=")) {
		return value[0] - '0', true
	}
	before := strings.TrimSuffix(strings.TrimSuffix(s[:w.start], "tests "), "test ")
	before, spaced := strings.CutSuffix(before, " ")
	lead := strings.TrimRight(before, "0123456789")
	if spaced && len(lead) < len(before) && (lead == "" || strings.IndexByte(" \t([", lead[len(lead)-1]) >= 0) {
		return before[len(lead)] - '0', true
	}
	// "# fail 0", "[ FAIL 0 | WARN 0 ]", "실패 0건"
	if follows && (rest == "" && len(s) < 16 || has.Prefix(rest, " |", " ]") || rest != "" && rest[0] >= utf8.RuneSelf) {
		return value[0] - '0', true
	}
	return 0, false
}

// isDenied recognises "no errors", "error=nil" and their like.
func isDenied(s string, w, previous word) bool {
	switch s[previous.start:previous.end] {
	case "no", "No", "without", "zero", "expected", "known":
		if w.start == previous.end+1 && !has.Prefix(s[w.start:], "such", "space", "matching") {
			return true
		}
	}
	after := s[w.end:]
	value := strings.TrimLeft(after, `:= "`)
	return has.Prefix(after, ":", "=", `":`) && (value == "" && len(after) > 1 || has.Prefix(value, "nil", "<nil>", "null,", "null}", "None", "none", "false", "[]", ","))
}
