package command

import (
	"bytes"
	"os"
	"sync"

	"omx/sparkshell/internal/dialogue"
	"omx/sparkshell/internal/digest"
	"omx/sparkshell/internal/status"
)

// watch reports on the run while its output is held back, and lets the output
// through once the command waits for input. It does so until stop is called.
func (r *run) watch() (stop func()) {
	stopStatus := sync.OnceFunc(status.Start(status.Run{
		Progress:     r.output.Progress,
		FirstFailure: r.output.FirstFailure,
		ShowCommand:  func() string { return showCommand(r.output.Keep()) },
	}))
	if r.json || r.source.start == nil {
		return stopStatus
	}
	done := make(chan struct{})
	var waiting sync.WaitGroup
	waiting.Go(func() {
		if dialogue.Await(r.latestOutput, done) {
			stopStatus()
			r.output.Release(os.Stdout, os.Stderr, r.catchUp)
		}
	})
	return func() {
		close(done)
		waiting.Wait()
		stopStatus()
	}
}

func (r *run) latestOutput() (size int64, tail []byte) {
	progress := r.output.Progress()
	return progress.Bytes, progress.Tail
}

// catchUp stands in for the long output before a question: its digest, then its last lines as they came.
func (r *run) catchUp(report *digest.Report, tail []byte) []byte {
	tail = tail[bytes.IndexByte(tail, '\n')+1:]
	return append([]byte(report.Fit(r.budget, r.whereKept(false)).Text+"\n"), tail...)
}
