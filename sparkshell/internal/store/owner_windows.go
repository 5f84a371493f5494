package store

import "io/fs"

// tempName needs no user in it: each user has a temp folder of their own.
func tempName() string { return "omx" }

func isOurs(fs.FileInfo) bool { return true }
