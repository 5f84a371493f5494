//go:build unix

package safefile

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"omx/shared/fault"
	"omx/shared/stracetest"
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

func TestAWriteIsOnDiskBeforeItIsAcknowledged(t *testing.T) {
	steps := stracetest.Steps(t, func(path string) {
		dir, err := Create(filepath.Join(path, "data"))
		testenv.Must(t, err)
		dir.locked = true
		testenv.Must(t, dir.Replace("a/file", []byte("one"), 0o644))
	})
	want := []string{"sync .", "sync data", "write data/a/.file.tmp", "sync data/a/.file.tmp", "rename data/a", "sync data/a"}
	if !slices.Equal(steps, want) {
		t.Errorf("got %q, want %q", steps, want)
	}
}

func TestARemovalIsOnDiskBeforeItIsAcknowledged(t *testing.T) {
	steps := stracetest.Steps(t, func(path string) {
		dir, err := Open(path)
		testenv.Must(t, err)
		testenv.Must(t, os.WriteFile(dir.Path("file"), nil, 0o644), dir.Remove("file"))
	})
	if !slices.Contains(steps, "sync .") {
		t.Errorf("the folder was not synced: %q", steps)
	}
}

func TestAFileSystemWithoutLocksIsNamed(t *testing.T) {
	stracetest.Failing(t, "flock", "ENOLCK", func(path string) {
		dir, err := Open(path)
		testenv.Must(t, err)
		err = dir.WithLock(t.Context(), "one", func(*Dir) error { return errors.New("it ran without a lock") })
		testenv.Want(t, err.Error(), "has no file locks", path)
	})
}

func TestHardLinksSurvive(t *testing.T) {
	dir, other := openTemp(t), filepath.Join(t.TempDir(), "dotfile")
	testenv.Must(t, dir.Replace("file", []byte("a longer text"), 0o644), os.Link(dir.Path("file"), other))
	testenv.Must(t, dir.Replace("file", []byte("new"), 0o644))
	content, readErr := os.ReadFile(other)
	ours, ourErr := os.Stat(dir.Path("file"))
	theirs, theirErr := os.Stat(other)
	entries, listErr := dir.List(".")
	testenv.Must(t, readErr, ourErr, theirErr, listErr)
	if string(content) != "new" || !os.SameFile(ours, theirs) || len(entries) != 1 {
		t.Errorf("the other name has %q; same file: %v; %d files", content, os.SameFile(ours, theirs), len(entries))
	}
}

func TestRootLeavesEverythingToTheUser(t *testing.T) {
	if !isRoot() {
		t.Skip("only root can give files away")
	}
	const user, colleague = 4321, 4322
	home := t.TempDir()
	testenv.Must(t, os.Chown(home, user, user))
	dir, err := Create(filepath.Join(home, "new", "data"))
	testenv.Must(t, err)
	defer dir.Close()
	testenv.Must(t, dir.Replace("theirs", nil, 0o600), os.Chown(dir.Path("theirs"), colleague, colleague))
	testenv.Must(t, dir.WithLock(t.Context(), "one", func(locked *Dir) error {
		return errors.Join(locked.Replace("a/b/file", nil, 0o600), locked.Replace("theirs", []byte("x"), 0o600))
	}))
	testenv.Must(t, filepath.Walk(home, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		want := uint32(user)
		if info.Name() == "theirs" {
			want = colleague
		}
		if stat := info.Sys().(*syscall.Stat_t); stat.Uid != want || stat.Gid != want {
			t.Errorf("%s belongs to %d:%d, want %d", path, stat.Uid, stat.Gid, want)
		}
		return nil
	}))
}
