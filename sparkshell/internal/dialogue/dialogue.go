// Package dialogue notices when a command waits for input, so that its
// questions and replies are not held back.
package dialogue

import (
	"bytes"
	"io/fs"
	"os"
	"regexp"
	"time"

	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/terminal"
)

// quietFor is how long a command has to be silent before it may count as waiting.
const quietFor = 300 * time.Millisecond

// prompt matches an unfinished line that asks for something: "Name? ", "(Pdb) ", "Go on [y/N] ".
const prompt = `[?:>$#❯›] ?$|^\([\w: ]+\) $|[(\[]\pL+(/\pL+)+[)\]] ?$|\? .*[)\]] $`

// Output returns how many bytes the command has printed, and the latest of them.
type Output func() (size int64, tail []byte)

// Await returns true as soon as the command waits for this process's stdin, or false when done is closed.
func Await(output Output, done <-chan struct{}) bool {
	stdin, err := os.Stdin.Stat()
	if err != nil {
		return false
	}
	atTerminal := terminal.Is(os.Stdin)
	if !atTerminal && stdin.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0 {
		return false // a file keeps nobody waiting
	}
	readLines := !terminal.ReadsKeys(os.Stdin)
	ticker := time.NewTicker(quietFor)
	defer ticker.Stop()
	lastSize := int64(-1)
	for {
		select {
		case <-done:
			return false
		case <-ticker.C:
		}
		size, tail := output()
		quiet := size == lastSize
		lastSize = size
		switch {
		case !quiet:
		case size == 0 && !atTerminal: // a filter, such as sort, that waits for a slow writer
		case readLines && terminal.ReadsKeys(os.Stdin), endsWithPrompt(tail), isBeingRead(stdin):
			return true
		}
	}
}

func endsWithPrompt(tail []byte) bool {
	unfinished := tail[bytes.LastIndexByte(tail, '\n')+1:]
	if len(unfinished) == 0 {
		return false
	}
	// The dot keeps the spaces at the end, which Clean would drop.
	line := logline.Clean(string(unfinished) + ".")
	return line != "" && regexp.MustCompile(prompt).MatchString(line[:len(line)-1])
}
