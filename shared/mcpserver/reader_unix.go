//go:build unix

package mcpserver

import (
	"context"
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// whileRead returns a context that ends when the other end of out is closed. The
// end of our input says nothing of that: a script may close it and still read.
func whileRead(out io.Writer) context.Context {
	file, ok := out.(*os.File)
	if !ok {
		return context.Background()
	}
	ctx, cancel := context.WithCancel(context.Background())
	// Linux reports a closed pipe unasked; macOS only if POLLHUP is asked for.
	watched := []unix.PollFd{{Fd: int32(file.Fd()), Events: unix.POLLHUP}}
	go func() {
		_, err := unix.Poll(watched, -1)
		for errors.Is(err, unix.EINTR) {
			_, err = unix.Poll(watched, -1)
		}
		if err == nil && watched[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0 {
			cancel()
		}
	}()
	return ctx
}
