package source

import "os"

// StampOf returns the stamp of a file, if there is one.
func StampOf(path string) (Stamp, bool) {
	info, err := os.Stat(path)
	if err != nil {
		return Stamp{}, false
	}
	modified := info.ModTime().UnixNano()
	return Stamp{info.Size(), modified, modified}, true
}
