//go:build unix

package guard

import (
	"strings"
	"testing"
)

func TestFlagsForTheProgramsOfMacOS(t *testing.T) {
	s := newScratch(t)
	s.system = "darwin"
	t.Setenv("PATH", "/usr/bin:/bin")
	for line, want := range map[string]string{
		"ls --all --recursive src": "ls -a -R src",
		"wc --lines f":             "wc -l f",
		"cat f --number":           "cat -n f",
		"head --lines=2 f":         "head -n2 f",
		"grep -rn --include=x a":   "grep -r -n --include=x --regexp=a .",
		// Without a path, BSD's find would read -false as its own option -f, whose value is a path.
		"find -false": "find . -false",
	} {
		checked, err := s.Check(strings.Fields(line))
		if got := strings.Join(checked, " "); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", line, got, err, want)
		}
	}
	for _, line := range []string{"grep -P a f", "cat -A f", "find . -printf x", "find . -executable", "ls --sort=size", "wc -L f", "head -q f"} {
		if _, err := s.Check(strings.Fields(line)); err == nil || !strings.Contains(err.Error(), "only GNU's") {
			t.Errorf("%s: got %v", line, err)
		}
	}
	if isBSD("darwin", "/opt/homebrew/opt/grep/libexec/gnubin/grep") || isBSD("linux", "/usr/bin/grep") {
		t.Error("GNU's grep was taken for BSD's")
	}
}
