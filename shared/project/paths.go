package project

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omx/shared/fault"
)

// RootsVar lists, in the manner of PATH, the only folders that tools may work in.
const RootsVar = "OMX_MCP_WORKDIR_ROOTS"

// RealPath makes an existing path absolute, resolves its links, and spells it as the disk does.
// Two real paths therefore name the same place only if they are the same text.
func RealPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return "", err
	}
	return spellAsOnDisk(resolved), nil
}

// RealPrefix is RealPath for an absolute path that need not exist: it resolves as much as does.
func RealPrefix(path string) string {
	if resolved, err := RealPath(path); err == nil {
		return resolved
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	return filepath.Join(RealPrefix(parent), filepath.Base(path))
}

// Contains reports whether path is dir or lies below it. It compares text.
func Contains(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// Resolve turns a tool's path argument, relative to base, into the real path of
// something that exists and that RootsVar allows.
func Resolve(base, path string) (string, error) {
	if strings.ContainsRune(path, 0) {
		return "", fault.New(fault.InvalidInput, "a path must not contain NUL")
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	resolved, err := RealPath(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fault.New(fault.NotFound, "%s does not exist; check the path", path)
	}
	if err != nil {
		return "", err
	}
	return resolved, Confine(resolved)
}

// WorkDir checks a workingDirectory argument and resolves it. Empty means base.
func WorkDir(base, argument string) (string, error) {
	argument = strings.TrimSpace(argument)
	segments := strings.FieldsFunc(argument, func(r rune) bool { return r == '/' || r == '\\' })
	if slices.Contains(segments, "..") {
		return "", fault.New(fault.InvalidInput, `workingDirectory must not contain ".."; give the folder's absolute path`)
	}
	dir, err := Resolve(base, argument)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fault.New(fault.InvalidInput, "workingDirectory %s is not a folder", dir)
	}
	return dir, nil
}

// RootsSet reports whether the user has named the allowed folders.
func RootsSet() bool { return strings.TrimSpace(os.Getenv(RootsVar)) != "" }

// Confine refuses a real path that lies outside RootsVar.
func Confine(path string) error {
	if !RootsSet() {
		return nil
	}
	for _, entry := range filepath.SplitList(os.Getenv(RootsVar)) {
		entry = strings.TrimSpace(entry)
		if entry == "" {
			continue
		}
		if root, err := RealPath(entry); err == nil && Contains(root, path) {
			return nil
		}
	}
	return fault.New(fault.NotAllowed, "%s is outside %s; work inside one of %s, or add it there",
		path, RootsVar, os.Getenv(RootsVar))
}

// CheckName refuses a mode name or session id that is unfit for a file name.
func CheckName(what, name string) error {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	if name == "" || len(name) > 64 || strings.Trim(name, allowed) != "" {
		return fault.New(fault.InvalidInput, `%s must be 1 to 64 letters, digits, "_" or "-", not %.80q`, what, name)
	}
	return nil
}
