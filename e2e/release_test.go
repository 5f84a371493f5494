//go:build release

package e2e

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"omx/shared/codextest"
	"omx/shared/testenv"
)

const hostSuffix = "_" + runtime.GOOS + "_" + runtime.GOARCH + ".tar.gz"

func releasedBinaries() []string {
	return []string{
		"omx", "omx-explore", "omx-mcp-codeintel", "omx-mcp-memory", "omx-mcp-state",
		"omx-mcp-team", "omx-mcp-trace", "omx-runtime", "omx-sparkshell",
	}
}

// A release is this platform's part of a release of the working tree, served on loopback.
type release struct {
	source string // the repository that it was built from
	dir    string
	url    string // stamped into omx and install.sh
}

// TestRelease builds one release, and installs it in each way that the docs describe.
func TestRelease(t *testing.T) {
	r := release{source: commitWorkingTree(t), dir: t.TempDir()}
	r.url = serve(t, http.FileServer(http.Dir(r.dir)))
	build := exec.CommandContext(t.Context(), filepath.Join(r.source, "release", "build"), "host", r.dir)
	build.Env = append(build.Environ(), "OMX_RELEASE_URL="+r.url)
	if log, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	for name, test := range map[string]func(*testing.T){
		"archives":         r.testArchives,
		"omx alone":        r.testOmxAlone,
		"one server alone": r.testOneServerAlone,
		"on demand":        r.testOnDemand,
		"bad downloads":    r.testBadDownloads,
		"killed download":  r.testKilledDownload,
		"upgrade":          r.testUpgrade,
		"make install":     r.testMakeInstall,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

// commitWorkingTree returns a new repository whose one commit holds the checkout's files as they
// are now. So uncommitted changes are tested, and the checkout's own history plays no part.
func commitWorkingTree(t *testing.T) string {
	checkout, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	env := testenv.New(t)
	env.Run("git", "--work-tree", checkout, "add", "--all")
	env.Run("git", "commit", "-q", "-m", "The working tree")
	env.Run("git", "checkout", "-q", ".")
	return env.Project
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// mirror serves the release with each file passed through change.
func (r release) mirror(t *testing.T, change func(name string, content []byte) []byte) string {
	return serve(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		name := path.Base(request.URL.Path)
		content, err := os.ReadFile(filepath.Join(r.dir, name))
		if err != nil {
			http.NotFound(w, request)
			return
		}
		_, _ = w.Write(change(name, content))
	}))
}

// withOmx returns an empty home with only the released omx in it.
func (r release) withOmx(t *testing.T) *testenv.Env {
	env := testenv.New(t)
	env.Vars = append(env.Vars, "OMX_NATIVE_CACHE_DIR="+cacheOf(env))
	env.Run("tar", "-xzf", filepath.Join(r.dir, "omx"+hostSuffix), "-C", env.Bin, "omx")
	return env
}

func cacheOf(env *testenv.Env) string { return filepath.Join(env.Home, "cache") }

func fails(t *testing.T, env *testenv.Env, program string, args ...string) string {
	t.Helper()
	output, err := env.Command(program, args...).CombinedOutput()
	if err == nil {
		t.Errorf("%s %q succeeded:\n%s", program, args, output)
	}
	return string(output)
}

func wantAbsent(t *testing.T, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s was left behind", path)
		}
	}
}

func wantInstalled(t *testing.T, dir string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if !slices.Equal(names, releasedBinaries()) {
		t.Errorf("%s holds %v (%v)", dir, names, err)
	}
}

func (r release) testArchives(t *testing.T) {
	env := testenv.New(t)
	env.Run("sh", filepath.Join(r.dir, "install.sh"), "all")
	installed := filepath.Join(env.Home, ".local", "bin")
	wantInstalled(t, installed)

	bundle := env.Run("tar", "-tzf", filepath.Join(r.dir, "omx-all"+hostSuffix))
	for _, name := range releasedBinaries() {
		testenv.Want(t, bundle, name+"\n", "LICENSE\n", "THIRD_PARTY_NOTICES.txt\n")
		testenv.Want(t, env.Run(filepath.Join(installed, name), "--version"), name+" version ", "-snapshot.g")
		if file, err := elf.Open(filepath.Join(installed, name)); err == nil {
			if slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
				t.Errorf("%s is not static", name)
			}
			file.Close()
		}
	}
	texts := env.Run("tar", "-xzOf", filepath.Join(r.dir, "omx-mcp-codeintel"+hostSuffix), "LICENSE", "THIRD_PARTY_NOTICES.txt")
	testenv.Want(t, texts, "The OMX in Go authors", "The Go Authors", "urfave/cli", "tree-sitter-python")
}

func (r release) testOmxAlone(t *testing.T) {
	mode := codextest.Direct
	model := codextest.NewModel(t,
		mode.Tool("omx_state", "state_write", `{"mode":"ralph","active":true}`),
		mode.Tool("omx_memory", "project_memory_add_note", `{"category":"env","content":"the port is 5433"}`),
		mode.Tool("omx_code_intel", "lsp_document_symbols", `{"file":"cart.py"}`),
		mode.Tool("omx_explore", "explore", `{"prompt":"where is the cart total"}`),
		mode.Tool("omx_trace", "trace_summary", `{}`),
		mode.Tool("omx_team_run", "omx_run_team_status", `{"job_id":"omx-none"}`),
		mode.Shell("omx sparkshell -- seq 5000"),
	)
	env := r.withOmx(t)
	codextest.Install(env, model)
	env.Write("cart.py", "def cart_total(items):\n    return sum(items)\n")
	env.Run("omx", "setup", "--dry-run")
	wantAbsent(t, cacheOf(env))
	// The system's folders may hold a Go, and a script needs them, so one that fails hides it.
	env.Write(filepath.Join(env.Bin, "go"), "#!/bin/sh\nexit 127\n")
	if report := env.Run("omx", "setup"); strings.Count(report, "SHA-256 verified") != len(releasedBinaries())-1 {
		t.Errorf("setup said:\n%s", report)
	}

	// What setup wrote down needs neither the cache nor the server.
	if err := os.RemoveAll(cacheOf(env)); err != nil {
		t.Fatal(err)
	}
	env.Vars = append(env.Vars, "OMX_NATIVE_AUTO_FETCH=0", "OMX_EXPLORE_BACKEND=local")
	testenv.Want(t, env.Run("omx", "setup"), "Nothing to change")
	codextest.Run(t, env, mode)

	outputs := model.Outputs()
	wants := []string{`"success":true`, `"success":true`, "1-2: def cart_total(items)\nexact", "cart.py", `"turns"`, "there is no job", "--show"}
	if len(outputs) != len(wants) {
		t.Fatalf("got the results %q", outputs)
	}
	for i, want := range wants {
		testenv.Want(t, outputs[i], want)
	}
}

func (r release) testOneServerAlone(t *testing.T) {
	mode := codextest.Direct
	model := codextest.NewModel(t, mode.Tool("omx_state", "state_write", `{"mode":"ralph","active":true}`))
	env := testenv.New(t)
	codextest.Install(env, model)
	env.Run("sh", "-c", "curl -fsSL "+r.url+"/install.sh | sh -s omx-mcp-state")

	page, err := os.ReadFile("../docs/releases.md")
	if err != nil {
		t.Fatal(err)
	}
	_, block, _ := strings.Cut(string(page), "```toml")
	block, _, _ = strings.Cut(block, "```")
	config := filepath.Join(env.CodexHome, "config.toml")
	env.Write(config, env.Read(config)+strings.ReplaceAll(block, "/home/you", env.Home))
	codextest.Run(t, env, mode)
	testenv.Want(t, strings.Join(model.Outputs(), ""), `"success":true`)
}

func (r release) testOnDemand(t *testing.T) {
	env := r.withOmx(t)
	var requests atomic.Int32
	env.Vars = append(env.Vars, "OMX_NATIVE_RELEASE_BASE_URL="+r.mirror(t, func(_ string, content []byte) []byte {
		requests.Add(1)
		return content
	}))
	env.Write("go.mod", "module shop\n")
	env.Write(".omx/notepad.md", "## PRIORITY\nship it\n")
	for hook, event := range map[string]string{
		"session-start": `"hook_event_name":"SessionStart","source":"startup"`,
		"pre-tool-use":  `"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"go test ./..."}`,
	} {
		env.Write("event", fmt.Sprintf(`{"session_id":"s","cwd":%q,%s}`, env.Project, event))
		said := env.Run("sh", "-c", "omx hook "+hook+" <event")
		if hook == "pre-tool-use" {
			testenv.Want(t, said, "omx-sparkshell is not installed")
		}
	}
	testenv.Want(t, env.Run("omx", "which", "state"), "omx downloads it on first use")
	testenv.Want(t, fails(t, env, "env", "OMX_NATIVE_AUTO_FETCH=0", "omx", "state", "list-active"), "OMX_NATIVE_AUTO_FETCH is 0")
	if requests.Load() != 0 {
		t.Fatal("a hook, which, or a run with downloads off sent a request")
	}

	var racers sync.WaitGroup
	for range 4 {
		racers.Go(func() {
			if output, err := env.Command("omx", "state", "list-active").Output(); err != nil || !bytes.Contains(output, []byte("active_modes")) {
				t.Errorf("a concurrent first run gave %q, %v", output, err)
			}
		})
	}
	racers.Wait()
	testenv.Want(t, env.Run("env", "OMX_NATIVE_AUTO_FETCH=0", "omx", "install", "sparkshell"), "SHA-256 verified")
	before := requests.Load()
	testenv.Want(t, env.Run("omx", "which", "state"), "(in the verified cache)")
	testenv.Want(t, env.Run("omx", "sparkshell", "seq", "5000"), "omx sparkshell --show")
	if requests.Load() != before {
		t.Error("a cached binary was downloaded again")
	}

	cached, _ := filepath.Glob(filepath.Join(cacheOf(env), "*", "*", "omx-mcp-state", "omx-mcp-state"))
	if len(cached) != 1 {
		t.Fatalf("the cache has %v", cached)
	}
	env.Write(cached[0], "#!/bin/sh\necho changed\n")
	testenv.Want(t, env.Run("omx", "which", "state"), "is damaged")
	testenv.Want(t, env.Run("omx", "state", "list-active"), "SHA-256 verified", "active_modes")
}

func (r release) testBadDownloads(t *testing.T) {
	inArchives := func(spoil func([]byte) []byte) func(string, []byte) []byte {
		return func(name string, content []byte) []byte {
			if strings.HasSuffix(name, hostSuffix) {
				return spoil(content)
			}
			return content
		}
	}
	for name, c := range map[string]struct {
		change              func(string, []byte) []byte
		omxSays, scriptSays string
	}{
		"cut": {inArchives(func(b []byte) []byte { return b[:len(b)/2] }), "the download ended after", "SHA-256 mismatch"},
		"corrupted": {inArchives(func(b []byte) []byte {
			b[len(b)/2]++
			return b
		}), "SHA-256 mismatch", "SHA-256 mismatch"},
		"other platform": {func(_ string, b []byte) []byte {
			return bytes.ReplaceAll(b, []byte(runtime.GOOS), []byte("plan9"))
		}, " has no omx-", "the release has nothing for"},
	} {
		t.Run(name, func(t *testing.T) {
			env := r.withOmx(t)
			env.Vars = append(env.Vars, "OMX_NATIVE_RELEASE_BASE_URL="+r.mirror(t, c.change))
			for _, args := range [][]string{{"install"}, {"setup"}, {"state", "list-active"}} {
				testenv.Want(t, fails(t, env, "omx", args...), c.omxSays, "was not installed")
			}
			testenv.Want(t, fails(t, env, "sh", filepath.Join(r.dir, "install.sh")), c.scriptSays, "nothing was installed")

			lines := strings.Split(env.Run("omx", "sparkshell", "seq", "100"), "\n")
			testenv.Want(t, lines[0], "without sparkshell", c.omxSays)
			if len(lines) != 102 {
				t.Errorf("got %d lines, want the notice and the command's 100", len(lines)-1)
			}
			wantAbsent(t, cacheOf(env), filepath.Join(env.CodexHome, "omx-go"), filepath.Join(env.CodexHome, "config.toml"), filepath.Join(env.Home, ".local", "bin"))
		})
	}
}

func (r release) testKilledDownload(t *testing.T) {
	env := r.withOmx(t)
	files, halfway := http.FileServer(http.Dir(r.dir)), make(chan struct{})
	stalling := serve(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if !strings.HasSuffix(request.URL.Path, hostSuffix) {
			files.ServeHTTP(w, request)
			return
		}
		_, _ = w.Write(make([]byte, 1<<20))
		close(halfway)
		<-request.Context().Done()
	}))
	cmd := env.Command("omx", "install", "state")
	cmd.Env = append(cmd.Env, "OMX_NATIVE_MANIFEST_URL="+stalling+"/native-release-manifest.json")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case <-halfway:
		_ = cmd.Process.Kill()
		if err := <-ended; err == nil {
			t.Error("omx succeeded with half a download")
		}
	case err := <-ended:
		t.Fatalf("omx ended before the download: %v", err)
	}
	wantAbsent(t, cacheOf(env))
	testenv.Want(t, env.Run("omx", "install", "state"), "SHA-256 verified")
}

func (r release) testUpgrade(t *testing.T) {
	env := r.withOmx(t)
	env.Run("omx", "setup", "--only", "state", "--no-hooks")
	config := env.Read(filepath.Join(env.CodexHome, "config.toml"))

	// This is what an earlier omx would have left: the same path, and no cache for the new version.
	record := filepath.Join(env.CodexHome, "omx-go", "bin", "omx-mcp-state.json")
	env.Write(record, strings.Replace(env.Read(record), `"release":"`, `"release":"earlier-`, 1))
	if err := os.RemoveAll(cacheOf(env)); err != nil {
		t.Fatal(err)
	}
	testenv.Want(t, env.Run("omx", "doctor", "--verbose"), "serves state_read", "is version earlier-", "omx setup installs it")
	testenv.Want(t, env.Run("omx", "setup", "--only", "state"), "downloaded omx-mcp-state")
	if strings.Contains(env.Read(record), "earlier") || env.Read(filepath.Join(env.CodexHome, "config.toml")) != config {
		t.Error("setup did not replace the binary under its old path")
	}
}

func (r release) testMakeInstall(t *testing.T) {
	env := testenv.New(t)
	withGo(t, env)
	modules, err := exec.Command("go", "env", "GOMODCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	env.Vars = append(env.Vars, "GOMODCACHE="+strings.TrimSpace(string(modules)))
	env.Run("git", "clone", "-q", "file://"+r.source, "clone")
	env.Run("make", "-C", "clone", "install")
	if err := os.RemoveAll(env.Path("clone")); err != nil {
		t.Fatal(err)
	}

	bin := filepath.Join(env.Home, "go", "bin")
	wantInstalled(t, bin)
	testenv.Want(t, env.Read(filepath.Join(env.CodexHome, "config.toml")), filepath.Join(bin, "omx-mcp-codeintel"))
	testenv.Want(t, env.Run(filepath.Join(bin, "omx"), "which", "runtime"), "(beside omx)")
}
