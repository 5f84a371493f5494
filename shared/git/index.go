package git

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// CopyIndex copies the index into a folder, and returns the copy's path for GIT_INDEX_FILE.
// With it, a command that writes the index, as git diff does, leaves the real one alone.
func (c Call) CopyIndex(ctx context.Context, folder string) (string, error) {
	path, err := c.Run(ctx, "rev-parse", "--path-format=absolute", "--git-path", "index")
	if err != nil {
		return "", err
	}
	path = strings.TrimSuffix(path, "\n")
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is no index", path)
	}
	index, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer index.Close()
	copied, err := os.Create(filepath.Join(folder, "index"))
	if err != nil {
		return "", err
	}
	defer copied.Close()
	if _, err := io.Copy(copied, index); err != nil {
		return "", err
	}
	// Git compares the content of each file that is no older than the index.
	return copied.Name(), os.Chtimes(copied.Name(), info.ModTime(), info.ModTime())
}
