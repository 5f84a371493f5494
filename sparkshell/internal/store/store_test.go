package store

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"omx/shared/sparkshell"
)

// isolate gives the test a project, a home folder and a temp folder of its own.
func isolate(t *testing.T) {
	home, temp := t.TempDir(), t.TempDir()
	t.Chdir(t.TempDir())
	t.Setenv("HOME", home)
	t.Setenv("XDG_CACHE_HOME", filepath.Join(home, "cache"))
	t.Setenv("TMPDIR", temp)
}

func keep(t *testing.T, limit int64, chunks ...string) *Log {
	t.Helper()
	log := NewLog()
	log.limit = limit
	log.Keep()
	for _, chunk := range chunks {
		log.Append([]byte(chunk))
	}
	log.Close()
	if !log.Kept() {
		t.Fatal(log.Err())
	}
	return log
}

func pathOf(log *Log) string {
	return filepath.Join(sparkshell.Homes()[0], log.name())
}

func age(t *testing.T, path string, by time.Duration) {
	t.Helper()
	if err := os.Chtimes(path, time.Time{}, time.Now().Add(-by)); err != nil {
		t.Fatal(err)
	}
}

func wantPresence(t *testing.T, want map[*Log]bool) {
	t.Helper()
	for log, present := range want {
		if _, err := os.Stat(pathOf(log)); (err == nil) != present {
			t.Errorf("log of %d bytes: %v, want present = %v", log.size, err, present)
		}
	}
}

func TestLogsExpireAfterSevenDays(t *testing.T) {
	isolate(t)
	old, recent := keep(t, MaxBytes, "a"), keep(t, MaxBytes, "bb")
	ignore := filepath.Join(sparkshell.Homes()[0], sparkshell.Logs, ".gitignore")
	age(t, pathOf(old), 8*24*time.Hour)
	age(t, ignore, 8*24*time.Hour)
	age(t, pathOf(recent), 6*24*time.Hour)
	keep(t, MaxBytes, "ccc")
	wantPresence(t, map[*Log]bool{old: false, recent: true})
	if _, err := os.Stat(ignore); err != nil {
		t.Error(err)
	}
}

func TestOldestLogsMakeRoom(t *testing.T) {
	isolate(t)
	first, second := keep(t, 10, "1"), keep(t, 10, "4444")
	age(t, pathOf(first), 2*time.Hour)
	age(t, pathOf(second), time.Hour)
	third := keep(t, 10, "666666")
	wantPresence(t, map[*Log]bool{first: false, second: true, third: true})
}

func TestOversizedLogIsCutAndSaysSo(t *testing.T) {
	isolate(t)
	chunk := strings.Repeat("x", 150)
	log := keep(t, 200, chunk, chunk, chunk)
	got, err := os.ReadFile(pathOf(log))
	if err != nil || !log.Cut() || len(got) != 200 || !strings.HasSuffix(string(got), "x"+cutNotice) {
		t.Errorf("cut = %v, content %q, %v", log.Cut(), got, err)
	}
}

func TestTakenIDIsNotOverwritten(t *testing.T) {
	isolate(t)
	first, second := keep(t, MaxBytes, "first"), NewLog()
	second.id = first.ID()
	second.Keep()
	second.Close()
	if got, _ := os.ReadFile(pathOf(first)); string(got) != "first" || second.ID() == first.ID() {
		t.Errorf("the first log now holds %q", got)
	}
}

func TestLogRemovedDuringTheRunIsNotPromised(t *testing.T) {
	isolate(t)
	log := NewLog()
	log.Keep()
	if err := os.Remove(pathOf(log)); err != nil {
		t.Skipf("this system cannot remove an open file: %v", err)
	}
	log.Close()
	if log.Kept() {
		t.Error("a removed log is reported as kept")
	}
}

func TestAllProjectsShareTheRoom(t *testing.T) {
	isolate(t)
	other := keep(t, 10, "666666")
	age(t, pathOf(other), time.Hour)
	t.Chdir(t.TempDir())
	own := keep(t, 10, "666666")
	wantPresence(t, map[*Log]bool{other: false, own: true})
}
