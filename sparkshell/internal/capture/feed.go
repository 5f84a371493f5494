package capture

import "omx/sparkshell/internal/digest"

// feedDepth is how many chunks the digest reader may lag behind.
const feedDepth = 16

// feed runs a digest reader on a goroutine of its own, so that it works while
// the next chunk is being read and stored.
type feed struct {
	reader *digest.Reader
	chunks chan chunk
	// spare holds the buffers that are not on their way to the reader.
	spare chan []byte
	done  chan struct{}
}

func newFeed(argv []string) *feed {
	f := &feed{
		reader: digest.NewReader(argv),
		chunks: make(chan chunk, feedDepth),
		spare:  make(chan []byte, feedDepth),
		done:   make(chan struct{}),
	}
	for range feedDepth {
		f.spare <- nil
	}
	go func() {
		defer close(f.done)
		for c := range f.chunks {
			f.reader.Write(c.stream, c.data)
			f.spare <- c.data[:0]
		}
	}()
	return f
}

func (f *feed) write(s digest.Stream, p []byte) {
	f.chunks <- chunk{stream: s, data: append(<-f.spare, p...)}
}

// caughtUp waits until the reader has read all that was written. It may be used until the next write.
func (f *feed) caughtUp() *digest.Reader {
	var buffers [feedDepth][]byte
	for i := range buffers {
		buffers[i] = <-f.spare
	}
	for _, buffer := range buffers {
		f.spare <- buffer
	}
	return f.reader
}

func (f *feed) finish(outcome digest.Outcome) *digest.Report {
	close(f.chunks)
	<-f.done
	return f.reader.Finish(outcome)
}
