package proc

import "golang.org/x/sys/unix"

// Lifeline has the kernel kill a process group when this process dies.
//
// It is a pipe that carries no data, and both ends are ours. Each end is set to
// send SIGKILL to the group when the other closes (fcntl(2), F_SETSIG), so the
// order in which a dying process closes them does not matter.
type Lifeline struct {
	ends [2]int
}

// NewLifeline returns nil if the kernel offers none.
func NewLifeline() *Lifeline {
	l := &Lifeline{}
	if unix.Pipe2(l.ends[:], unix.O_CLOEXEC) != nil {
		return nil
	}
	if l.set(unix.F_SETSIG, int(unix.SIGKILL)) != nil || l.set(unix.F_SETFL, unix.O_ASYNC) != nil {
		l.Release()
		return nil
	}
	return l
}

// Tie names the group that is to die with us.
func (l *Lifeline) Tie(group int) {
	_ = l.set(unix.F_SETOWN, -group)
}

// Release closes the lifeline and kills nothing.
func (l *Lifeline) Release() {
	_ = l.set(unix.F_SETFL, 0)
	for _, end := range l.ends {
		unix.Close(end)
	}
}

func (l *Lifeline) set(command, value int) error {
	for _, end := range l.ends {
		if _, err := unix.FcntlInt(uintptr(end), command, value); err != nil {
			return err
		}
	}
	return nil
}
