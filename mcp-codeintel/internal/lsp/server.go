package lsp

import (
	"context"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"omx/shared/codex"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/sourcegraph/jsonrpc2"

	"omx/mcp-codeintel/internal/child"
	"omx/mcp-codeintel/internal/watch"
	"omx/mcp-codeintel/internal/workspace"
	"omx/shared/jsondoc"
	"omx/shared/proc"
)

// writeLimit is how long a server may leave its input unread before we give it up.
const writeLimit = 30 * time.Second

// clientCapabilities has one blank, for the pull of diagnostics.
const clientCapabilities = `{
	"window": {"workDoneProgress": true},
	"workspace": {
		"configuration": true, "workspaceFolders": true,
		"didChangeWatchedFiles": {"dynamicRegistration": true},
		"workspaceEdit": {"documentChanges": true, "resourceOperations": ["create", "rename", "delete"]}
	},
	"textDocument": {
		"hover": {"contentFormat": ["markdown", "plaintext"]},
		"publishDiagnostics": {"versionSupport": true},
		"diagnostic": {"dynamicRegistration": %t},
		"callHierarchy": {}, "implementation": {}, "rename": {}
	},
	"experimental": {"serverStatusNotification": true}
}`

// Server is one running language server. Only the work given to Pool.With may use it.
type Server struct {
	Spec *Spec
	Root string

	cmd       *child.Command
	conn      *jsonrpc2.Conn
	lastID    atomic.Uint64
	stderr    proc.Tail
	exited    chan struct{}
	started   chan struct{} // closed once initialize has its answer
	startedAt time.Time
	startErr  error
	pulls     bool
	heard     *listener
	adapter   adapter

	workspace *workspace.Workspace // of the call that it works for
	tree      *watch.Tree
	libraries libraries
	documents map[string]*document
	clock     int // counts uses of documents
	epoch     int // counts the times that anything had changed
}

func startServer(ctx context.Context, w *workspace.Workspace, spec *Spec, root string, argv []string) (*Server, error) {
	cmd, err := child.Prepare(ctx, w, root, argv)
	if err != nil {
		return nil, err
	}
	s := &Server{
		Spec: spec, Root: root, cmd: cmd, stderr: proc.Tail{Size: 8 << 10},
		exited: make(chan struct{}), started: make(chan struct{}), startedAt: time.Now(),
		workspace: w, documents: map[string]*document{}, libraries: libraries{},
	}
	s.adapter = standard{s}
	if spec.newAdapter != nil {
		s.adapter = spec.newAdapter(standard{s})
	}
	startup := s.adapter.start(ctx)
	s.heard = newListener(s.adapter.observe, startup.settings)
	s.tree, err = watch.New(root, spec.follows)
	if err != nil {
		return nil, err
	}
	streams, err := s.launch()
	if err != nil {
		s.tree.Close()
		return nil, err
	}
	stream := jsonrpc2.NewBufferedStream(streams, jsonrpc2.VSCodeObjectCodec{})
	s.conn = jsonrpc2.NewConn(context.Background(), stream, s.heard, jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	go func() {
		_ = cmd.Wait() // what it said on stderr tells more
		cmd.Kill()
		close(s.exited)
	}()
	go func() {
		s.startErr = s.initialize(startup)
		close(s.started)
	}()
	return s, nil
}

func (s *Server) launch() (*pipes, error) {
	stdin, toServer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	fromServer, stdout, err := os.Pipe()
	if err != nil {
		toServer.Close()
		return nil, err
	}
	defer stdout.Close()
	streams := &pipes{fromServer, toServer}
	s.cmd.Stdin, s.cmd.Stdout, s.cmd.Stderr = stdin, stdout, &s.stderr
	if err := s.cmd.Start(); err != nil {
		streams.Close()
		return nil, err
	}
	return streams, nil
}

func (s *Server) initialize(startup startup) error {
	type folder struct {
		URI  string `json:"uri"`
		Name string `json:"name"`
	}
	params := struct {
		ProcessID    *int           `json:"processId"` // null: in a sandbox, our id is not visible
		RootURI      string         `json:"rootUri"`
		Folders      []folder       `json:"workspaceFolders"`
		Capabilities jsontext.Value `json:"capabilities"`
		Options      jsontext.Value `json:"initializationOptions,omitempty"`
	}{
		RootURI: codex.URIOf(s.Root), Folders: []folder{{codex.URIOf(s.Root), filepath.Base(s.Root)}},
		Capabilities: fmt.Appendf(nil, clientCapabilities, startup.pullsDiagnostics),
	}
	if startup.options != "" {
		params.Options = jsontext.Value(startup.options)
	}
	var result struct {
		Capabilities struct {
			Diagnostics jsontext.Value `json:"diagnosticProvider"`
		} `json:"capabilities"`
	}
	ctx := context.Background() // stop ends the wait
	if err := s.call(ctx, "initialize", params, &result); err != nil {
		return err
	}
	s.pulls = startup.pullsDiagnostics || result.Capabilities.Diagnostics.Kind() == '{'
	return errors.Join(
		s.notify(ctx, "initialized", struct{}{}),
		s.notify(ctx, "workspace/didChangeConfiguration", jsontext.Value(`{"settings":null}`)),
	)
}

func (s *Server) awaitStart(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-s.started:
	}
	if s.startErr != nil && !s.isAlive() {
		return errors.New(s.lastWords())
	}
	return s.startErr
}

// call sends a request, and again while the server says that it was overtaken by an edit.
func (s *Server) call(ctx context.Context, method string, params, result any) error {
	const contentModified, serverCancelled = -32801, -32802
	encoded, err := jsondoc.Marshal(params)
	if err != nil {
		return err
	}
	for {
		var raw stdjson.RawMessage
		id := jsonrpc2.ID{Num: s.lastID.Add(1)}
		err := s.conn.Call(ctx, method, stdjson.RawMessage(encoded), &raw, jsonrpc2.PickID(id))
		refusal, refused := errors.AsType[*jsonrpc2.Error](err)
		switch {
		case err == nil:
			return jsondoc.Unmarshal(raw, result)
		case ctx.Err() != nil:
			_ = s.notify(ctx, "$/cancelRequest", jsontext.Value(fmt.Sprintf(`{"id":%d}`, id.Num)))
			return ctx.Err()
		case !refused:
			s.conn.Close()
			return err
		case refusal.Code == jsonrpc2.CodeMethodNotFound:
			return fmt.Errorf("%s %w %s", s.Spec.Name, errNoMethod, method)
		case refusal.Code != contentModified && refusal.Code != serverCancelled:
			return fmt.Errorf("%s %w: %s", s.Spec.Name, ErrRefused, child.Summary([]byte(refusal.Message)))
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// ErrRefused is the error of a request that a working server has turned down.
var ErrRefused = errors.New("says")

var errNoMethod = errors.New("does not offer")

func (s *Server) notify(ctx context.Context, method string, params any) error {
	encoded, err := jsondoc.Marshal(params)
	if err != nil {
		return err
	}
	if err = s.conn.Notify(ctx, method, stdjson.RawMessage(encoded)); err != nil {
		s.conn.Close()
	}
	return err
}

func (s *Server) isAlive() bool {
	select {
	case <-s.conn.DisconnectNotify():
		return false
	default:
		return true
	}
}

// lastWords returns what a server that has hung up said on stderr.
func (s *Server) lastWords() string {
	select {
	case <-s.exited:
		return child.Output{Stderr: []byte(s.stderr.String()), ExitCode: s.cmd.ProcessState.ExitCode()}.Complaint()
	case <-time.After(2 * time.Second):
		return "it does not speak the protocol on its standard streams"
	}
}

// stop does not ask first: a server holds nothing but caches.
func (s *Server) stop() {
	s.cmd.Kill()
	s.conn.Close()
	s.tree.Close()
}

type pipes struct{ in, out *os.File }

func (p *pipes) Read(data []byte) (int, error) { return p.in.Read(data) }

func (p *pipes) Write(data []byte) (int, error) {
	_ = p.out.SetWriteDeadline(time.Now().Add(writeLimit)) // not on Windows
	return p.out.Write(data)
}

func (p *pipes) Close() error { return errors.Join(p.out.Close(), p.in.Close()) }
