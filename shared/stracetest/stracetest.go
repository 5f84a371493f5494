// Package stracetest runs part of a test under strace, to see or to break the system
// calls that nothing else shows, such as fsync. The part runs in a copy of the test
// process, so call these functions before the test does anything else.
package stracetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"omx/shared/testenv"
)

// dirVar tells the copy of the test process which folder to work in.
const dirVar = "OMX_TEST_TRACED_DIR"

// Steps runs work in an empty folder, and returns what it did to files there, in order:
// "write NAME", "sync NAME", or "rename NAME" for a rename in the folder NAME. Names are
// relative to the folder, which is ".". Repeats of a step count once.
func Steps(t *testing.T, work func(dir string)) []string {
	dir, log := trace(t, work, "trace=/^(p?write(64)?|f(data)?sync|renameat2?)$")
	calls := regexp.MustCompile(`(write|sync|rename)\w*\(\d+<([^>]*)>`)
	var steps []string
	for _, call := range calls.FindAllStringSubmatch(log, -1) {
		if name, err := filepath.Rel(dir, call[2]); err == nil && filepath.IsLocal(name) {
			steps = append(steps, call[1]+" "+name)
		}
	}
	return slices.Compact(steps)
}

// Failing runs work in an empty folder while one system call always gives an error, such
// as "flock" and "ENOLCK". Work reports what it finds to t.
func Failing(t *testing.T, call, errno string, work func(dir string)) {
	trace(t, work, "inject="+call+":error="+errno)
}

func trace(t *testing.T, work func(dir string), expression string) (dir, log string) {
	if dir := os.Getenv(dirVar); dir != "" {
		work(dir)
		t.SkipNow() // the rest of the test is for the first process
	}
	if runtime.GOOS != "linux" {
		t.Skip("strace needs Linux")
	}
	strace := testenv.Require(t, "strace")
	dir, err := filepath.EvalSymlinks(t.TempDir())
	testenv.Must(t, err)
	logPath := filepath.Join(t.TempDir(), "log")
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	cmd := exec.CommandContext(t.Context(), strace, "-f", "-y", "-o", logPath, "-e", expression, os.Args[0], "-test.run="+pattern)
	cmd.Env = append(os.Environ(), dirVar+"="+dir)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("under strace: %v\n%s", err, output)
	}
	content, err := os.ReadFile(logPath)
	testenv.Must(t, err)
	return dir, string(content)
}
