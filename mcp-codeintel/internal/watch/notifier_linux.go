package watch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// notifier reads inotify's queue on demand. The kernel queues an event within the
// write that causes it, which a library's reading goroutine could not promise.
type notifier struct {
	fd      int
	folders map[int]string
	buffer  []byte
}

func newNotifier() *notifier {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	return &notifier{fd: fd, folders: map[int]string{}, buffer: make([]byte, 64<<10)}
}

// add reports false if the user's watches have run out.
func (n *notifier) add(folder string) bool {
	const events = unix.IN_MODIFY | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE
	watch, err := unix.InotifyAddWatch(n.fd, folder, events)
	if err == nil {
		n.folders[watch] = folder
	}
	return !errors.Is(err, unix.ENOSPC) && !errors.Is(err, unix.ENOMEM)
}

// drain returns the files that were touched, and whether folders changed or
// events were lost.
func (n *notifier) drain() (touched []string, needsScan bool) {
	for {
		size, err := unix.Read(n.fd, n.buffer)
		if err != nil {
			return touched, needsScan || !errors.Is(err, unix.EAGAIN)
		}
		for events := n.buffer[:size]; len(events) >= unix.SizeofInotifyEvent; {
			watch := int(int32(binary.NativeEndian.Uint32(events)))
			mask := binary.NativeEndian.Uint32(events[4:])
			end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(events[12:]))
			name := string(bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00"))
			events = events[end:]
			switch {
			case mask&unix.IN_IGNORED != 0:
				delete(n.folders, watch)
			case mask&(unix.IN_ISDIR|unix.IN_Q_OVERFLOW) != 0:
				needsScan = needsScan || !isPassedOver(name)
			default:
				touched = append(touched, filepath.Join(n.folders[watch], name))
			}
		}
	}
}

func (n *notifier) close() { unix.Close(n.fd) }
