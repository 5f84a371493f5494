package child

import (
	"os"
	"os/exec"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

// tether is a job whose processes end when its last handle closes.
type tether struct {
	job  windows.Handle
	once sync.Once
}

func startTethered(cmd *exec.Cmd) (*tether, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	t := &tether{job: job}
	if err := t.start(cmd); err != nil {
		t.cut()
		return nil, err
	}
	return t, nil
}

func (t *tether) start(cmd *exec.Cmd) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err := windows.SetInformationJobObject(t.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	var assignErr error
	err = cmd.Process.WithHandle(func(process uintptr) {
		assignErr = windows.AssignProcessToJobObject(t.job, windows.Handle(process))
	})
	if err == nil {
		err = assignErr
	}
	if err != nil {
		_ = cmd.Process.Kill()
	}
	return err
}

func (t *tether) cut() { t.once.Do(func() { _ = windows.CloseHandle(t.job) }) }

func isReadOnly(string) bool { return false }

// makePrivate relies on each user's having a temporary folder of their own.
func makePrivate(dir string) bool { return os.MkdirAll(dir, 0o700) == nil }
