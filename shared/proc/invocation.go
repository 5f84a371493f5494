package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// InvokedAsVar is set by omx when it starts a product. Each line is "OWN=WORDS": the start of one
// of the product's command lines, and the words that the user types for it, as in
// "omx-runtime goal=omx goal". The binary's name keeps another product that inherits the
// variable from taking the words for its own.
const InvokedAsVar = "OMX_INVOKED_AS"

// Invocation returns the shell words that start this program with the given subcommand words,
// for use in a suggested command that has to run as printed.
func Invocation(words ...string) string {
	if typed, ok := TypedAs(words...); ok {
		return typed
	}
	program := Quote(os.Args[0])
	if self, err := os.Executable(); err == nil {
		program = Spell(self)
	}
	return strings.Join(append([]string{program}, words...), " ")
}

// TypedAs is [Invocation] if omx started this program and has words for the subcommand.
func TypedAs(words ...string) (typed string, ok bool) {
	self, _ := os.Executable()
	wanted := strings.Join(append([]string{programName(self)}, words...), " ") + " "
	longest := 0
	for line := range strings.SplitSeq(os.Getenv(InvokedAsVar), "\n") {
		own, spelling, _ := strings.Cut(line, "=")
		if rest, matches := strings.CutPrefix(wanted, own+" "); matches && len(own) > longest {
			typed, longest = strings.TrimSpace(spelling+" "+rest), len(own)
		}
	}
	return typed, longest > 0
}

// Spell returns the shortest shell word for the program at path: its name if
// PATH leads to it, otherwise the path.
func Spell(path string) string {
	name := programName(path)
	if found, err := exec.LookPath(name); err == nil && SameFile(found, path) {
		return Quote(name)
	}
	return Quote(path)
}

// Beside returns the path of the named program in this program's own folder.
func Beside(name string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	return exec.LookPath(filepath.Join(filepath.Dir(self), name))
}

// Sibling returns the path of another of our programs: beside this one, or else on PATH.
func Sibling(name string) (string, error) {
	if path, err := Beside(name); err == nil {
		return path, nil
	}
	return exec.LookPath(name)
}

// Quote makes text one word for a POSIX shell.
func Quote(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:@%+,"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func programName(path string) string {
	return strings.TrimSuffix(filepath.Base(path), ".exe")
}

// SameFile reports whether two paths lead to one file.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
