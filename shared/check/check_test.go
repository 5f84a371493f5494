//go:build unix

package check

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"omx/shared/proc"
	"omx/shared/sparkshell"
	"omx/shared/testenv"
)

func run(t *testing.T, script string, sandbox ...string) Result {
	t.Helper()
	result, err := Check{Script: script, Dir: t.TempDir(), Timeout: time.Minute, Sandbox: sandbox}.Run(t.Context())
	testenv.Must(t, err)
	return result
}

func TestAFailureIsExplainedWithoutSparkshell(t *testing.T) {
	t.Setenv(sparkshell.BinVar, "/nonexistent")
	result := run(t, `seq 300; printf '\033]0;title\a\033[31m    a_test.go:9: want 2\033[0m\r\n--- FAIL: TestA\b\n'; seq 300
		echo '-----BEGIN RSA PRIVATE KEY-----'; yes MADEUPKEYBODYaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa | head -40
		echo '-----END RSA PRIVATE KEY-----'; echo last; exit 1`)
	testenv.Want(t, result.Digest, "\n    a_test.go:9: want 2\n--- FAIL: TestA\n", "lines left out]", "last", "!MADEUPKEY", "!\x1b", "!title")
	testenv.Want(t, run(t, "exit 4").Digest, "(no output)")
	if broken := run(t, "true\nif then"); broken.Passed() || !strings.Contains(broken.Digest, "not valid shell syntax") {
		t.Errorf("a script that cannot be parsed gave %+v", broken)
	}
}

func TestACheckLeavesNoProcessBehind(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	result, err := Check{Script: "sleep 60 >/dev/null 2>&1 & echo $! >pid", Dir: dir, Timeout: time.Minute}.Run(t.Context())
	text, readErr := os.ReadFile(filepath.Join(dir, "pid"))
	testenv.Must(t, err, readErr)
	pid, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	for deadline := time.Now().Add(30 * time.Second); testenv.IsRunning(pid); time.Sleep(10 * time.Millisecond) {
		if !result.Passed() || time.Now().After(deadline) {
			t.Fatalf("process %d lives on after %+v", pid, result)
		}
	}
	result, err = Check{Script: "sleep 60", Dir: dir, Timeout: 50 * time.Millisecond}.Run(t.Context())
	testenv.Must(t, err)
	testenv.Want(t, result.Ending()+result.Digest, "timed out", "stopped after 50ms")
}

func TestARunOfNoTestsDoesNotPass(t *testing.T) {
	for output, none := range map[string]bool{
		"ok  \tm\t0.002s [no tests to run]":                                          true,
		"?   \tm\t[no test files]":                                                   true,
		`{"Action":"output","Output":"ok  \tm\t0.002s [no tests to run]\n"}`:         true,
		"?   \tm/cmd\t[no test files]\nok  \tm/a\t(cached)":                          false,
		"ok  \tm/a\t0.1s [no tests to run]\nok  \tm/b\t0.1s":                         false,
		"test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 4 filtered out": true,
		"test result: ok. 10 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out\ntest result: ok. 0 passed; 0 failed; 0 ignored; 0 measured;": false,
		"\x1b[33m===== 3 skipped, 1 warning in 0.01s =====\x1b[0m":                                                                                 true,
		"2 passed, 3 skipped in 0.01s":                              false,
		"Ran 0 tests in 0.000s\r\n\r\nOK":                           true,
		"No tests found, exiting with code 0":                       true,
		"Tests:       4 skipped, 4 total":                           true,
		"Tests:       4 skipped, 1 passed, 5 total":                 false,
		"      Tests  2 skipped (2)":                                true,
		"      Tests  1 passed | 2 skipped (3)":                     false,
		"ok 1 - a # SKIP\n# tests 1\n# pass 0":                      true,
		"ℹ tests 0\nℹ pass 0":                                       true,
		"  0 passing (1ms)":                                         true,
		"  10 passing (1ms)":                                        false,
		"0 examples, 0 failures":                                    true,
		"10 examples, 0 failures":                                   false,
		"[INFO] No tests to run.":                                   true,
		"[INFO] No tests to run.\n[INFO] Tests run: 3, Failures: 0": false,
		"No tests were found!!!":                                    true,
		"ok  \tm\t0.1s\nNo tests found, exiting with code 0":        true,
		"lint: 3 files skipped":                                     false,
	} {
		result := run(t, "printf '%s\\n' "+proc.Quote(output))
		if result.NoTests != none || result.Passed() == none {
			t.Errorf("%q gave %+v", output, result)
		}
	}
}

func TestADenialIsBlamedOnTheSandboxOnlyInOne(t *testing.T) {
	t.Setenv("CODEX_SESSION_ID", "")
	t.Setenv("CODEX_THREAD_ID", "")
	const write = "echo 'mkdir /opt/x: Read-only file system'; exit 1"
	testenv.Want(t, run(t, write).Digest, "!sandbox")
	testenv.Want(t, run(t, write, "env").Digest, "sandbox denied", "--add-dir")
	testenv.Want(t, run(t, "echo 'listen tcp 127.0.0.1:0: socket: operation not permitted'; exit 1", "env").Digest, "network_access=true", "!--add-dir")
}

func TestOnlyCachesThatCannotBeWrittenMove(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("GOCACHE", "")
	t.Setenv("npm_config_cache", "")
	t.Setenv("UV_CACHE_DIR", "/writable")
	t.Setenv("XDG_CACHE_HOME", "")
	testenv.Must(t, os.Mkdir(filepath.Join(home, ".npm"), 0o700))
	vars := CacheVars("/c", func(path string) bool { return path == "/writable" })
	testenv.Want(t, strings.Join(vars, " "), "GOCACHE=/c/go-build", "!UV_CACHE_DIR", "!npm_config_cache")
	if vars := CacheVars("/c", CanWrite); slices.Contains(vars, "GOCACHE=/c/go-build") {
		t.Errorf("a writable cache moved: %q", vars)
	}
}

func TestAGistStartsAtTheFailure(t *testing.T) {
	noise := strings.Repeat("ok\n", 100)
	testenv.Want(t, Gist(noise+"want 2\n--- FAIL: TestA\n"+noise, 40), "want 2\n--- FAIL: TestA")
	testenv.Want(t, Gist(noise+"last", 40), "last")
}
