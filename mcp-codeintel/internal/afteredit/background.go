package afteredit

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-codeintel/internal/lsp"
	"omx/shared/codex"
	"omx/shared/proc"
	"omx/shared/safefile"
	"omx/shared/userdir"
	"omx/shared/version"
)

const (
	startLimit = 20 * time.Second
	// readLimit is how long a client may take to send its request.
	readLimit = 10 * time.Second
)

// request is what a hook sends to its session's background process.
type request struct {
	Event codex.HookEvent `json:"event"`
	// Proof is a secret whose hash names a file in the folder of the sockets. A sandboxed
	// command can connect to a socket there, but cannot make that file.
	Proof string `json:"proof"`
}

func hashOf(text string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(text))) }

// ask sends the event to the session's background process, which it starts if need be.
// Both work in the folder of the sockets, because a socket's path may have only about 100 bytes.
func ask(ctx context.Context, t turn) (report string, err error) {
	path, err := userdir.State("code-intel")
	if err == nil {
		err = safefile.MkdirAll(path, 0o700)
	}
	if err == nil {
		err = os.Chdir(path)
	}
	if err != nil {
		return "", err
	}
	conn, err := connect(ctx, path, hashOf(t.SessionID+version.Version)+".sock")
	if err != nil {
		return "", err
	}
	defer conn.Close()
	sent := request{Event: t.HookEvent, Proof: rand.Text()}
	if err := os.WriteFile(hashOf(sent.Proof), nil, 0o600); err != nil {
		return "", err
	}
	defer os.Remove(hashOf(sent.Proof))
	if err := json.MarshalWrite(conn, sent); err != nil {
		return "", err
	}
	err = json.UnmarshalRead(conn, &report)
	return report, err
}

func connect(ctx context.Context, folder, socket string) (conn net.Conn, err error) {
	if conn, err := net.Dial("unix", socket); err == nil {
		return conn, nil
	}
	dir, err := safefile.Open(folder)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	err = dir.WithLock(ctx, "start", func(*safefile.Dir) (err error) {
		conn, err = net.Dial("unix", socket)
		if err == nil { // another hook has just started it
			return nil
		}
		if err := start(ctx, socket); err != nil {
			return err
		}
		conn, err = net.Dial("unix", socket)
		return err
	})
	return conn, err
}

// start returns once the new process listens, which it shows by closing its output.
func start(ctx context.Context, socket string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, commandName, "--listen", socket, "--owner", strconv.Itoa(owner()))
	cmd.SysProcAttr = proc.NewGroup() // it outlives the hook
	output, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	defer context.AfterFunc(ctx, func() { output.Close() })()
	_, err = io.Copy(io.Discard, output)
	return err
}

// serve answers a session's hooks until Codex ends, nothing asks for a while, or the socket is deleted.
func serve(ctx context.Context, socket string, owner int) error {
	config, err := lsp.LoadConfig()
	if err != nil {
		return err
	}
	_ = os.Remove(socket) // one that a killed process left
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	defer listener.Close()
	os.Stdout.Close()

	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, func() { listener.Close() })
	go func() {
		if proc.AwaitExit(owner) == nil {
			stop()
		}
	}()
	go whenGone(socket, stop)
	var r reporter
	defer r.pool.Close()
	for {
		idle := time.AfterFunc(config.Idle, stop)
		conn, err := listener.Accept()
		idle.Stop()
		if err != nil {
			return nil //nolint:nilerr // the listener was closed
		}
		r.handle(ctx, conn)
	}
}

func whenGone(path string, then func()) {
	for range time.Tick(time.Second) {
		if _, err := os.Lstat(path); err != nil {
			then()
			return
		}
	}
}

// handle sends no reply after a failure, so that the hook asks the parsers itself.
func (r *reporter) handle(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	var received request
	_ = conn.SetReadDeadline(time.Now().Add(readLimit)) // without one, a silent client only makes others wait
	if json.UnmarshalDecode(jsontext.NewDecoder(conn), &received) != nil || os.Remove(hashOf(received.Proof)) != nil {
		return
	}
	t, err := turnOf(received.Event)
	if err != nil {
		return
	}
	if report, err := r.report(ctx, t); err == nil {
		_ = json.MarshalWrite(conn, report, jsontext.AllowInvalidUTF8(true)) // the hook may be gone
	}
}

// owner returns the process that the hook runs for: the nearest ancestor that is neither a shell nor one of ours.
func owner() int {
	const maxAncestors = 16
	between := []string{"sh", "bash", "dash", "zsh", "fish", "ksh", "env", "cmd", "pwsh", "powershell"}
	pid := os.Getppid()
	for range maxAncestors {
		name, parent, err := describeProcess(pid)
		name = strings.TrimSuffix(strings.ToLower(name), ".exe")
		if err != nil || parent <= 1 || (!strings.HasPrefix(name, "omx") && !slices.Contains(between, name)) {
			break
		}
		pid = parent
	}
	return pid
}
