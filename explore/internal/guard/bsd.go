package guard

import (
	"path/filepath"
	"slices"
	"strings"
)

// isBSD reports whether a program is the one that macOS or another BSD ships,
// and not GNU's from a package manager.
func isBSD(system, path string) bool {
	if system == "linux" || system == "windows" {
		return false
	}
	folder := filepath.Dir(path)
	return folder == "/bin" || folder == "/usr/bin"
}

// forBSD returns a program's syntax without the flags that only GNU's version has.
// A long flag that has a short twin stays allowed, and is passed on as the twin.
func (s syntax) forBSD(program string) syntax {
	var missing string
	switch program {
	case "grep":
		missing = "-P --perl-regexp --exclude-from"
	case "ls":
		missing = "--color --group-directories-first --ignore --sort --time-style"
		s.respelled = map[string]string{
			"--all": "-a", "--almost-all": "-A", "--classify": "-F", "--directory": "-d",
			"--human-readable": "-h", "--recursive": "-R", "--reverse": "-r",
		}
	case "find":
		missing = "-executable -printf -regextype"
	case "wc":
		missing = "-L --max-line-length"
		s.respelled = map[string]string{"--bytes": "-c", "--chars": "-m", "--lines": "-l", "--words": "-w"}
	case "cat":
		missing = "-A -E -T"
		s.respelled = map[string]string{"--number": "-n", "--number-nonblank": "-b", "--squeeze-blank": "-s"}
	case "head", "tail":
		missing = "-q -v --quiet --verbose"
		s.respelled = map[string]string{"--bytes": "-c", "--lines": "-n"}
	}
	for _, list := range []*string{&s.switches, &s.valued, &s.optional, &s.pathed} {
		kept := slices.DeleteFunc(strings.Fields(*list), func(name string) bool { return listed(missing, name) })
		*list = strings.Join(kept, " ")
	}
	s.missing = missing
	return s
}
