package runner

import (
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
