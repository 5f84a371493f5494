package store

import "io/fs"

// isOurs has nothing to check: each user has a temp folder of their own.
func isOurs(fs.FileInfo) bool { return true }
