//go:build unix

package source

import "golang.org/x/sys/unix"

// StampOf returns the stamp of a file, if there is one.
func StampOf(path string) (Stamp, bool) {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return Stamp{}, false
	}
	return Stamp{stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano()}, true
}
