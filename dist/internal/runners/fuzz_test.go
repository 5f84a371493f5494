package runners

import (
	"strings"
	"testing"
)

// A command that watches, or prints for a program, is never recognised.
func FuzzRecognises(f *testing.F) {
	for _, command := range []string{"go test ./...", "cargo +nightly nextest run", "npx npm run test:unit", "python3 -m pytest -x", "cmake --build . -t all"} {
		f.Add(command)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, command string) {
		argv := strings.Split(command, " ")
		if Recognises(dir, argv) && (Recognises(dir, append(argv, "--watch")) || Recognises(dir, append(argv, "--json"))) {
			t.Errorf("%q is recognised with --watch or --json", argv)
		}
	})
}
