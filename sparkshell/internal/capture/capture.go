// Package capture takes in a run's output in bounded memory. It holds short
// output as it came, and streams longer output to a digest reader and a log.
package capture

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"sync"

	"omx/sparkshell/internal/digest"
	"omx/sparkshell/internal/store"
)

// tailBytes is how much of the latest output Progress reports.
const tailBytes = 2048

// Options configures a Capture.
type Options struct {
	// Argv names the command for the digest reader. It is nil for piped text.
	Argv []string
	// Hold is the size up to which output stays available to Replay.
	Hold int
}

// Capture is the output of one run. Write, Progress, Keep, FirstFailure and Release
// may be called concurrently; the other methods are for when the run has ended.
type Capture struct {
	mu      sync.Mutex
	options Options
	streams [2]tally
	held    []chunk
	tail    []byte
	log     *store.Log
	// released holds the writer of each stream once the output is no longer held back.
	released []io.Writer

	// These are nil as long as the output may simply pass through.
	reader *feed
	joiner *joiner
}

type chunk struct {
	stream digest.Stream
	data   []byte
}

// tally counts one stream.
type tally struct {
	bytes    int64
	newlines int
	midLine  bool
	hash     uint32
}

// New returns an empty Capture.
func New(options Options) *Capture {
	return &Capture{options: options, log: store.NewLog()}
}

// Write takes the next chunk of a stream. It does not retain p.
func (c *Capture) Write(s digest.Stream, p []byte) {
	if len(p) == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.streams[s].add(p)
	c.tail = append(c.tail, p[max(0, len(p)-tailBytes):]...)
	c.tail = c.tail[max(0, len(c.tail)-tailBytes):]

	switch {
	case c.released != nil:
		_, _ = c.released[s].Write(p) // a reader that has gone away does not end the command
	case c.Size() <= int64(c.options.Hold):
		c.hold(s, p)
	default:
		c.keep()
		c.held = nil
	}
	if c.joiner != nil {
		c.joiner.write(s, p)
	}
}

func (t *tally) add(p []byte) {
	t.bytes += int64(len(p))
	t.newlines += bytes.Count(p, []byte{'\n'})
	t.midLine = p[len(p)-1] != '\n'
	t.hash = crc32.Update(t.hash, crc32.IEEETable, p)
}

func (c *Capture) hold(s digest.Stream, p []byte) {
	if len(c.held) == 0 || c.held[len(c.held)-1].stream != s {
		c.held = append(c.held, chunk{stream: s})
	}
	last := &c.held[len(c.held)-1]
	last.data = append(last.data, p...)
}

// startReading sends what is held, and from now on all output, to the reader and the log.
func (c *Capture) startReading() {
	if c.reader != nil {
		return
	}
	c.reader = newFeed(c.options.Argv)
	c.joiner = &joiner{emit: func(s digest.Stream, p []byte) {
		c.log.Append(p)
		c.reader.write(s, p)
	}}
	for _, held := range c.held {
		c.joiner.write(held.stream, held.data)
	}
}

func (c *Capture) keep() {
	c.startReading()
	c.log.Keep()
}

// Keep stores the output so far and all that follows. It returns the log's id,
// or "" if there is nowhere to store it.
func (c *Capture) Keep() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.keep()
	if c.log.Err() != nil {
		return ""
	}
	return c.log.ID()
}

// Progress is how far a run has got.
type Progress struct {
	Bytes int64
	Lines int
	// Tail is the latest output.
	Tail []byte
}

// Progress returns how far the run has got.
func (c *Capture) Progress() Progress {
	c.mu.Lock()
	defer c.mu.Unlock()
	return Progress{Bytes: c.Size(), Lines: c.Lines(), Tail: bytes.Clone(c.tail)}
}

// FirstFailure returns the first failure in the output so far, or "".
func (c *Capture) FirstFailure() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.startReading()
	return c.reader.caughtUp().FirstFailure()
}

// Release prints the output so far, and from now on all output as it arrives. If
// it has outgrown Options.Hold, what condense makes of it is printed in its place.
func (c *Capture) Release(stdout, stderr io.Writer, condense func(report *digest.Report, tail []byte) []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.Size() <= int64(c.options.Hold) {
		_ = c.Replay(stdout, stderr)
	} else {
		_, _ = stdout.Write(condense(c.reader.caughtUp().SoFar(), c.tail))
	}
	c.held, c.released = nil, []io.Writer{digest.Stdout: stdout, digest.Stderr: stderr}
}

// Released reports whether Release was called, so that nothing is left to print.
func (c *Capture) Released() bool { return c.released != nil }

// Size returns the number of bytes in both streams.
func (c *Capture) Size() int64 {
	return c.streams[digest.Stdout].bytes + c.streams[digest.Stderr].bytes
}

// Lines returns the number of lines in both streams.
func (c *Capture) Lines() int {
	return c.LinesOf(digest.Stdout) + c.LinesOf(digest.Stderr)
}

// LinesOf returns the number of lines in s, an unfinished last one included.
func (c *Capture) LinesOf(s digest.Stream) int {
	if c.streams[s].midLine {
		return c.streams[s].newlines + 1
	}
	return c.streams[s].newlines
}

// Hash returns 16 hex digits that are the same for the same output, however
// the two streams were interleaved.
func (c *Capture) Hash() string {
	return fmt.Sprintf("%08x%08x", c.streams[digest.Stdout].hash, c.streams[digest.Stderr].hash)
}

// Replay writes each stream, byte for byte, to its own writer. It is for output
// of at most Options.Hold bytes. A writer that fails does not stop the other.
func (c *Capture) Replay(stdout, stderr io.Writer) error {
	writers := [...]io.Writer{digest.Stdout: stdout, digest.Stderr: stderr}
	var firstErr error
	for _, held := range c.held {
		if _, err := writers[held.stream].Write(held.data); firstErr == nil {
			firstErr = err
		}
	}
	return firstErr
}

// Report ends the output and returns what the digest reader found in it.
func (c *Capture) Report(outcome digest.Outcome) *digest.Report {
	c.startReading()
	c.joiner.flush()
	return c.reader.finish(outcome)
}

// Log returns the output's log, which the caller has to close.
func (c *Capture) Log() *store.Log {
	return c.log
}

// Reading reports whether the output already goes to the digest reader, and so
// needs Report to end it.
func (c *Capture) Reading() bool {
	return c.reader != nil
}
