//go:build unix

package runner

import (
	"os/exec"
	"syscall"
	"time"
)

// largestPipe is the most that an unprivileged process can make a pipe hold.
const largestPipe = 1 << 20

// interrupt makes copyTo stop waiting.
func (p *pipe) interrupt() {
	_ = p.read.SetReadDeadline(time.Now())
}

// readRest delivers what the pipe holds right now, so that a slow sink loses
// none of the command's own output. It reports whether a writer remains.
func (p *pipe) readRest(deliver func([]byte)) (held bool) {
	conn, err := p.read.SyscallConn()
	if err != nil {
		return false
	}
	buf := make([]byte, chunkSize)
	_ = conn.Control(func(fd uintptr) {
		for total := 0; total <= largestPipe; {
			n, err := syscall.Read(int(fd), buf)
			if n <= 0 {
				held = err != nil
				return
			}
			deliver(buf[:n])
			total += n
		}
		held = true
	})
	return held
}

// handOver leaves the pipe to a reader that discards it. Without one, a server
// that the command started in the background would die of SIGPIPE at its next
// log line.
func (p *pipe) handOver() {
	discard := exec.Command("/bin/cat")
	discard.Stdin = p.read
	discard.Dir = "/"
	discard.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if discard.Start() == nil {
		_ = discard.Process.Release()
	}
}
