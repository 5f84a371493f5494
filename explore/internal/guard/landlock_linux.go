package guard

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	readRights    = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	executeRights = readRights | unix.LANDLOCK_ACCESS_FS_EXECUTE
)

// systemPaths is what a program needs to start: its loader, libraries and locale.
const systemPaths = `/bin /lib /lib32 /lib64 /usr/bin /usr/lib /usr/lib32 /usr/lib64 /usr/local/lib /usr/share/zoneinfo
	/etc/ld.so.cache /etc/localtime /dev/null /nix/store /gnu/store /home/linuxbrew/.linuxbrew`

// runConfined runs cmd so that it can read root and the system's programs, and
// write nothing. On a kernel without Landlock it runs unconfined.
//
// Landlock binds a thread and all that it starts. So the command is started
// from a thread of its own, which is never unlocked and ends with its goroutine.
func runConfined(cmd *exec.Cmd, root string) error {
	program, err := filepath.EvalSymlinks(cmd.Path)
	if err != nil {
		return err
	}
	// A program under a prefix of its own, such as conda's, keeps its libraries there.
	system := append(strings.Fields(systemPaths), program, filepath.Join(program, "../../lib"))
	done := make(chan error, 1)
	go func() {
		runtime.LockOSThread()
		if err := restrictThread(root, system); err != nil {
			done <- fmt.Errorf("applying Landlock: %w", err)
			return
		}
		cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
		done <- cmd.Run()
	}()
	return <-done
}

// landlockRights returns every right to files that this kernel can withhold.
func landlockRights() uint64 {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	switch {
	case errno != 0:
		return 0
	case version == 1:
		return unix.LANDLOCK_ACCESS_FS_REFER - 1
	case version == 2:
		return unix.LANDLOCK_ACCESS_FS_TRUNCATE - 1
	}
	return unix.LANDLOCK_ACCESS_FS_TRUNCATE<<1 - 1
}

func restrictThread(root string, system []string) error {
	all := landlockRights()
	if all == 0 {
		return nil
	}
	attr := unix.LandlockRulesetAttr{Handled_access_fs: all}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(ruleset))
	if err := grant(ruleset, root, readRights); err != nil {
		return err
	}
	for _, path := range system {
		_ = grant(ruleset, path, executeRights) // No machine has them all.
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// grant adds rights to a file or to all below a folder.
func grant(ruleset uintptr, path string, rights uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &^= unix.LANDLOCK_ACCESS_FS_READ_DIR
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}
