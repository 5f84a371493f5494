package store

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"omx/dist/internal/release"
	"omx/shared/testenv"
	"omx/shared/version"
)

func emptySlot(t *testing.T) Slot {
	root := t.TempDir()
	t.Setenv(cacheVar, root)
	slot, err := Cached("demo")
	host := release.Host()
	if want := filepath.Join(root, version.Version, host.String(), "demo", host.FileName("demo")); err != nil || slot.Path != want {
		t.Fatalf("got %s (%v), want %s", slot.Path, err, want)
	}
	return slot
}

func TestDamageIsFoundAndMended(t *testing.T) {
	later := time.Now().Add(time.Hour)
	cases := map[string]func(path string) error{
		"cut": func(path string) error { return os.Truncate(path, 2) },
		"overwritten": func(path string) error {
			return errors.Join(os.WriteFile(path, []byte("other"), 0o755), os.Chtimes(path, later, later))
		},
		"no record":     func(path string) error { return os.Remove(path + recordSuffix) },
		"broken record": func(path string) error { return os.WriteFile(path+recordSuffix, []byte("{"), 0o644) },
	}
	if runtime.GOOS != "windows" {
		cases["not executable"] = func(path string) error { return os.Chmod(path, 0o644) }
	}
	for name, damage := range cases {
		t.Run(name, func(t *testing.T) {
			slot := emptySlot(t)
			testenv.Must(t, slot.Put(t.Context(), []byte("sound")), damage(slot.Path))
			if _, err := slot.Check(); !errors.Is(err, ErrDamaged) {
				t.Errorf("got %v", err)
			}
			// A new time alone, as after a restore from backup, is no damage.
			testenv.Must(t, slot.Put(t.Context(), []byte("sound")), os.Chtimes(slot.Path, later, later))
			if held, err := slot.Check(); err != nil || held != version.Version {
				t.Errorf("after a new download: %q, %v", held, err)
			}
		})
	}
}

func TestVerifySeesAChangeThatKeptSizeAndTime(t *testing.T) {
	slot := emptySlot(t)
	testenv.Must(t, slot.Put(t.Context(), []byte("sound")))
	info, err := os.Stat(slot.Path)
	testenv.Must(t, err)
	testenv.Must(t, os.WriteFile(slot.Path, []byte("other"), 0o755), os.Chtimes(slot.Path, info.ModTime(), info.ModTime()))
	if _, err := slot.Verify(); !errors.Is(err, ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

func TestConcurrentWritersNeverShowAPart(t *testing.T) {
	slot, content := emptySlot(t), bytes.Repeat([]byte("binary"), 1<<18)
	if _, err := slot.Check(); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an empty slot gave %v", err)
	}
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			if seen, err := os.ReadFile(slot.Path); err == nil && !bytes.Equal(seen, content) {
				t.Errorf("saw %d bytes", len(seen))
			}
			err := slot.Put(t.Context(), content)
			if _, verifyErr := slot.Verify(); err != nil || verifyErr != nil {
				t.Error(err, verifyErr)
			}
		})
	}
	writers.Wait()
}

func TestTheCacheIsNeverRelativeToTheCurrentFolder(t *testing.T) {
	t.Setenv(cacheVar, "cache")
	if slot, err := Cached("demo"); err == nil {
		t.Errorf("got %s", slot.Path)
	}
}

func TestAVersion1RecordStillVouchesForItsBinary(t *testing.T) {
	slot := emptySlot(t)
	record, err := os.ReadFile("testdata/v1/record.json")
	testenv.Must(t, err, os.MkdirAll(filepath.Dir(slot.Path), 0o755),
		os.WriteFile(slot.Path, []byte("sound"), 0o755), os.WriteFile(slot.Path+".json", record, 0o644))
	if held, err := slot.Verify(); err != nil || held != "0.1.0-dev" {
		t.Errorf("got %q, %v", held, err)
	}
}
