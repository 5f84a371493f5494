//go:build unix

package safefile

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"omx/shared/fault"
	"omx/shared/testenv"
)

func openTemp(t *testing.T) *Dir {
	dir, err := Open(t.TempDir())
	testenv.Must(t, err)
	t.Cleanup(func() { dir.Close() })
	return dir
}

func TestLinksDoNotLeadOut(t *testing.T) {
	dir, outside := openTemp(t), t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(outside, "file"), []byte("theirs"), 0o644), os.Symlink(outside, dir.Path("link")))
	if _, err := dir.Read("link/file", 100); err == nil {
		t.Error("read through a link")
	}
	if err := dir.Replace("link/new", nil, 0o644); err == nil {
		t.Error("wrote through a link")
	}
	testenv.Must(t, os.Symlink(filepath.Join(outside, "file"), dir.Path("file")))
	if _, err := dir.Read("file", 100); fault.CodeOf(err) != fault.NotAllowed {
		t.Errorf("reading a link: got %v", err)
	}
	if _, err := Create(dir.Path("link")); fault.CodeOf(err) != fault.NotAllowed {
		t.Errorf("opening a link as the folder: got %v", err)
	}
}

func TestReadRefusesPipesAndLargeFiles(t *testing.T) {
	dir := openTemp(t)
	testenv.Must(t, syscall.Mkfifo(dir.Path("pipe"), 0o600), dir.Replace("large", make([]byte, 11), 0o644))
	for name, want := range map[string]fault.Code{"pipe": fault.Damaged, "large": fault.TooLarge} {
		if _, err := dir.Read(name, 10); fault.CodeOf(err) != want {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
}

func TestReplaceIsWholeOrNothingAndKeepsTheMode(t *testing.T) {
	dir := openTemp(t)
	testenv.Must(t, dir.Replace("a/file", []byte("one"), 0o600), dir.Replace("a/file", []byte("two"), 0o644))
	err := dir.ReplaceWith("a/file", 0o644, func(w io.Writer) error {
		_, _ = w.Write([]byte("half"))
		return syscall.ENOSPC
	})
	content, readErr := dir.Read("a/file", 100)
	entries, listErr := dir.List("a")
	info, statErr := os.Stat(dir.Path("a/file"))
	testenv.Must(t, readErr, listErr, statErr)
	if !errors.Is(err, syscall.ENOSPC) || string(content) != "two" || len(entries) != 1 || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, content %q, %d files, mode %v", err, content, len(entries), info.Mode())
	}
}

func TestAWaitForALockCanBeGivenUp(t *testing.T) {
	dir := openTemp(t)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	err := dir.WithLock(t.Context(), "one", func(*Dir) error {
		return dir.WithLock(cancelled, "one", func(*Dir) error { return errors.New("two holders at once") })
	})
	if fault.CodeOf(err) != fault.Busy {
		t.Errorf("got %v, want busy", err)
	}
	testenv.Must(t, dir.WithLock(t.Context(), "one", func(*Dir) error { return nil }))
}
