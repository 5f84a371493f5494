package proc

import (
	"errors"

	"golang.org/x/sys/unix"
)

// awaitExit uses a pidfd. PR_SET_PDEATHSIG will not do: it fires when the
// thread that started us ends, even though its process lives on.
func awaitExit(pid int) error {
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	for {
		_, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, -1)
		if !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
