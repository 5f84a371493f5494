package safefile

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

func lockFile(file *os.File, wait bool) error {
	how := uint32(windows.LOCKFILE_EXCLUSIVE_LOCK)
	if !wait {
		how |= windows.LOCKFILE_FAIL_IMMEDIATELY
	}
	return windows.LockFileEx(windows.Handle(file.Fd()), how, 0, 1, 0, new(windows.Overlapped))
}

// isUnsupported reports whether a lock failed because the file system has none.
func isUnsupported(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, windows.ERROR_INVALID_FUNCTION)
}

// giveOwner does nothing: a new file inherits the access rights of its folder.
func giveOwner(*os.File, fs.FileInfo) {}

// hasOtherLinks is always false: a FileInfo on Windows does not count links.
func hasOtherLinks(fs.FileInfo) bool { return false }

func unlockFile(file *os.File) error {
	return windows.UnlockFileEx(windows.Handle(file.Fd()), 0, 1, 0, new(windows.Overlapped))
}

// syncDir only closes the result of opening a folder: Windows cannot sync one.
func syncDir(dir *os.File, err error) error {
	if err != nil {
		return err
	}
	return dir.Close()
}
