package check

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"omx/shared/redact"
)

// The bytes of output that are held for the digest.
const (
	keptStart = 32 << 20
	keptEnd   = 1 << 20
)

// output keeps the start and the end of what is written to it.
type output struct {
	start, end []byte
	dropped    int
}

// Write implements io.Writer.
func (o *output) Write(p []byte) (int, error) {
	fits := min(len(p), keptStart-len(o.start))
	o.start = append(o.start, p[:fits]...)
	o.end = append(o.end, p[fits:]...)
	if len(o.end) > 2*keptEnd {
		extra := len(o.end) - keptEnd
		o.dropped += extra
		o.end = slices.Delete(o.end, 0, extra)
	}
	return len(p), nil
}

// text leaves out the two lines that a gap cuts, since half of a secret would not
// be recognised.
func (o *output) text() string {
	if o.dropped == 0 {
		return string(o.start) + string(o.end)
	}
	start := o.start[:bytes.LastIndexByte(o.start, '\n')+1]
	_, end, _ := bytes.Cut(o.end, []byte("\n"))
	lost := o.dropped + len(o.start) - len(start) + len(o.end) - len(end)
	return fmt.Sprintf("%s[%d bytes of output were not kept]\n%s", start, lost, end)
}

// escapeSequence matches ECMA-48's control sequences, control strings and short escapes.
var escapeSequence = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\a\x1b\n]*(?:\a|\x1b\\)?|[ -/]*[0-~])`)
})

func withoutEscapes(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return escapeSequence().ReplaceAllString(text, "")
}

// plainText masks secrets, and leaves no control character but tab and newline.
func plainText(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case r != '\n' && r != '\t' && unicode.IsControl(r):
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
	masked, _ := redact.Text(text)
	return masked
}
