package scope

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"omx/shared/project"
	"omx/shared/safefile"
)

// maxFileSize is far beyond any real config.toml or AGENTS.md.
const maxFileSize = 8 << 20

// File is one of the user's files, as it was when read.
type File struct {
	Path   string // as Codex names it
	Real   string // with links resolved: dotfiles are often links into a repository
	Text   string
	Exists bool
	Mode   fs.FileMode
}

func read(path string) (File, error) {
	real, err := resolve(path)
	if err != nil {
		return File{}, err
	}
	file := File{Path: path, Real: real}
	info, err := os.Stat(real)
	if errors.Is(err, fs.ErrNotExist) {
		return file, nil
	}
	if err != nil {
		return File{}, err
	}
	dir, err := safefile.Open(filepath.Dir(real))
	if err != nil {
		return File{}, err
	}
	defer dir.Close()
	content, err := dir.Read(filepath.Base(real), maxFileSize)
	if bytes.IndexByte(content, 0) >= 0 {
		return File{}, fmt.Errorf("%s is UTF-16 or binary, which Codex cannot read: save it as UTF-8", path)
	}
	file.Text, file.Exists, file.Mode = string(content), true, info.Mode().Perm()
	return file, err
}

// resolve follows the links in a path whose last parts may not exist yet.
func resolve(path string) (string, error) {
	real, err := project.RealPath(path)
	if err == nil {
		return real, nil
	}
	if _, statErr := os.Lstat(path); statErr == nil {
		return "", fmt.Errorf("%s is a link that leads nowhere: mend or remove it", path)
	} else if !errors.Is(statErr, fs.ErrNotExist) || path == filepath.Dir(path) {
		return "", statErr
	}
	dir, err := resolve(filepath.Dir(path))
	return filepath.Join(dir, filepath.Base(path)), err
}
