package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"
)

// Main builds the main packages into one temporary folder, stores its path in
// *binDir, and runs the tests. Call it from TestMain.
//
// Under "go test -race" the binaries have the race detector too, and a race in one fails the run.
func Main(m *testing.M, binDir *string, packages ...string) {
	dir, err := os.MkdirTemp("", "omx-test-bin")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)

	args := []string{"build", "-ldflags=-w", "-o", dir + string(filepath.Separator)}
	reports := filepath.Join(dir, "race-report")
	if HasRaceDetector() {
		args = append(args, "-race")
		// By default the detector waits a second before each exit.
		os.Setenv("GORACE", "atexit_sleep_ms=0 log_path="+reports)
	}
	build := exec.Command("go", append(args, packages...)...)
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		panic(fmt.Sprintf("building %s: %v", packages, err))
	}
	*binDir = dir
	m.Run()

	if found, _ := filepath.Glob(reports + ".*"); len(found) > 0 {
		report, _ := os.ReadFile(found[0])
		panic(fmt.Sprintf("%d runs of a built binary had a data race; the first:\n%s", len(found), report))
	}
}

// HasRaceDetector reports whether the tests run under "go test -race", which takes several
// times the time and memory.
func HasRaceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
