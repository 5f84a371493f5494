package capture

import (
	"bytes"

	"omx/sparkshell/internal/digest"
)

// maxPartial is the longest unfinished line that waits for its end.
const maxPartial = 64 << 10

// joiner merges two streams into one whose stream changes only between lines.
// Programs flush stdout in blocks, so without it a warning on stderr would land
// in the middle of a line.
type joiner struct {
	emit    func(s digest.Stream, p []byte)
	partial [2][]byte
	// last is the stream of the latest emit, and midLine whether it left a line open.
	last    digest.Stream
	midLine bool
}

func (j *joiner) write(s digest.Stream, p []byte) {
	if end := bytes.LastIndexByte(p, '\n') + 1; end > 0 {
		j.sendPartial(s)
		j.send(s, p[:end])
		p = p[end:]
	}
	j.partial[s] = append(j.partial[s], p...)
	if len(j.partial[s]) > maxPartial {
		j.sendPartial(s)
	}
}

// flush sends the unfinished lines at the end of the output.
func (j *joiner) flush() {
	first := j.last
	j.sendPartial(first)
	j.sendPartial(1 - first)
}

func (j *joiner) sendPartial(s digest.Stream) {
	if len(j.partial[s]) > 0 {
		j.send(s, j.partial[s])
		j.partial[s] = j.partial[s][:0]
	}
}

func (j *joiner) send(s digest.Stream, p []byte) {
	if j.midLine && s != j.last {
		j.emit(j.last, []byte{'\n'})
	}
	j.emit(s, p)
	j.last, j.midLine = s, p[len(p)-1] != '\n'
}
