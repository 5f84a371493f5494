package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// spellAsOnDisk gives each name of an existing, absolute path the spelling that its folder lists.
// A volume that ignores letter case, as macOS's does, opens secrets/ as Secrets/ too.
func spellAsOnDisk(path string) string {
	parent, name := filepath.Dir(path), filepath.Base(path)
	if parent == path {
		return path
	}
	parent = spellAsOnDisk(parent)
	if mayBeSpeltOtherwise(parent, name) {
		name = listedName(parent, name)
	}
	return filepath.Join(parent, name)
}

// mayBeSpeltOtherwise saves reading the folder on a volume that takes only the exact name.
// An accented letter has several encodings, which some volumes also take for one.
func mayBeSpeltOtherwise(dir, name string) bool {
	if utf8.RuneCountInString(name) != len(name) {
		return true
	}
	other := strings.ToUpper(name)
	if other == name {
		other = strings.ToLower(name)
	}
	if other == name {
		return false
	}
	_, err := os.Lstat(filepath.Join(dir, other))
	return err == nil
}

// listedName returns the entry of dir that name opens, or name if dir cannot be listed.
func listedName(dir, name string) string {
	folder, err := os.Open(dir)
	if err != nil {
		return name
	}
	defer folder.Close()
	listed, err := folder.Readdirnames(-1)
	if err != nil || slices.Contains(listed, name) {
		return name
	}
	if i := slices.IndexFunc(listed, func(entry string) bool { return strings.EqualFold(entry, name) }); i >= 0 {
		return listed[i]
	}
	opened, _ := os.Lstat(filepath.Join(dir, name))
	for _, entry := range listed {
		if info, err := os.Lstat(filepath.Join(dir, entry)); err == nil && os.SameFile(info, opened) {
			return entry
		}
	}
	return name
}
