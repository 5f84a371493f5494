//go:build unix

package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"omx/shared/testenv"
)

// running returns the live processes of env whose command line has word. It finds none without /proc.
func running(env *testenv.Env, word string) []int {
	var pids []int
	paths, _ := filepath.Glob("/proc/[0-9]*")
	for _, path := range paths {
		vars, _ := os.ReadFile(path + "/environ")
		command, _ := os.ReadFile(path + "/cmdline")
		if bytes.Contains(vars, []byte("\x00HOME="+env.Home+"\x00")) || bytes.HasPrefix(vars, []byte("HOME="+env.Home+"\x00")) {
			if pid, _ := strconv.Atoi(filepath.Base(path)); bytes.Contains(command, []byte(word)) {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

// await returns once done says so. Its limit only ends a test that would hang.
func await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

func awaitNone(t testing.TB, env *testenv.Env, word string) {
	t.Helper()
	await(t, fmt.Sprint("the end of ", running(env, word)), func() bool { return len(running(env, word)) == 0 })
}
