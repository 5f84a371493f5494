//go:build unix

package store

import (
	"io/fs"
	"os"
	"strconv"
	"syscall"
)

// tempName names this user's folder in the shared temp folder.
func tempName() string {
	return "omx-" + strconv.Itoa(os.Geteuid())
}

func isOurs(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}
