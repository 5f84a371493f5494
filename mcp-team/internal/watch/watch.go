// Package watch wakes a loop when files change, so that nothing has to poll fast.
package watch

import (
	"context"
	"time"

	"github.com/fsnotify/fsnotify"
)

// pollEvery is the pace when the system has no watch to spare.
const pollEvery = 50 * time.Millisecond

// Watch looks at files and folders. Make it before the first look at them.
type Watch struct {
	notifier *fsnotify.Watcher // nil if we have to poll
	changed  chan struct{}
}

// New watches paths, which exist.
func New(paths ...string) *Watch {
	w := &Watch{changed: make(chan struct{}, 1)}
	notifier, err := fsnotify.NewWatcher()
	if err != nil {
		return w
	}
	for _, path := range paths {
		if notifier.Add(path) != nil {
			notifier.Close()
			return w
		}
	}
	w.notifier = notifier
	go w.forward()
	return w
}

// Add watches one more path. If it cannot, Wait notices changes there only by its time limit.
func (w *Watch) Add(path string) {
	if w.notifier != nil {
		_ = w.notifier.Add(path)
	}
}

// forward folds any number of changes into one wake-up.
func (w *Watch) forward() {
	for open := true; open; {
		select {
		case _, open = <-w.notifier.Events:
		case _, open = <-w.notifier.Errors: // an overflow is a change too
		}
		select {
		case w.changed <- struct{}{}:
		default:
		}
	}
}

// Wait returns when something may have changed since the last Wait, and after
// longest in any case. The error is the context's.
func (w *Watch) Wait(ctx context.Context, longest time.Duration) error {
	if w.notifier == nil {
		longest = min(longest, pollEvery)
	}
	select {
	case <-w.changed:
	case <-time.After(longest):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// Close ends the watch. Linux takes some 10 ms over that, so it does not wait.
func (w *Watch) Close() {
	if w.notifier != nil {
		go w.notifier.Close()
	}
}
