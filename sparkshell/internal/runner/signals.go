package runner

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

// CatchSignals starts catching the signals that are meant for the command.
//
// It also makes a write to a closed stdout an ordinary error. Otherwise SIGPIPE
// would end this process, and replace the command's exit code.
func CatchSignals() <-chan os.Signal {
	signals := make(chan os.Signal, 8)
	for _, sig := range forwardedSignals() {
		// Under nohup the command must inherit the ignoring, which catching would undo.
		if !signal.Ignored(sig) {
			signal.Notify(signals, sig)
		}
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return signals
}

// UntilSignal returns a context that the next signal ends.
func UntilSignal(parent context.Context, signals <-chan os.Signal) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(parent)
	go func() {
		select {
		case sig := <-signals:
			cancel(fmt.Errorf("stopped by a signal (%v)", sig))
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}
