// Package testenv gives a test an environment that is cut off from the user's.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// Env is a private home folder with an empty git repository in it.
type Env struct {
	Home      string
	CodexHome string
	Project   string
	Bin       string   // first on PATH; Link and stand-in programs go here
	Vars      []string // the whole environment of Command's children
	t         testing.TB
}

// New makes an Env. PATH has Env.Bin, then binDirs, then the system's folders.
// No other variable is inherited, so neither is an API key or a tmux socket.
func New(t testing.TB, binDirs ...string) *Env {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	env := &Env{
		Home:      home,
		CodexHome: filepath.Join(home, ".codex"),
		Project:   filepath.Join(home, "project"),
		Bin:       filepath.Join(home, "bin"),
		t:         t,
	}
	temp := filepath.Join(home, "tmp")
	for _, dir := range []string{env.CodexHome, env.Project, env.Bin, temp} {
		if err := os.Mkdir(dir, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	path := slices.Concat([]string{env.Bin}, binDirs, []string{"/usr/bin", "/bin"})
	env.Vars = []string{
		"HOME=" + home, "USERPROFILE=" + home, "CODEX_HOME=" + env.CodexHome,
		"PATH=" + strings.Join(path, string(os.PathListSeparator)),
		"TMPDIR=" + temp, "TMUX_TMPDIR=" + temp, "LANG=C.UTF-8",
		"GIT_CONFIG_NOSYSTEM=1", "GORACE=" + os.Getenv("GORACE"),
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
	env.Run(Require(t, "git"), "init", "-q", "--template=")
	return env
}

// Link puts programs of this machine on the Env's PATH.
func (e *Env) Link(programs ...string) {
	e.t.Helper()
	for _, program := range programs {
		path := Require(e.t, program)
		if err := os.Symlink(path, filepath.Join(e.Bin, filepath.Base(path))); err != nil {
			e.t.Fatal(err)
		}
	}
}

// Command prepares a program, found on the Env's PATH, to run in the project.
// It is killed when the test ends.
func (e *Env) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(e.t.Context(), e.lookPath(program), args...)
	cmd.Dir = e.Project
	cmd.Env = slices.Clone(e.Vars)
	return cmd
}

// Run runs a program that has to succeed, and returns all that it printed.
func (e *Env) Run(program string, args ...string) string {
	e.t.Helper()
	output, err := e.Command(program, args...).CombinedOutput()
	if err != nil {
		e.t.Fatalf("%s %q: %v\n%s", program, args, err, output)
	}
	return string(output)
}

// Write makes a file and its folders. A relative path starts at the project.
// A file that starts with "#!" is executable.
func (e *Env) Write(path, content string) {
	e.t.Helper()
	path = e.Path(path)
	perm := os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		perm = 0o755
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		e.t.Fatal(err)
	}
	// A child that a parallel test forked now would hold the file open, and so keep it from being run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := os.WriteFile(path, []byte(content), perm); err != nil {
		e.t.Fatal(err)
	}
}

// WriteUserConfig writes the user's omx/config.toml, where Linux and macOS look for it.
func (e *Env) WriteUserConfig(content string) {
	e.t.Helper()
	for _, dir := range []string{".config", "Library/Application Support"} {
		e.Write(filepath.Join(e.Home, dir, "omx/config.toml"), content)
	}
}

// Read returns a file's content. A relative path starts at the project.
func (e *Env) Read(path string) string {
	e.t.Helper()
	content, err := os.ReadFile(e.Path(path))
	if err != nil {
		e.t.Fatal(err)
	}
	return string(content)
}

// Path makes a path that is relative to the project absolute.
func (e *Env) Path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(e.Project, path)
}

func (e *Env) lookPath(program string) string {
	if filepath.Base(program) != program {
		return program
	}
	var path string
	for _, variable := range e.Vars {
		if value, ok := strings.CutPrefix(variable, "PATH="); ok {
			path = value
		}
	}
	for _, dir := range filepath.SplitList(path) {
		if found, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			return found
		}
	}
	return filepath.Join(e.Bin, program) // fails to start, and says so
}

// Require returns the path of a program of this machine. Without it the test is
// skipped, or fails when CI=true.
func Require(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err == nil {
		return path
	}
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is required in CI: %v", program, err)
	}
	t.Skipf("%s is not installed", program)
	return ""
}
