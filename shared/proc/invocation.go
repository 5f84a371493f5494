package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// InvokedAsVar is set by omx when it hands over to a product. Its value is
// "BINARY=WORDS": the product's binary name, and the words that reach it from a
// shell, as in "omx-sparkshell=omx sparkshell". The name keeps another product
// that inherits the variable from taking the words for its own.
const InvokedAsVar = "OMX_INVOKED_AS"

// Invocation returns the shell words that start this program, for use in a
// suggested command that has to run as printed.
func Invocation() string {
	self, err := os.Executable()
	if err != nil {
		return Quote(os.Args[0])
	}
	if words, ok := strings.CutPrefix(os.Getenv(InvokedAsVar), programName(self)+"="); ok {
		return words
	}
	return Spell(self)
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
