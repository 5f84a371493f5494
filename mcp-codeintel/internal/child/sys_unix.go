//go:build unix

package child

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"omx/shared/proc"
	"omx/shared/safefile"
)

// tether ends a process group when we cut it or die, even by SIGKILL. The group's
// leader is a shell that waits for the end of a pipe that only we hold.
type tether struct {
	guard *exec.Cmd
	pipe  io.Closer
	once  sync.Once
}

func startTethered(cmd *exec.Cmd) (*tether, error) {
	t := &tether{guard: exec.Command("/bin/sh", "-c", "read _; kill -s KILL 0")}
	t.guard.Env, t.guard.SysProcAttr = []string{}, proc.NewGroup()
	var err error
	t.pipe, err = t.guard.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := t.guard.Start(); err != nil {
		return nil, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: t.guard.Process.Pid}
	if err := cmd.Start(); err != nil {
		t.cut()
		return nil, err
	}
	return t, nil
}

func (t *tether) cut() {
	t.once.Do(func() {
		_ = proc.KillGroup(t.guard.Process) // the guard may be gone already
		t.pipe.Close()
		_ = t.guard.Wait()
	})
}

// isReadOnly recognises a sandbox that we ourselves run in.
func isReadOnly(dir string) bool {
	err := unix.Access(dir, unix.W_OK)
	if errors.Is(err, unix.ENOENT) {
		err = safefile.MkdirAll(dir, 0o700)
	}
	return err != nil
}

// makePrivate makes a folder in a shared place, or checks that it is ours.
func makePrivate(dir string) bool {
	_ = os.Mkdir(dir, 0o700)
	var stat unix.Stat_t
	return unix.Lstat(dir, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFDIR &&
		int(stat.Uid) == os.Getuid() && !isReadOnly(dir)
}
