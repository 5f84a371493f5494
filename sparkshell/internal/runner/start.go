package runner

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
)

// start finds and starts argv the way a shell does.
func start(argv []string, job *job, stdout, stderr *os.File) error {
	path, err := find(argv[0])
	if err != nil {
		return err
	}
	err = job.start(path, argv, stdout, stderr)
	if errors.Is(err, syscall.ENOEXEC) && isText(path) {
		return job.start("/bin/sh", append([]string{"sh", "--", path}, argv[1:]...), stdout, stderr)
	}
	return err
}

// find looks name up on PATH.
func find(name string) (string, error) {
	path, err := exec.LookPath(name)
	var lookup *exec.Error
	switch {
	case err == nil, errors.Is(err, exec.ErrDot):
		// A relative folder on PATH, such as node_modules/.bin, is the caller's choice.
		return path, nil
	case errors.Is(err, exec.ErrNotFound) && existsOnPath(name):
		return "", fs.ErrPermission
	case errors.As(err, &lookup):
		return "", lookup.Err
	}
	return "", err
}

func existsOnPath(name string) bool {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
			return true
		}
	}
	return false
}

// isText tells a script that lacks a #! line from a binary for another machine.
func isText(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, 80)
	n, _ := file.Read(head)
	return !slices.Contains(head[:n], 0)
}
