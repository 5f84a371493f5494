package runner

import (
	"errors"
	"fmt"
	"io"
	"os"

	"omx/sparkshell/internal/digest"
)

// chunkSize is the usual capacity of a pipe.
const chunkSize = 64 << 10

// pipe carries one of the command's output streams.
type pipe struct {
	stream      digest.Stream
	read, write *os.File
	// held is set if reading stopped while some process could still write.
	held bool
}

func newPipe(stream digest.Stream) (*pipe, error) {
	read, write, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("creating a pipe for the command's output: %w", err)
	}
	return &pipe{stream: stream, read: read, write: write}, nil
}

// copyTo reads until the pipe ends or is interrupted.
func (p *pipe) copyTo(sink Sink) {
	deliver := func(chunk []byte) { sink(p.stream, chunk) }
	if err := readChunks(p.read, make([]byte, chunkSize), deliver); !errors.Is(err, io.EOF) {
		p.held = p.readRest(deliver)
	}
}

func (p *pipe) close() {
	if p.held {
		p.handOver()
	}
	p.read.Close()
	p.write.Close()
}

// readChunks delivers what it reads from r, and returns the error that ended it.
func readChunks(r io.Reader, buf []byte, deliver func([]byte)) error {
	for {
		n, err := r.Read(buf)
		if n > 0 {
			deliver(buf[:n])
		}
		if err != nil {
			return err
		}
	}
}
