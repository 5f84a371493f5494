// Package plain removes terminal escape sequences from a line of output.
package plain

import (
	"bytes"
	"regexp"
	"sync"
)

// sequences matches control sequences, window titles and links, and short escapes.
var sequences = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*(\a|\x1b\\)|[ -/]*[0-~])`)
})

// Line returns line without its escape sequences. The result may be line itself.
func Line(line []byte) []byte {
	if bytes.IndexByte(line, '\x1b') < 0 {
		return line
	}
	return sequences().ReplaceAll(line, nil)
}
