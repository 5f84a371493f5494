//go:build !linux

package dialogue

import "io/fs"

// isBeingRead cannot tell: only Linux shows what another process is blocked in.
func isBeingRead(fs.FileInfo) bool { return false }
