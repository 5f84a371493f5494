package history

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"omx/shared/codex/rollout"
)

const (
	maxReaders       = 3 // bounds the memory that long lines can take at once
	progressInterval = 500 * time.Millisecond
	recordsPerCheck  = 1024
)

// progress is what several readers report at once.
type progress struct {
	read, damaged atomic.Int64
	mu            sync.Mutex
	problems      []string
}

// Note keeps an error, which may be nil, for the answer's list of problems.
func (p *progress) Note(err error) {
	if err != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.problems = append(p.problems, strings.Split(err.Error(), "\n")...)
	}
}

// NoteDamage counts lines that could not be read.
func (p *progress) NoteDamage(lines int) { p.damaged.Add(int64(lines)) }

// Each calls work for 0 to n-1 on a few goroutines, notes its errors, and reports progress.
func (s *Selection) Each(ctx context.Context, n int, work func(reader *rollout.Reader, i int) error) {
	var next, done atomic.Int64
	var readers sync.WaitGroup
	s.read.Store(0)
	for range min(n, maxReaders, runtime.GOMAXPROCS(0)) {
		readers.Go(func() {
			reader := new(rollout.Reader)
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				s.Note(work(reader, i))
				done.Add(1)
			}
		})
	}
	finished := make(chan struct{})
	go func() {
		readers.Wait()
		close(finished)
	}()
	for {
		select {
		case <-time.After(progressInterval):
			s.Progress(fmt.Sprintf("read %d of %d logs, %d MB", done.Load(), n, s.read.Load()>>20))
		case <-finished:
			return
		}
	}
}

// EachLog is Each over the selection's logs, less those that lie outside its time.
func (s *Selection) EachLog(ctx context.Context, work func(log *Log, records rollout.Records) error) error {
	s.Each(ctx, len(s.Logs), func(reader *rollout.Reader, i int) error {
		log := &s.Logs[i]
		if !s.Until.IsZero() && log.Began.After(s.Until) {
			return nil
		}
		if info, err := os.Stat(log.Path); err == nil && info.ModTime().Before(s.Since) {
			return nil
		}
		return About(log.File, work(log, s.Watch(ctx, reader.Forward(log.Path, 0))))
	})
	return ctx.Err()
}

// Watch counts records toward the progress, and ends them when ctx does.
func (s *Selection) Watch(ctx context.Context, records rollout.Records) rollout.Records {
	return func(yield func(*rollout.Record, error) bool) {
		var count, size int64
		defer func() { s.read.Add(size) }()
		for record, err := range records {
			count++
			if err == nil && count%recordsPerCheck == 0 {
				s.read.Add(size)
				size, err = 0, ctx.Err()
			}
			if err != nil {
				yield(nil, err)
				return
			}
			size += record.End - record.Offset
			if !yield(record, nil) {
				return
			}
		}
	}
}
